import { activeUnits } from "../../components/engine/active-features.ts";
import type { Facts } from "../../components/engine/survey/facts.ts";
import { findWarnings } from "../../components/engine/survey/warnings.ts";
import { isIn } from "../../components/engine/unit/command-types.ts";
import { repairReason } from "../../components/engine/unit/repair.ts";
import type { NodeSpec, Spec } from "../../components/spec/index.ts";
import { features } from "../../stacks/features.ts";
import type { Observation } from "./observation.ts";
import type { Finding } from "./status.ts";

/** What the survey says of each host. */
export function* checkHosts(seen: Observation): Iterable<Finding> {
  const { spec, facts, absences, isAsleep } = seen;
  for (const [node, { state, message }] of absences) {
    const mayBeOff = spec.hibernated && isAsleep && state === "unreachable";
    if (!mayBeOff) yield { topic: "access", node, message };
  }
  for (const node of spec.nodes) {
    const host = facts.get(node.name);
    if (host === undefined) continue;
    const message = hibernationFault(spec.hibernated, host);
    if (message !== undefined) yield { topic: "host", node: node.name, message };
    yield* checkUnits(spec, node, host);
  }
  if (isAsleep) return;
  for (const { path, message } of findWarnings(features, spec, facts)) {
    const [, node] = /^nodes\.(.+)/.exec(path) ?? [];
    yield node
      ? { topic: "host", node, message }
      : { topic: "host", message: `${path}: ${message}` };
  }
}

function hibernationFault(hibernated: boolean, { sleep }: Facts): string | undefined {
  if (sleep === (hibernated ? "asleep" : "awake")) return undefined;
  return hibernated
    ? "hibernated is set, but the node has not stopped. Run pulumi up."
    : "the node hibernates, but hibernated is not set. Run pulumi up to wake it.";
}

function* checkUnits(spec: Spec, wanted: NodeSpec, facts: Facts): Iterable<Finding> {
  const node = wanted.name;
  const isAwake = facts.sleep === "awake";
  const needed = activeUnits(features, spec)
    .filter(({ process, nodes }) => process && isIn(nodes, spec, wanted))
    .map(({ name }) => name);
  for (const unit of facts.busy) {
    const message = `a run was changing ${unit} just now. Wait for it to end, and look again.`;
    yield { topic: "host", node, message };
  }
  for (const unit of new Set([...needed, ...facts.units.keys()])) {
    const reason = repairReason(facts, unit)?.text;
    if (reason === undefined) continue;
    if (facts.units.get(unit)?.drift.length) {
      const fix = isAwake ? "Run pulumi up to repair it." : "Waking the cluster repairs it.";
      yield { topic: "drift", node, message: `${reason}. ${fix}` };
    } else if (isAwake) {
      yield { topic: "host", node, message: `${reason}. Run pulumi up to repair it.` };
    }
  }
}
