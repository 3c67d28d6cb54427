import * as pulumi from "@pulumi/pulumi";
import { etcdEndpointsOf } from "../../cluster/etcd-members.ts";
import { runStateOf } from "../../cluster/run-state.ts";
import type { Hosts } from "../../engine/hosts.ts";
import { refusal } from "../../engine/pulumi/refusal.ts";
import { unitId } from "../../engine/rollout/unit-id.ts";
import { declareGatedCommand } from "../../engine/ssh/gated-command.ts";
import type { UnitType } from "../../engine/unit/command-types.ts";
import { controlPlaneNodes, downloadsOf, type NodeSpec, type Spec } from "../../spec/index.ts";
import { peerEntry, renderMember } from "./render.ts";

export const memberUnit: UnitType = {
  name: "etcd",
  nodes: "control-plane",
  phase: "datastore",
  render: renderMember,
  process: {},
  start: { after: "kubelet" },
};

export interface EtcdArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
}

/** One member on each control-plane node. The first members found the cluster; later ones join. */
export class Etcd extends pulumi.ComponentResource {
  readonly endpoints: readonly string[];

  constructor(name: string, args: EtcdArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Etcd", name, {}, opts);
    const { spec, hosts } = args;
    const nodes = controlPlaneNodes(spec);

    const members = nodes.map(peerEntry).join(",");
    const firstMembers = new pulumi.Stash(
      `${name}/etcd-founders`,
      { input: hosts.plan.then(() => members) },
      { parent: this, ignoreChanges: ["input"] },
    ).output.apply(String);
    const founders = firstMembers.apply(async (founders) => {
      const { facts, isFounded, restoration } = runStateOf(spec, await hosts.plan);
      const isSurveyed = nodes.every(({ name }) => facts.has(name));
      if (founders === members || isFounded || restoration || !isSurveyed) return founders;
      throw refusal(
        `nodes: this stack's first control plane was ${founders}, and no host has a running etcd to join. Put those nodes back, set restore to a snapshot, or run pulumi destroy and start again.`,
      );
    });
    const seeds = nodes.map((node) => this.#seed(`${name}/${node.name}`, args, node, founders));
    hosts.declareUnits(memberUnit, { parent: this, dependsOn: seeds });
    this.endpoints = etcdEndpointsOf(spec);
    this.registerOutputs();
  }

  /** Runs at most once in a node's life, and only for a founder: a blank disk later means a join. */
  #seed(
    name: string,
    { spec, hosts }: EtcdArgs,
    node: NodeSpec,
    founders: pulumi.Output<string>,
  ): pulumi.Resource {
    const host = hosts.of(node);
    const { url, checksumUrl } = downloadsOf(spec).etcd;
    const requireOwnDisk = spec.etcd.requireOwnDisk ? ["true"] : [];
    const found = host.command("etcd/found.sh", founders, url, checksumUrl, ...requireOwnDisk);
    const state = hosts.plan.then((plan) => runStateOf(spec, plan));
    const create = pulumi
      .all([
        found,
        founders,
        state.then(({ isFounded, restoration }) => !isFounded && !restoration),
      ])
      .apply(([found, founders, isDue]) =>
        founders.split(",").includes(peerEntry(node)) && isDue ? found : "true",
      );
    const inputs = { connection: host.machine.connection, create };
    // It needs the runtime Unit's packages. A runtime that rolls comes after etcd has started.
    const dependsOn = hosts.plan.then(async ({ facts }) => {
      const isPrepared = facts.get(node.name)?.units.has("runtime") ?? true;
      return isPrepared ? [host.scripts] : hosts.units([unitId(node, "runtime")]);
    });
    return declareGatedCommand(
      `${name}/etcd-seed`,
      node,
      { ...inputs, logging: "none" },
      { parent: this, dependsOn, ignoreChanges: Object.keys(inputs) },
    );
  }
}
