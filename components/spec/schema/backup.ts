import { oneOf } from "../problems.ts";
import { s3 } from "./backup-s3.ts";
import { durationAs } from "./duration.ts";
import { onOrOff, section, wholeNumber } from "./fields.ts";

/** Those that divide a day, so that the gap across midnight is like the others. */
const intervals = [1, 2, 3, 4, 6, 8, 12, 24];
const choices = oneOf(intervals.map((hours) => `${hours}h`));

const interval = durationAs("6h", (seconds, quoted, refuse) =>
  intervals.includes(seconds / 3600)
    ? seconds / 3600
    : refuse(`${quoted} is not allowed. Use ${choices}.`),
);

export const backup = section({
  enabled: onOrOff.prefault(true).describe("Whether snapshots are taken on schedule."),
  every: interval.prefault("6h").describe(`The time between them: ${choices}.`),
  keep: wholeNumber(1, 1000).prefault(8).describe("How many each control-plane host keeps."),
  s3: s3.optional().describe("S3-compatible storage to upload them to."),
}).transform(({ enabled, every, ...rest }) => ({ enabled, everyHours: every, ...rest }));
