import * as pulumi from "@pulumi/pulumi";
import { digestOf } from "../host/credentials.ts";
import type { Facts } from "../host/facts.ts";
import type { Step } from "../host/host.ts";
import type { Hosts } from "../host/index.ts";
import type { Plan } from "../host/plan.ts";
import { awaitOutput } from "../host/pulumi-internals.ts";
import { repairReason } from "../host/repair.ts";
import { step } from "../host/unit-id.ts";
import { controlPlaneNodes, type Spec } from "../spec/index.ts";
import { type Ledger, nodeOf } from "./ledger.ts";

export interface StepsArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
  readonly ledger: Promise<Ledger>;
  /** Once it is written, an interrupted run forgets nothing. */
  readonly record: pulumi.Resource;
  readonly bundle: pulumi.Output<string>;
}

/** Each control-plane host takes the list before its servers start, and proves it once nodes have left. */
export function declareSteps(args: StepsArgs, parent: pulumi.Resource): void {
  const { spec, hosts, ledger, record, bundle } = args;
  const digest = bundle.apply(digestOf);
  const reason = async (facts: Facts): Promise<string | undefined> => {
    const isCurrent = facts.units.get("revocations")?.digest === (await awaitOutput(digest));
    return repairReason(facts, "revocations") ?? (isCurrent ? undefined : "the revocations change");
  };
  const receive: Step = {
    name: "revocations",
    script: "revocation/receive.sh",
    words: Promise.all([ledger, hosts.plan]).then(([all, plan]) => stillNeeded(spec, all, plan)),
    stdin: bundle,
    reason,
    // Its words follow the survey, and would show as a diff in the next run.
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
  hosts.startServersAfter(received);
  const networked = spec.network.cni === "builtin" ? spec.nodes : [];
  const dependsOn = hosts
    .units([...step(nodes, "roster"), ...step(networked, "pod-network")])
    .then((units) => [...received, ...units]);
  for (const node of nodes) hosts.of(node).declareStep(enforce, { parent, dependsOn });
}

/** The names that must work until the second step: a drain needs its kubelet, and a roll the old credentials. */
export function stillNeeded(spec: Spec, { revoked }: Ledger, plan: Pick<Plan, "facts">): string[] {
  const hosts = [...plan.facts.values()];
  const listed = new Set([...spec.nodes, ...spec.lostNodes].map(({ name }) => name));
  // A node that joined in a run that failed has a Node, but is in no roster.
  const known = new Set(
    hosts.flatMap(({ rostered, kubelets }) => [...rostered, ...kubelets.keys()]),
  );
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
