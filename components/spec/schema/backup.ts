import { oneOf } from "../problems.ts";
import { type RetentionDefaults, retentionFields, withRetention } from "./backup-retention.ts";
import { s3 } from "./backup-s3.ts";
import { durationAs } from "./duration.ts";
import { onOrOff, section } from "./fields.ts";
import { recoveryKey } from "./recovery-key.ts";

/** Only hours that divide a day, so that the gap across midnight is like the others. */
const intervals = [1, 2, 3, 4, 6, 8, 12, 24];
const choices = oneOf(intervals.map((hours) => `${hours}h`));

const interval = durationAs("6h", (seconds, quoted, refuse) =>
  intervals.includes(seconds / 3600)
    ? seconds / 3600
    : refuse(`${quoted} is not allowed. Use ${choices}.`),
);

const onHosts: RetentionDefaults = {
  storage: "each control-plane host",
  mostKept: 1000,
  keep: 8,
  keepDaily: 7,
  keepWeekly: 6,
  maxSize: "20%",
  maxSizeInWords: "a fifth of their file system",
};

export const backup = section({
  enabled: onOrOff.prefault(true).describe("Whether snapshots are taken on schedule."),
  every: interval.prefault("6h").describe(`The time between them: ${choices}.`),
  ...retentionFields(onHosts),
  recoveryKey,
  s3: s3.optional().describe("S3-compatible storage to upload them to."),
}).transform(({ enabled, every, ...rest }) => ({
  enabled,
  everyHours: every,
  ...withRetention(rest, onHosts),
}));
