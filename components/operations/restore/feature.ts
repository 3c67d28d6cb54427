import type { Feature, PlannedCommand } from "../../engine/feature.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import type { StepType } from "../../engine/unit/command-types.ts";
import { controlPlaneNodes } from "../../spec/index.ts";
import { afterRestoration, checkRestoration, restorationWarnings } from "./check.ts";
import { orderRestore } from "./order.ts";
import { sealedKeysPath } from "./recovery.ts";

declare module "../../engine/survey/facts.ts" {
  interface Facts {
    /** The values of `restore.requestedAt` that the host has carried out. */
    readonly restores: readonly string[];
    /** The request for which the host's etcd member last got a snapshot's data. */
    readonly seededFor: string | undefined;
  }
}

/** The stack declares `SnapshotKeys` itself, since the PKI and the hosts take values from it. */
export const snapshotKeys: Feature = {
  name: "snapshot-keys",
  isOn: ({ backup }) => backup.recoveryKey !== undefined,
  stateFiles: (_, { role }) =>
    role === "control-plane" ? [{ unit: "backup", path: sealedKeysPath }] : [],
};

/** The stack declares `Restore` itself, since it needs the snapshot's keys and the bucket. */
export const restore: Feature = {
  name: "restore",
  survey: ["operations/restore/survey.sh"],
  isOn: (spec) => spec.restore !== undefined,
  scripts: { folder: import.meta.dirname, nodes: "all" },
  steps: [
    ...["restore-check", "restore-stop", "restore-data"].map((name): StepType => ({
      name,
      nodes: "control-plane",
      phase: "own",
    })),
    { name: "restore", nodes: "all", phase: "maintenance" },
  ],
  turns: {
    // Once a host has noted a restore, the loss of the seed cannot bring it on again.
    requests: ({ spec }) => controlPlaneNodes(spec).map((node) => unitIds([node], "restore")),
  },
  order: orderRestore,

  facts: ({ values }) => ({ restores: values("restored"), seededFor: values("seeded")[0] }),
  check: checkRestoration,
  announce: restorationWarnings,
  predictFacts: afterRestoration,
  events: [
    {
      kind: "restore",
      text: "**etcd is restored from a snapshot.** The control plane stops, and later writes are lost",
      gravity: "loses-data",
      isShownBy: showsRestore,
    },
  ],
};

function showsRestore(command: PlannedCommand): boolean {
  const { name, op, runs, hasReason, hasNewWords } = command;
  if (name === "restore-check") return command.isInNewCluster && op !== "delete";
  if (name === "restore-data") return runs && hasReason;
  // A node that joins only takes note of the requests that came before it.
  return name === "restore" && runs && hasNewWords && !command.nodeJoinsOrLeaves;
}
