import type { Facts } from "../../components/engine/survey/facts.ts";
import { compareNames } from "../text.ts";
import type { Observation } from "./observation.ts";
import type { NodeStatus } from "./status.ts";

/** The control plane first, then workers, then Nodes that the stack file does not list. */
export function describeNodes(seen: Observation): NodeStatus[] {
  const { spec, hosts, absences, apiNodes } = seen;
  const describe = (name: string, role: NodeStatus["role"], isLost = false): NodeStatus => {
    const { facts, restarts } = hosts.get(name) ?? {};
    const node = apiNodes?.get(name);
    // "kubernetes" is a setting, where the others are what runs.
    const versions = [...(facts?.versions ?? [])].filter(([program]) => program !== "kubernetes");
    return {
      name,
      role,
      host: isLost ? "lost" : facts ? conditionOf(facts) : (absences.get(name)?.state ?? null),
      ready: apiNodes ? (node?.conditions.includes("Ready") ?? false) : null,
      cordoned: node?.isCordoned ?? null,
      versions: {
        ...(node?.version && { kubelet: node.version }),
        ...Object.fromEntries(versions),
      },
      restarts: facts?.sleep === "awake" ? (restarts ?? null) : null,
      drift: facts
        ? [...facts.units.values()].flatMap(({ drift }) => drift.map(({ text }) => text))
        : null,
    };
  };
  const listed = [
    ...spec.nodes.map(({ name, role }) => describe(name, role)),
    ...spec.lostNodes.map(({ name, role }) => describe(name, role, true)),
  ];
  const unlisted = [...(apiNodes?.keys() ?? [])]
    .filter((name) => !listed.some((node) => node.name === name))
    .map((name) => describe(name, "unlisted"));
  const ranks = ["control-plane", "worker", "unlisted"];
  return [...listed, ...unlisted].sort(
    (a, b) => ranks.indexOf(a.role) - ranks.indexOf(b.role) || compareNames(a.name, b.name),
  );
}

function conditionOf({ sleep, units }: Facts): NodeStatus["host"] {
  if (sleep !== "awake") return "asleep";
  const all = [...units.values()];
  if (all.some(({ unhealthyReason }) => unhealthyReason !== undefined)) return "ailing";
  if (all.some(({ unknown }) => unknown !== undefined)) return "unknown";
  return all.some(({ drift }) => drift.length > 0) ? "drifted" : "ok";
}
