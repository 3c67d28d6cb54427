import { randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { controlPlaneNodes, type NodeSpec, type Spec } from "../spec/index.ts";
import { type ApiAddress, apiAddressOf } from "./api-address.ts";
import { withBlockedPorts } from "./blocked-ports/index.ts";
import type { UnitDefinition } from "./bundle.ts";
import type { Delivery } from "./changes.ts";
import type { HostCredentials } from "./credentials.ts";
import { declareHeldExpiry } from "./held-expiry.ts";
import { Host, type Step, type UnitOptions } from "./host.ts";
import { declareDisarmed } from "./lost-host.ts";
import { withNodeRemovals } from "./node-removal/index.ts";
import { foundationUnits, type Order, orderUnits, type UnitId, unitId } from "./order.ts";
import { type Origin, type Origins, surveyHosts } from "./origins.ts";
import { declarePast } from "./past.ts";
import { Pins } from "./pins.ts";
import { decide, factsOf, type Plan } from "./plan.ts";
import type { Recovery } from "./recovery.ts";
import { situationOf } from "./situation.ts";
import type { Digests } from "./sleep.ts";
import type { StateKey } from "./trusted-keys.ts";

export interface HostsArgs {
  readonly spec: Spec;
  readonly digests?: Digests | undefined;
  readonly origins?: Origins | undefined;
  readonly credentials: (node: NodeSpec) => HostCredentials;
  readonly lastingKeys: pulumi.Resource[];
  /** Fails if the keys are not those that the cluster lives on. */
  readonly keysAccepted: Promise<void>;
  /** @internal A state whose keys are not the hosts' is refused. */
  readonly stateKeys?: Promise<StateKey[]>;
  /** @internal Takes in the keys of the snapshot that the stack began from. */
  readonly recovery?: Recovery;
}

export interface Placement {
  readonly parent: pulumi.Resource;
  /** What comes first, besides what the plan puts there. */
  readonly dependsOn?: pulumi.Resource[] | Promise<pulumi.Resource[]>;
}

/** Surveys the hosts, decides what this run may do, and puts the Units in order. */
export class Hosts extends pulumi.ComponentResource {
  /** Made once for each stack, and stored on its hosts. */
  readonly identity: pulumi.Output<string>;
  /** @internal Fails if anything is refused. Every change to a host waits for it. */
  readonly plan: Promise<Plan>;
  readonly apiAddress: ApiAddress;
  readonly #spec: Spec;
  readonly #deliveries: Promise<Map<UnitId, Delivery>>;
  readonly #order: Promise<Order>;
  readonly #hosts = new Map<string, Host>();
  readonly #units = new Map<UnitId, pulumi.Resource>();
  readonly #beforeServers: pulumi.Resource[] = [];
  readonly #bedtime = Promise.withResolvers<pulumi.Resource[]>();
  readonly #sleepRecord: pulumi.Resource[];

  constructor(name: string, args: HostsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Hosts", name, {}, opts);
    const { spec, digests = {}, origins = new Map<string, Origin>() } = args;
    const { promise: plan, resolve: settlePlan } = Promise.withResolvers<Plan>();
    const identityRecord = new pulumi.Stash(
      `${name}/identity`,
      { input: args.recovery?.firstIdentity ?? randomUUID() },
      // A destroy that fails halfway must not keep the identity and drop the keys.
      { parent: this, ignoreChanges: ["input"], dependsOn: args.lastingKeys },
    );
    const pins = new Pins(name, spec, identityRecord, this);
    const visits = pins.bastionsPinned.then(() => surveyHosts(spec, origins));
    const ownIdentity = identityRecord.output.apply(String);
    const identity = args.recovery?.identityOf(ownIdentity, visits) ?? ownIdentity;
    this.#spec = spec;
    this.identity = identity;
    this.plan = plan;
    this.apiAddress = apiAddressOf(spec, identity, plan, this);
    // Every Unit is declared before the survey can answer.
    this.#deliveries = plan.then(async ({ facts }) => {
      const all = spec.nodes.flatMap((node) => {
        const host = facts.get(node.name);
        return host ? this.of(node).deliveries(host) : [];
      });
      return new Map(await Promise.all(all));
    });
    this.#order = Promise.all([plan, this.#deliveries]).then(
      ([{ facts, restoration }, deliveries]) =>
        orderUnits(spec, { ...situationOf(spec, facts, deliveries), restoration }),
    );

    const verdicts = spec.nodes.map(async (node) => {
      const visit = visits.then((all) => found(all, node.name));
      const [credentials, origin] = [args.credentials(node), origins.get(node.name)];
      const scripts = unitId(node, "scripts");
      const beforeScripts = this.#order.then((order) => this.units(order.get(scripts) ?? []));
      const hostArgs = { spec, node, identity, visit, plan, credentials, origin, beforeScripts };
      const host = new Host(`${name}/${node.name}`, { ...hostArgs, pins }, this);
      this.#hosts.set(node.name, host);
      this.#units.set(scripts, host.scripts);
      return [node.name, await host.machine.verdict] as const;
    });
    for (const node of spec.lostNodes) declareDisarmed(`${name}/${node.name}/machine`, node, this);
    const surveyed = Promise.all([Promise.all(verdicts), visits, args.keysAccepted]).then(
      async ([all, visited]) =>
        withNodeRemovals(spec, await withBlockedPorts(spec, new Map(all), visited), visited, pins),
    );
    const facts = surveyed.then(factsOf);
    const pastArgs = { spec, digests, facts, approval: plan, bedtime: this.#bedtime.promise };
    const { past, sleepRecord } = declarePast(name, pastArgs, this);
    this.#sleepRecord = sleepRecord;
    const state = Promise.all([past, args.stateKeys]).then(([past, keys]) => ({ ...past, keys }));
    settlePlan(Promise.all([surveyed, state]).then(([all, past]) => decide(spec, all, past, this)));
    this.registerOutputs();
  }

  /** @internal */
  of(node: NodeSpec): Host {
    return found(this.#hosts, node.name);
  }

  /** @internal Declares a Unit, in the order that the plan gives it. */
  declareUnit(node: NodeSpec, definition: UnitDefinition, placement: Placement): pulumi.Resource {
    const id = unitId(node, definition.name);
    const unit = this.of(node).declareUnit(definition, this.#place(id, placement));
    this.#units.set(id, unit);
    return unit;
  }

  /** @internal */
  declareStep(node: NodeSpec, step: Step, placement: Placement): void {
    const id = unitId(node, step.name);
    this.#units.set(id, this.of(node).declareStep(step, this.#place(id, placement)));
  }

  /** @internal When the first certificate ends, in the state (`issued`) or on a host. */
  declareExpiry(name: string, issued: pulumi.Output<string>): pulumi.Output<string> {
    const spec = this.#spec;
    const replacesCredentials = this.#deliveries.then((all) =>
      [...all.values()].some(({ hasNewCredentials }) => hasNewCredentials),
    );
    // The last rotation Unit waits for all others that have certificates.
    const last = controlPlaneNodes(spec).slice(-1);
    const delivered = this.units(last.map((node) => unitId(node, "rotation")));
    const args = { spec, plan: this.plan, issued, replacesCredentials, delivered };
    return declareHeldExpiry(`${name}/certificate-expiry`, args, this);
  }

  #place(id: UnitId, { parent, dependsOn = [] }: Placement): UnitOptions {
    const before = this.#order.then((order) => this.units(found(order, id)));
    const first = /\/(kubelet|etcd|kube-apiserver)$/.test(id) ? this.#beforeServers : [];
    const all = Promise.all([before, dependsOn, Promise.resolve(first)]);
    return { parent, dependsOn: all.then((lists) => lists.flat()) };
  }

  /** @internal No kubelet, etcd member or API server changes before these. */
  startServersAfter(resources: readonly pulumi.Resource[]): void {
    this.#beforeServers.push(...resources);
  }

  /** @internal Has the state note, after `resources`, that the cluster sleeps. Returns all that comes first. */
  async noteBedtime(resources: Promise<pulumi.Resource[]>): Promise<pulumi.Resource[]> {
    this.#bedtime.resolve(resources);
    return [...(await resources), ...this.#sleepRecord];
  }

  /** @internal Promised, so that it can be asked before the Units are declared. */
  async units(ids: readonly UnitId[]): Promise<pulumi.Resource[]> {
    await this.plan;
    return ids.map((id) => found(this.#units, id));
  }

  /** The Units that make up the nodes and the API. */
  foundation(): Promise<pulumi.Resource[]> {
    return this.units(foundationUnits(this.#spec));
  }
}

function found<Key extends string, Value>(map: ReadonlyMap<Key, Value>, key: Key): Value {
  const value = map.get(key);
  if (value === undefined) throw new Error(`${key} is not part of this cluster.`);
  return value;
}
