import * as pulumi from "@pulumi/pulumi";
import { controlPlaneNodes, type Problem, type Spec, SpecError } from "../spec/index.ts";
import { chooseApiUrl, firstApiUrl } from "./api-route.ts";
import { checkExpiry, expiryWarnings } from "./expiry.ts";
import type { Facts, FactsByNode } from "./facts.ts";
import { isFounded } from "./founding.ts";
import { checkLiveCluster } from "./live-cluster.ts";
import { departingMembers, nameOf } from "./membership.ts";
import { refusal } from "./refusal.ts";
import {
  afterRestoration,
  checkRestoration,
  type Restoration,
  restorationOf,
  restorationWarnings,
} from "./restoration.ts";
import { checkRotation, rotationWarnings } from "./rotation.ts";
import { pendingNodesOf, setAside } from "./set-aside.ts";
import { checkBedtime } from "./sleep.ts";
import { checkStateKeys, type StateKey } from "./trusted-keys.ts";
import { type UnitId, unitId } from "./unit-id.ts";
import { findWarnings } from "./warnings.ts";

/** The survey of one host, judged. */
export interface Verdict {
  /** Absent unless they come from the right host. */
  readonly facts?: Facts;
  /** Of a worker with faults. Its key was not compared with the pinned one, so they can only stop things. */
  readonly unverifiedFacts?: Facts;
  readonly refusals: readonly Problem[];
  /** What is wrong with the host. A worker that has joined is set aside for it, and any other refused. */
  readonly faults?: readonly Problem[];
  readonly warnings?: readonly Problem[];
  /** Why it was not surveyed, where the fault need not be the host's. */
  readonly absence?: { readonly problem: Problem; readonly isUnreachable: boolean };
}

export type Verdicts = ReadonlyMap<string, Verdict>;

/** What the state adds to the survey. */
export interface Past {
  /** As `rotationText` gives it. */
  readonly rotation: string;
  readonly keys?: readonly StateKey[];
  /** Set while the cluster hibernates, to the edits that it cannot take. */
  readonly editsInSleep: readonly Problem[] | undefined;
}

/** What this run has decided. It exists only if nothing was refused. */
export interface Plan {
  readonly facts: FactsByNode;
  /** Why a Unit runs for the cluster's sake, whatever its host says. */
  readonly duties: ReadonlyMap<UnitId, string>;
  /** The nodes that get nothing in this run. */
  readonly deferred: ReadonlySet<string>;
  /** Why, by name, for those of them that are not simply off while the cluster hibernates. */
  readonly pendingNodes: Readonly<Record<string, string>>;
  readonly isFounded: boolean;
  /** The cluster hibernates already, so every change waits. */
  readonly isAsleep: boolean;
  readonly restoration: Restoration | undefined;
  /** An API server that this machine reaches. */
  readonly apiUrl: string;
  readonly surveyedAt: Date;
}

export function factsOf(verdicts: Verdicts): FactsByNode {
  return new Map([...verdicts].flatMap(([name, { facts }]) => (facts ? [[name, facts]] : [])));
}

/** Whether the host was surveyed, and nothing was found against it. */
export function isSound({ facts, refusals, faults = [] }: Verdict): boolean {
  return facts !== undefined && refusals.length + faults.length === 0;
}

export async function decide(
  spec: Spec,
  verdicts: Verdicts,
  past: Past,
  reporter: pulumi.Resource,
): Promise<Plan> {
  const surveyedAt = new Date();
  const found = factsOf(verdicts);
  const facts = afterRestoration(spec, found);
  const restoration = restorationOf(spec, found);
  const isAsleep = past.editsInSleep !== undefined;
  const aside = setAside(spec, verdicts, found, isAsleep);
  const { deferred, waiting } = aside;
  const unchecked = [...verdicts].flatMap(([name, { absence }]) =>
    absence && !deferred.has(name) ? [absence.problem] : [],
  );
  const route = await chooseApiUrl(spec, found);
  const refusals = [
    ...[...verdicts].flatMap(([name, { refusals, faults = [] }]) =>
      deferred.has(name) ? refusals : [...faults, ...refusals],
    ),
    ...(past.editsInSleep ?? [
      ...(pulumi.runtime.isDryRun() ? [] : unchecked),
      ...checkLiveCluster(spec, found, aside.unverified),
      ...checkStateKeys(found, past.keys ?? []),
      ...checkRotation(spec, facts, past.rotation),
      ...checkRestoration(spec, found),
      ...checkBedtime(spec, found),
      ...checkExpiry(spec, found, surveyedAt),
      ...(typeof route === "string" ? [] : [route]),
    ]),
  ];
  if (refusals.length > 0) throw refuseAll(refusals);

  const warnings = [
    ...[...verdicts.values()].flatMap(({ warnings = [] }) => warnings),
    ...findWarnings(spec, facts),
    ...rotationWarnings(spec, facts, past.rotation),
    ...restorationWarnings(spec, found),
    ...expiryWarnings(spec, facts, surveyedAt),
  ];
  for (const [lead, problems] of [
    ["", isAsleep ? [] : warnings],
    ["Not checked for refusals, drift or health; pulumi up needs these hosts:\n", unchecked],
    ["The changes to these workers wait for a later pulumi up:\n", [...waiting.values()].flat()],
  ] as const) {
    if (problems.length > 0)
      await pulumi.log.warn(lead + new SpecError(problems).message, reporter);
  }
  if (isAsleep) await pulumi.log.info("The cluster hibernates; nothing in it changes.", reporter);
  return {
    facts,
    duties: dutiesOf(spec, facts),
    deferred,
    pendingNodes: pendingNodesOf(aside),
    isFounded: isFounded(facts),
    isAsleep,
    restoration,
    apiUrl: typeof route === "string" ? route : firstApiUrl(spec),
    surveyedAt,
  };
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
