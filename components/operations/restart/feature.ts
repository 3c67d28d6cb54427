import type { Feature } from "../../engine/feature.ts";
import { chain } from "../../engine/rollout/rollout.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import { controlPlaneNodes } from "../../spec/index.ts";

/** Restarts the labelled pods once for each request. Static pods get the request in their manifests. */
export const podRestarts: Feature = {
  name: "pod-restarts",
  isOn: ({ maintenance }) => maintenance.restartedAt !== undefined,
  scripts: { folder: import.meta.dirname, installedAs: "restart", nodes: "control-plane" },
  stage: "after-objects",
  steps: [
    {
      name: "restart",
      nodes: "first-control-plane",
      phase: "own",
      command: ({ maintenance: { restartedAt = "" } }) => ({
        script: "restart/restart.sh",
        words: [restartedAt],
        reason: () => undefined,
      }),
    },
  ],
  order: (rollout) => {
    const nodes = controlPlaneNodes(rollout.spec);
    chain(rollout, unitIds(nodes.slice(-1), "rotation"), [unitIds(nodes.slice(0, 1), "restart")]);
  },

  events: [
    {
      kind: "restart-pods",
      text: "The pods that are labelled for a maintenance restart are replaced",
      gravity: "routine",
      isShownBy: ({ name, runs, hasNewWords, nodeJoinsOrLeaves }) =>
        name === "restart" && runs && hasNewWords && !nodeJoinsOrLeaves,
    },
  ],
};
