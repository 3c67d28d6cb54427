import * as pulumi from "@pulumi/pulumi";
import {
  controlPlaneNodes,
  type Problem,
  type Spec,
  SpecError,
  workerNodes,
} from "../spec/index.ts";
import { chooseApiUrl } from "./api-route.ts";
import type { Facts, FactsByNode } from "./facts.ts";
import { isFounded } from "./founding.ts";
import { checkLiveCluster } from "./live-cluster.ts";
import { departingMembers, nameOf } from "./membership.ts";
import { type Order, orderUnits, type UnitId, unitId } from "./order.ts";
import { refusal } from "./refusal.ts";
import { situationOf } from "./situation.ts";
import { findWarnings } from "./warnings.ts";

/** The survey of one host, judged. */
export interface Verdict {
  /** Absent unless they come from the right host. */
  readonly facts?: Facts;
  readonly refusals: readonly Problem[];
  /** Why it was not surveyed, where the fault need not be the host's. */
  readonly absence?: { readonly problem: Problem; readonly isUnreachable: boolean };
}

/** What this run has decided. It exists only if nothing was refused. */
export interface Plan {
  readonly facts: FactsByNode;
  readonly order: Order;
  /** Why a Unit runs for the cluster's sake, whatever its host says. */
  readonly duties: ReadonlyMap<UnitId, string>;
  /** The unreachable workers, whose changes wait for a later run. */
  readonly deferred: ReadonlySet<string>;
  readonly isFounded: boolean;
  /** An API server that this machine reaches. */
  readonly apiUrl: string;
  readonly surveyedAt: Date;
}

export async function decide(
  spec: Spec,
  verdicts: ReadonlyMap<string, Verdict>,
  reporter: pulumi.Resource,
): Promise<Plan> {
  const facts = new Map(
    [...verdicts].flatMap(([name, { facts }]) => (facts ? [[name, facts]] : [])),
  );
  const deferred = deferredWorkers(spec, verdicts, facts);
  const absences = (isDeferred: boolean): Problem[] =>
    [...verdicts].flatMap(([name, { absence }]) =>
      absence && deferred.has(name) === isDeferred ? [absence.problem] : [],
    );
  const route = await chooseApiUrl(spec, facts);
  const refusals = [
    ...[...verdicts.values()].flatMap(({ refusals }) => refusals),
    ...(pulumi.runtime.isDryRun() ? [] : absences(false)),
    ...checkLiveCluster(spec, facts),
  ];
  if (typeof route !== "string") throw refuseAll([...refusals, route]);
  if (refusals.length > 0) throw refuseAll(refusals);

  for (const [lead, problems] of [
    ["", findWarnings(spec, facts)],
    ["Not checked for refusals, drift or health; pulumi up needs these hosts:\n", absences(false)],
    ["The changes to these workers wait for a later pulumi up:\n", absences(true)],
  ] as const) {
    if (problems.length > 0)
      await pulumi.log.warn(lead + new SpecError(problems).message, reporter);
  }
  return {
    facts,
    order: orderUnits(spec, situationOf(spec, facts)),
    duties: dutiesOf(spec, facts),
    deferred,
    isFounded: isFounded(facts),
    apiUrl: route,
    surveyedAt: new Date(),
  };
}

/** A worker that has never joined is no worker to wait for: its address may be wrong. */
function deferredWorkers(
  spec: Spec,
  verdicts: ReadonlyMap<string, Verdict>,
  facts: FactsByNode,
): Set<string> {
  const joined = new Set([...facts.values()].flatMap(({ rostered }) => rostered));
  const names = workerNodes(spec).map(({ name }) => name);
  return new Set(
    names.filter((name) => joined.has(name) && verdicts.get(name)?.absence?.isUnreachable),
  );
}

/** The roster tells members that they leave, and after a revert its files may be unchanged. */
function dutiesOf(spec: Spec, facts: FactsByNode): Map<UnitId, string> {
  const names = departingMembers(spec, facts).map(nameOf).join(", ");
  const nodes = names ? controlPlaneNodes(spec).slice(0, 1) : [];
  return new Map(nodes.map((node) => [unitId(node, "roster"), `etcd lets ${names} go`]));
}

function refuseAll(problems: Problem[]): Error {
  return refusal(`Refused; no host was changed.\n${new SpecError(problems).message}`);
}
