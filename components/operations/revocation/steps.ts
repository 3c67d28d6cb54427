import * as pulumi from "@pulumi/pulumi";
import { knownNodes } from "../../cluster/founding.ts";
import type { Step } from "../../engine/host.ts";
import type { Hosts } from "../../engine/hosts.ts";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import type { Plan } from "../../engine/rollout/plan.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import type { Facts } from "../../engine/survey/facts.ts";
import { digestOf } from "../../engine/unit/credentials.ts";
import { type Reason, repairReason } from "../../engine/unit/repair.ts";
import { controlPlaneNodes, type Spec } from "../../spec/index.ts";
import { type Ledger, nodeOf } from "./ledger.ts";

interface StepsArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly ledger: Promise<Ledger>;
  /** The stored ledger. The steps wait for it, so that an interrupted run forgets no revocation. */
  readonly record: pulumi.Resource;
  readonly bundle: pulumi.Output<string>;
}

const change: Reason = { code: "request", text: "the revocations change" };

/** Each control-plane host takes the list before its servers start, and verifies it once nodes have left. */
export function declareSteps(args: StepsArgs, parent: pulumi.Resource): void {
  const { spec, hosts, ledger, record, bundle } = args;
  const digest = bundle.apply(digestOf);
  const reason = async (facts: Facts): Promise<Reason | undefined> => {
    const isCurrent = facts.units.get("revocations")?.digest === (await awaitOutput(digest));
    return repairReason(facts, "revocations") ?? (isCurrent ? undefined : change);
  };
  const receive: Step = {
    name: "revocations",
    script: "revocation/receive.sh",
    words: Promise.all([ledger, hosts.plan]).then(([all, plan]) => stillNeeded(spec, all, plan)),
    stdin: bundle,
    reason,
    // The step's arguments depend on the survey, and would show as a diff in the next run.
    needsReason: true,
  };
  const enforce: Step = {
    name: "revocations-enforce",
    script: "revocation/enforce.sh",
    words: [digest],
    reason,
  };

  const nodes = controlPlaneNodes(spec);
  const received = nodes.map((node) =>
    hosts.of(node).declareStep(receive, { parent, dependsOn: Promise.resolve([record]) }),
  );
  hosts.holdBack(["kubelet", "etcd", "kube-apiserver"], received);
  const networked = spec.network.cni === "builtin" ? spec.nodes : [];
  const dependsOn = hosts
    .units([...unitIds(nodes, "roster"), ...unitIds(networked, "pod-network")])
    .then((units) => [...received, ...units]);
  for (const node of nodes) hosts.of(node).declareStep(enforce, { parent, dependsOn });
}

/** The names that must work until the second step: a drain needs its kubelet, and a roll the old credentials. */
export function stillNeeded(spec: Spec, { revoked }: Ledger, plan: Pick<Plan, "facts">): string[] {
  const hosts = [...plan.facts.values()];
  const listed = new Set([...spec.nodes, ...spec.lostNodes].map(({ name }) => name));
  const known = knownNodes(plan.facts);
  const names = revoked.flatMap(({ entry, authority, commonName, reason }) => {
    if (authority !== "cluster" || reason !== "removed") return [];
    const node = nodeOf(entry);
    const isNeeded =
      node === undefined
        ? entry === "pod-network" && hosts.some(({ units }) => units.get(entry)?.fingerprint)
        : known.has(node) && !listed.has(node);
    return isNeeded ? [commonName] : [];
  });
  return [...new Set(names)];
}
