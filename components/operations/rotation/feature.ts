// Ends each stage of a rotation with the work inside the cluster. The next stage waits for that.
import { rotationText } from "../../cluster/rotation-stages.ts";
import type { Feature } from "../../engine/feature.ts";
import type { Hosts } from "../../engine/hosts.ts";
import { declareStoredValue } from "../../engine/pulumi/stored-value.ts";
import type { Review } from "../../engine/rollout/plan.ts";
import { chain } from "../../engine/rollout/rollout.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import { controlPlaneNodes, rotatingKeys, type Spec, workerNodes } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { checkRotation, hostsKnowTheRotation, isRotating, rotationWarnings } from "./check.ts";

declare module "../../engine/survey/facts.ts" {
  interface UnitFacts {
    /** The stages that the Unit's credentials belong to, as `rotationText` gives them. */
    readonly rotation?: string;
  }
}

export const rotation: Feature = {
  name: "rotation",
  survey: ["operations/rotation/survey.sh"],
  scripts: { folder: import.meta.dirname, nodes: "control-plane" },
  stage: "after-objects",
  units: [
    {
      name: "rotation",
      nodes: "control-plane",
      phase: "own",
      render: (spec) => ({
        name: "rotation",
        driver: "rotation/stage.sh",
        settings: stageSettings(spec),
        files: [{ path: `${paths.keelson}/rotation`, content: rotationText(spec) || "none" }],
      }),
    },
  ],
  credentialSettings: stageSettings,
  order: (rollout) => {
    const nodes = controlPlaneNodes(rollout.spec);
    const turns = nodes.map((node) => unitIds([node], "rotation"));
    chain(rollout, unitIds(nodes.slice(-1), "roster"), turns);
  },

  facts: ({ map }, { units }) => ({
    units: new Map(
      [...units].map(([name, unit]) => [
        name,
        { ...unit, rotation: map("rotation").get(name) || undefined },
      ]),
    ),
  }),
  review,
  // A stage is for every node or for none.
  requiredWorkers: (spec, facts, unverified) => {
    const everyone = new Map([...facts, ...unverified]);
    return rotatingKeys.some((key) => isRotating(spec, everyone, key)) ? workerNodes(spec) : [];
  },
  events: [
    {
      kind: "rotate",
      text: "A key rotation moves to another stage",
      gravity: "routine",
      isShownBy: ({ name, op, runs, hasNewFiles }) =>
        name === "rotation" && op !== "create" && runs && hasNewFiles,
    },
  ],
};

/** So that a host knows which stage a Unit's credentials belong to. */
function stageSettings(spec: Spec): Record<string, string> {
  const text = rotationText(spec);
  return text === "" ? {} : { ROTATION: text };
}

/** The state remembers the stages, for hosts that are off, blank or out of reach. */
async function review(hosts: Hosts): Promise<Review> {
  const { name, spec, survey, plan } = hosts;
  const stages = rotationText(spec);
  const stored = declareStoredValue(
    `${name}/rotation`,
    {
      isRead: survey.then(({ facts }) => !hostsKnowTheRotation(facts)),
      value: stages,
      initial: stages,
      writtenAfter: plan.then(() => []),
    },
    hosts,
  );
  const [{ predicted }, before] = await Promise.all([survey, stored.text]);
  return {
    refusals: checkRotation(spec, predicted, before),
    warnings: rotationWarnings(spec, predicted, before),
  };
}
