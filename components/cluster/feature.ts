import type { Feature } from "../engine/feature.ts";

/** What several features' scripts source. Hosts have it beside the engine's, where stored settings name it. */
export const sharedScripts: Feature = {
  name: "shared-scripts",
  scripts: { folder: import.meta.dirname, installedAs: "host", nodes: "all" },
  survey: ["cluster/scripts/strays.sh", "cluster/survey.sh"],
  install: ["cluster/scripts/pull-ahead-service.sh", "cluster/install.sh"],
};
