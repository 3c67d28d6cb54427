import { randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { NodeSpec, Spec } from "../spec/index.ts";
import type { UnitDefinition } from "./bundle.ts";
import type { HostCredentials } from "./credentials.ts";
import { Host, type Step } from "./host.ts";
import { declareDisarmed } from "./lost-host.ts";
import { foundationUnits, type UnitId, unitId } from "./order.ts";
import { decide, type Plan } from "./plan.ts";
import { surveyUntilSettled } from "./settled-survey.ts";

export interface HostsArgs {
  readonly spec: Spec;
  readonly credentials: (node: NodeSpec) => HostCredentials;
  readonly lastingKeys: pulumi.Resource[];
  /** Fails if the keys are not those that the cluster lives on. */
  readonly keysAccepted: Promise<void>;
}

/** Surveys the hosts, decides what this run may do, and puts the Units in order. */
export class Hosts extends pulumi.ComponentResource {
  /** Made once for each stack, and stored on its hosts. */
  readonly identity: pulumi.Output<string>;
  /** Fails if anything is refused. Every change to a host waits for it. */
  readonly plan: Promise<Plan>;
  readonly #spec: Spec;
  readonly #hosts = new Map<string, Host>();
  readonly #units = new Map<UnitId, pulumi.Resource>();

  constructor(name: string, args: HostsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Hosts", name, {}, opts);
    const { spec } = args;
    const { promise: plan, resolve: settlePlan } = Promise.withResolvers<Plan>();
    const identity = new pulumi.Stash(
      `${name}/identity`,
      { input: randomUUID() },
      // A destroy that fails halfway must not keep the identity and drop the keys.
      { parent: this, ignoreChanges: ["input"], dependsOn: args.lastingKeys },
    ).output.apply(String);
    this.#spec = spec;
    this.identity = identity;
    this.plan = plan;

    const visits = surveyUntilSettled(spec.nodes);
    const verdicts = spec.nodes.map(async (node) => {
      const visit = visits.then((all) => found(all, node.name));
      const hostArgs = { spec, node, identity, visit, plan, credentials: args.credentials(node) };
      const host = new Host(`${name}/${node.name}`, hostArgs, this);
      this.#hosts.set(node.name, host);
      return [node.name, await host.machine.verdict] as const;
    });
    for (const node of spec.lostNodes) declareDisarmed(`${name}/${node.name}/machine`, node, this);
    const surveyed = Promise.all([Promise.all(verdicts), args.keysAccepted]);
    settlePlan(surveyed.then(([all]) => decide(spec, new Map(all), this)));
    this.registerOutputs();
  }

  of(node: NodeSpec): Host {
    return found(this.#hosts, node.name);
  }

  /** Declares a Unit, in the order that the plan gives it and after `dependsOn`. */
  declareUnit(
    node: NodeSpec,
    definition: UnitDefinition,
    { parent, dependsOn = [] }: { parent: pulumi.Resource; dependsOn?: pulumi.Resource[] },
  ): pulumi.Resource {
    const id = unitId(node, definition.name);
    const unit = this.of(node).declareUnit(definition, {
      parent,
      dependsOn: this.#before(id).then((units) => [...units, ...dependsOn]),
    });
    this.#units.set(id, unit);
    return unit;
  }

  declareStep(node: NodeSpec, step: Step, parent: pulumi.Resource): void {
    const id = unitId(node, step.name);
    this.#units.set(id, this.of(node).declareStep(step, { parent, dependsOn: this.#before(id) }));
  }

  async #before(id: UnitId): Promise<pulumi.Resource[]> {
    return await this.units(found((await this.plan).order, id));
  }

  /** Promised, so that it can be asked before the Units are declared. */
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
