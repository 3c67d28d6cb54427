import type { Feature } from "../engine/feature.ts";

/** The scripts with which kube-proxy and Keelson's Deployments try a change. */
export const trials: Feature = {
  name: "trials",
  survey: ["workload/survey.sh"],
  scripts: { folder: import.meta.dirname, installedAs: "workload", nodes: "control-plane" },
};
