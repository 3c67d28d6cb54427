import type { Feature } from "../../engine/feature.ts";
import { renderRenewalService } from "./render.ts";

/** Hosts renew their own leaves when no `pulumi up` has. */
export const renewal: Feature = {
  name: "renewal",
  survey: ["operations/renewal/survey.sh"],
  scripts: { folder: import.meta.dirname, nodes: "all" },
  files: renderRenewalService,
};
