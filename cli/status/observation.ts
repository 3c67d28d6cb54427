import type { FactsByNode } from "../../components/engine/survey/facts.ts";
import { controlPlaneNodes, type Spec } from "../../components/spec/index.ts";
import type { Deployment } from "../pulumi/run.ts";
import type { Absence, ApiNode, Inspection } from "./inspect.ts";

/** What the hosts and the state report, before any check. Maps are by node name. */
export interface Observation {
  readonly spec: Spec;
  readonly now: Date;
  readonly hosts: ReadonlyMap<string, Inspection>;
  readonly absences: ReadonlyMap<string, Absence>;
  readonly facts: FactsByNode;
  /** The control-plane hosts among `hosts`. */
  readonly controlPlane: readonly Inspection[];
  readonly apiNodes: ReadonlyMap<string, ApiNode> | undefined;
  readonly isAsleep: boolean;
  readonly certificateExpiry: Date | undefined;
}

export function observationOf(
  spec: Spec,
  deployment: Pick<Deployment, "isAsleep" | "certificateExpiry">,
  visits: Iterable<readonly [string, Inspection | Absence]>,
  now: Date,
): Observation {
  const hosts = new Map<string, Inspection>();
  const absences = new Map<string, Absence>();
  for (const [name, visit] of visits) {
    if ("facts" in visit) hosts.set(name, visit);
    else absences.set(name, visit);
  }
  const controlPlane = controlPlaneNodes(spec).flatMap(({ name }) => hosts.get(name) ?? []);
  const apiNodes = controlPlane.find((host) => host.apiNodes)?.apiNodes;
  return {
    spec,
    now,
    hosts,
    absences,
    facts: new Map([...hosts].map(([name, { facts }]) => [name, facts])),
    controlPlane,
    apiNodes: apiNodes && new Map(apiNodes.map((node) => [node.name, node])),
    // If no control-plane host answers, the state says whether the cluster hibernates.
    isAsleep:
      controlPlane.length > 0
        ? controlPlane.every(({ facts }) => facts.sleep !== "awake")
        : deployment.isAsleep,
    certificateExpiry: deployment.certificateExpiry,
  };
}
