// Sees to it that a run deletes no object that it declares, and none with data unless it is named.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { isNamedBy, type ObjectName } from "../../spec/index.ts";
import type { ApiObject } from "../drift/applied.ts";
import { Client } from "../drift/client.ts";
import { Claims } from "./claims.ts";
import { deleteNamed } from "./deletions.ts";
import { findLive, insisting } from "./live.ts";
import { type StoredState, type StoredStateArgs, readStoredState } from "./stored-state.ts";
import { isKept, onRemoval } from "./policy.ts";
import { describe, entryFor, isInAddon, isRetained, isSameObject } from "./stored.ts";
import { chartsIn, chartType, type Stored } from "./stored.ts";
import { keepingObjects } from "./transform.ts";
import { UnchangedObject } from "./unchanged.ts";

interface Place {
  readonly parent: pulumi.Resource;
  readonly provider: pulumi.ProviderResource;
  readonly deletedWith: pulumi.Resource;
}

export class ObjectKeeper {
  readonly transform: pulumi.ResourceTransform;
  readonly #cluster: string;
  readonly #kubeconfig: pulumi.Output<string>;
  readonly #place: Place;
  readonly #run: Promise<StoredState & { claims: Claims }>;
  readonly #unrendered = new Map<string, pulumi.Resource>();
  readonly #resources: pulumi.Resource[] = [];

  constructor(cluster: string, args: StoredStateArgs, place: Place) {
    this.#cluster = cluster;
    this.#kubeconfig = args.kubeconfig;
    this.#place = place;
    this.#run = readStoredState(cluster, args).then((state) => ({
      ...state,
      claims: new Claims(state.stored),
    }));
    this.transform = keepingObjects(this.#run);
  }

  /** Notes each object and chart as it is constructed, so that `finish` can wait for them. */
  readonly transformation: pulumi.ResourceTransformation = ({ type, resource }) => {
    if (type.startsWith("kubernetes:")) this.#resources.push(resource);
    return undefined;
  };

  /** False in a preview that lacks the provider's certificate. */
  async canRenderCharts(): Promise<boolean> {
    return (await awaitOutput(this.#kubeconfig)) !== undefined;
  }

  /** With Pulumi's marks on the secret ones. Undefined if the state lacks the object. */
  async storedOutputs(object: ApiObject): Promise<unknown> {
    const { state, stored } = await this.#run;
    const { urn } = stored.find(({ accepted }) => isSameObject(accepted, object)) ?? {};
    return state.find((resource) => resource.urn === urn)?.outputs;
  }

  /** In place of a chart that cannot be rendered, whose objects Pulumi would otherwise delete. */
  async keepChart(name: string, opts: pulumi.ComponentResourceOptions): Promise<pulumi.Resource[]> {
    if (!chartsIn((await this.#run).state, this.#cluster).includes(name)) return [];
    const chart = new pulumi.ComponentResource(chartType, name, {}, opts);
    this.#unrendered.set(name, chart);
    return [chart];
  }

  /** Call it once every object and chart is constructed. It deals with all that none of them is. */
  async finish(names: readonly ObjectName[]): Promise<void> {
    const run = await this.#run;
    // A chart's URN comes after its objects'.
    await Promise.all(
      [this.#place.provider, ...this.#resources].map(({ urn }) => awaitOutput(urn)),
    );
    await this.#keepUnrendered();
    const { claims } = run;
    const deleted = await deleteNamed(this.#cluster, names, run, this.#place.parent);

    const { leaving } = claims;
    const kept = leaving
      .filter(({ accepted, types }) => isInAddon(types) && isKept(accepted))
      .map(({ accepted }) => accepted)
      .filter((object) => !claims.isDeclared(object) && !includes(deleted, object));
    const unnamed = kept.filter((object) => !names.some((named) => isNamedBy(named, object)));
    if (unnamed.length > 0) {
      const text = `These leave the stack, and stay in the cluster unless deleteObjects names them: ${[...new Set(unnamed.map(entryFor))].join(", ")}.`;
      await pulumi.log.info(text, this.#place.parent);
    }
    const endangered = leaving.filter(
      (each) =>
        !isRetained(each) && (claims.isDeclared(each.accepted) || includes(kept, each.accepted)),
    );
    await Promise.all(endangered.map((each) => this.#retain(each, includes(kept, each.accepted))));
  }

  /**
   * An object's URN does not say which chart it is from, so any serves as its parent. For the same
   * reason, a preview in which a chart has been removed cannot tell whose objects go, and lists all.
   */
  async #keepUnrendered(): Promise<void> {
    const { state, claims, isAsleep } = await this.#run;
    const [parent] = this.#unrendered.values();
    const lacksChart = chartsIn(state, this.#cluster).some((name) => !this.#unrendered.has(name));
    if (!parent || (lacksChart && !isAsleep)) return;
    const objects = claims.leaving
      .filter(({ types, accepted }) => types.includes(chartType) && !claims.isDeclared(accepted))
      .map((each) => new UnchangedObject(each.resource, each, { ...this.#place, parent }));
    await Promise.all(objects.map(({ urn }) => awaitOutput(urn)));
  }

  /** Pulumi reads `retainOnDelete` from the state, so the resource stays for one more run to get it. */
  async #retain(stored: Stored, isLeft: boolean): Promise<void> {
    const { urn, resource, types, accepted } = stored;
    const send = await (await this.#run).reach();
    if (send && isLeft && !(await findLive(accepted, send))) return;
    const name = `${resource}:left-by-${types.at(-2)?.replace(/.*:/, "") ?? ""}`;
    const opts = { ...this.#place, aliases: [urn], retainOnDelete: true };
    await awaitOutput(new UnchangedObject(name, stored, opts).urn);
    if (!send || !isLeft || pulumi.runtime.isDryRun()) return;
    const patch = { metadata: { annotations: { [onRemoval]: "keep" } } };
    await insisting(`Annotating ${describe(accepted)}`, () =>
      new Client(send).merge(accepted, "keelson", patch),
    );
  }
}

const includes = (objects: readonly ApiObject[], served: ApiObject): boolean =>
  objects.some((object) => isSameObject(served, object));
