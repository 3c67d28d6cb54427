import type { z } from "zod";
import { quote } from "../problems.ts";
import { duration } from "./duration.ts";
import { matching, onOrOff, type Section, section, wholeNumber } from "./fields.ts";
import { bytesOf, cores, quantity, size } from "./quantities.ts";

// No field here has a default, which in a node's entry would hide the cluster's value.

export const hostPath = matching(
  /^(?=.{2,255}$)(\/(?!\.\.?(\/|$))[-\w.+@]+)+$/,
  "a file's full path",
  'Start it with "/", and use letters, digits, "-", "_" and ".".',
);

const reservation = section({
  cpu: cores.optional().describe("Cores, such as `250m`."),
  memory: size.optional().describe("Such as `512Mi`."),
  "ephemeral-storage": size.optional().describe("Space on the kubelet's disk, such as `2Gi`."),
  pid: wholeNumber(0, 4_194_304).transform(String).optional().describe("Process IDs."),
});

// The kubelet ignores 100%, and refuses an amount of nothing.
const threshold = (read: typeof bytesOf, example: string): z.ZodType<string> =>
  quantity((written, refuse) =>
    /^\d{1,2}(\.\d{1,3})?%$/.test(written) || (read(written) ?? 0) > 0
      ? written
      : refuse(
          `${quote(written)} is not a threshold. Write an amount such as ${example} or a share below 100%. 0% turns it off.`,
        ),
  );
const bytes = threshold(bytesOf, "500Mi");
const count = threshold((written) => (/^\d{1,12}$/.test(written) ? Number(written) : 0), "1000");

const signals = {
  "memory.available": bytes,
  "nodefs.available": bytes,
  "nodefs.inodesFree": count,
  "imagefs.available": bytes,
  "imagefs.inodesFree": count,
  "pid.available": count,
};

type Thresholds = Record<keyof typeof signals, z.ZodOptional<z.ZodType<string>>>;

function thresholds(description: string): Section<Thresholds> {
  const fields = Object.entries(signals).map(([signal, field]) => [
    signal,
    field.optional().describe(description),
  ]);
  return section(Object.fromEntries(fields) as Thresholds);
}

const evictionFields = {
  hard: thresholds("Below this, pods are evicted at once.").prefault({}),
  soft: thresholds("Below this for `softGracePeriod`, pods are evicted.").prefault({}),
  softGracePeriod: duration("1s", "24h")
    .optional()
    .describe("How long a soft threshold may be crossed. Default: 90s."),
  maxPodGracePeriod: duration("1s", "1h")
    .optional()
    .describe("The most time that a pod gets to stop in a soft eviction. Default: 30s."),
  transitionPeriod: duration("1s", "24h")
    .optional()
    .describe("How long a node reports pressure after it has passed. Default: 5m."),
};

export const shutdownFields = {
  gracePeriod: duration("0s", "1h")
    .optional()
    .describe("How long a host's shutdown waits for its pods. Default: 30s; 0s turns it off."),
  criticalPodsGracePeriod: duration("0s", "1h")
    .optional()
    .describe("The last part of that, kept for critical pods. Default: a third of it."),
};

export const kubeletFields = {
  systemReserved: reservation.prefault({}).describe("Kept from pods for the operating system."),
  kubeReserved: reservation
    .prefault({})
    .describe(
      "Kept from pods for the kubelet and containerd. What neither reservation names follows from the host's size.",
    ),
  eviction: section(evictionFields)
    .prefault({})
    .describe("When a node that runs short evicts pods."),
  shutdown: section(shutdownFields).prefault({}).describe("Graceful node shutdown."),
  lockFile: hostPath.optional().describe("A file that the kubelet must lock before it starts."),
  exitOnLockContention: onOrOff
    .optional()
    .describe(
      "Whether the kubelet gives way when another process opens `lockFile`. Default: false.",
    ),
  controllerAttachDetach: onOrOff
    .optional()
    .describe("Whether the controller manager attaches the node's volumes. Default: true."),
};
