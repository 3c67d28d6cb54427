import type { Feature } from "../../engine/feature.ts";
import { listPath, restartMarks } from "./render.ts";

/** The stack declares `Revocation` itself, since it stands between the PKI and the hosts. */
export const revocation: Feature = {
  name: "revocation",
  survey: ["operations/revocation/survey.sh"],
  scripts: { folder: import.meta.dirname, nodes: "control-plane" },
  stateFiles: (_, { role }) =>
    role === "worker"
      ? []
      : [...restartMarks, { unit: "revocations", path: listPath, effect: "none" }],
};
