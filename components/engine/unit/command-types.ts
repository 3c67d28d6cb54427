// The two kinds of command that a feature has on hosts: Units, which hold files, and steps, which do not.
import type { NodeSpec, Spec } from "../../spec/index.ts";
import type { Features } from "../feature.ts";
import type { Step } from "../host.ts";
import type { Phase } from "../rollout/phases.ts";
import type { Facts, FactsByNode } from "../survey/facts.ts";
import type { Files, UnitDefinition } from "./file-set.ts";
import type { Reason } from "./repair.ts";

export type NodeSet = "all" | "control-plane" | "first-control-plane" | "workers";

export function isIn(set: NodeSet, spec: Spec, node: NodeSpec): boolean {
  if (set === "all") return true;
  if (set !== "first-control-plane") return (set === "workers") === (node.role === "worker");
  return node.name === spec.nodes.find(({ role }) => role === "control-plane")?.name;
}

export function nodesIn(set: NodeSet, spec: Spec): NodeSpec[] {
  return spec.nodes.filter((node) => isIn(set, spec, node));
}

export interface CommandType {
  /** Part of its resource's name, and so permanent. */
  readonly name: string;
  readonly nodes: NodeSet;
  /** Its place in the roll; or "after-roll", on all nodes at once; or "own", where its feature's `order` says. */
  readonly phase: Phase | "after-roll" | "own";
  /** Whether it changes side by side with the one before it in its phase. */
  readonly sharesTurn?: (spec: Spec) => boolean;
}

export interface UnitType extends CommandType {
  /** Pure. */
  readonly render: (spec: Spec, node: NodeSpec, features: Features) => UnitDefinition;
  /** Without this, a change of its files restarts nothing. */
  readonly process?: Process;
  /** With this, it starts ahead of the roll wherever it is absent or down. */
  readonly start?: Start;
  /** What makes a change differ between nodes, so that each kind has a node that takes it first. */
  readonly variant?: (spec: Spec, node: NodeSpec, facts: Facts) => unknown[];
  /** Why it runs for the cluster's sake, whatever its own host says. */
  readonly reason?: (spec: Spec, node: NodeSpec, facts: FactsByNode) => Reason | undefined;
}

export interface Process {
  /** Whether a file with the effect "reload" reaches it. */
  readonly reloads?: boolean;
  /** What its driver does for a change of its files, beyond the files' own effects. */
  readonly impactOf?: (before: Files, after: Files) => "restart" | "drain" | undefined;
}

export interface Start {
  /** The Unit below it on its host. */
  readonly after?: string;
  /** A Unit that must first have started on all of its own nodes. */
  readonly afterAllOf?: (node: NodeSpec) => string | undefined;
  /** Whether it also goes early while healthy, since an edit of its settings may repair a Unit above it. */
  readonly mayRepairUnitsAbove?: boolean;
  /** Whether it waits for its turn in the roll, even if it or one above it is down. */
  readonly mustRollInOrder?: (spec: Spec, node: NodeSpec, facts: FactsByNode) => boolean;
}

export interface StepType extends CommandType {
  /** Absent if the feature's own component declares it. */
  readonly command?: (spec: Spec) => Omit<Step, "name">;
  /** Whether it goes before all else on this host. */
  readonly goesFirst?: (facts: Facts) => boolean;
  readonly rebootsHost?: boolean;
}

/** For a Unit whose files are the same on every node, of which there may be a thousand. */
export function sameOnAllNodes(render: (spec: Spec) => UnitDefinition): UnitType["render"] {
  const rendered = new WeakMap<Spec, UnitDefinition>();
  return (spec) => {
    const unit = rendered.get(spec) ?? render(spec);
    rendered.set(spec, unit);
    return unit;
  };
}
