// Ensures that a run deletes no object that it declares, and none with data unless it is named.
import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "../../engine/pulumi/internals.ts";
import { isNamedBy, type ObjectName } from "../../spec/index.ts";
import { type ApiObject, describe } from "../../workload/api-object.ts";
import type { Applied } from "../drift/applied.ts";
import { isSameObject } from "../drift/identity.ts";
import { deleteNamed } from "./deletions.ts";
import { findLive, retryOrRefuse } from "./live.ts";
import { isKept, onRemoval } from "./policy.ts";
import { chartsIn, chartType, entryFor, isInAddon, isRetained } from "./stored.ts";
import { type StoredState, type StoredStateArgs, readStoredState } from "./stored-state.ts";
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
  readonly #args: StoredStateArgs;
  readonly #place: Place;
  readonly #run: Promise<StoredState>;
  readonly #unrendered = new Map<string, pulumi.Resource>();

  constructor(cluster: string, args: StoredStateArgs, place: Place) {
    this.#cluster = cluster;
    this.#args = args;
    this.#place = place;
    this.#run = readStoredState(cluster, args);
    this.transform = keepingObjects(this.#run);
  }

  /** False in a preview that lacks the provider's certificate. */
  async canRenderCharts(): Promise<boolean> {
    return (await awaitOutput(this.#args.kubeconfig)) !== undefined;
  }

  /** Secret outputs keep Pulumi's marks. Undefined if the state lacks the object. */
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

  /** Call once every object and chart is constructed. Handles the objects that are no longer declared. */
  async finish(names: readonly ObjectName[]): Promise<void> {
    const run = await this.#run;
    // A chart's URN comes after its objects'.
    const { provider, objects } = this.#args;
    await Promise.all([provider, ...objects].map(({ urn }) => awaitOutput(urn)));
    await this.#keepUnrendered();
    const { declarations } = run;
    const deleted = await deleteNamed(this.#cluster, names, run, this.#place.parent);

    const { leaving } = declarations;
    const kept = leaving
      .filter(({ accepted, types }) => isInAddon(types) && isKept(accepted))
      .map(({ accepted }) => accepted)
      .filter((object) => !declarations.isDeclared(object) && !includes(deleted, object));
    const unnamed = kept.filter((object) => !names.some((named) => isNamedBy(named, object)));
    if (unnamed.length > 0) {
      const text = `These leave the stack, and stay in the cluster unless deleteObjects names them: ${[...new Set(unnamed.map(entryFor))].join(", ")}.`;
      await pulumi.log.info(text, this.#place.parent);
    }
    const unprotected = leaving.filter(
      (each) =>
        !isRetained(each) &&
        (declarations.isDeclared(each.accepted) || includes(kept, each.accepted)),
    );
    await Promise.all(unprotected.map((each) => this.#retain(each, includes(kept, each.accepted))));
  }

  /**
   * An object's URN does not say which chart it is from, so any chart can be its parent. For the same
   * reason, a preview in which a chart has been removed cannot tell whose objects go, and lists all.
   */
  async #keepUnrendered(): Promise<void> {
    const { state, declarations, isAsleep } = await this.#run;
    const [parent] = this.#unrendered.values();
    const lacksChart = chartsIn(state, this.#cluster).some((name) => !this.#unrendered.has(name));
    if (!parent || (lacksChart && !isAsleep)) return;
    const objects = declarations.leaving
      .filter(
        ({ types, accepted }) => types.includes(chartType) && !declarations.isDeclared(accepted),
      )
      .map((each) => new UnchangedObject(each.resource, each, { ...this.#place, parent }));
    await Promise.all(objects.map(({ urn }) => awaitOutput(urn)));
  }

  /** Pulumi reads `retainOnDelete` from the state, so the resource stays for one more run to get it. */
  async #retain(stored: Applied, isLeft: boolean): Promise<void> {
    const { urn, resource, types, accepted } = stored;
    const send = await (await this.#run).connect();
    if (send && isLeft && !(await findLive(accepted, send))) return;
    const name = `${resource}:left-by-${types.at(-2)?.replace(/.*:/, "") ?? ""}`;
    const opts = { ...this.#place, aliases: [urn], retainOnDelete: true };
    await awaitOutput(new UnchangedObject(name, stored, opts).urn);
    if (!send || !isLeft || pulumi.runtime.isDryRun()) return;
    const patch = { metadata: { annotations: { [onRemoval]: "keep" } } };
    await retryOrRefuse(`Annotating ${describe(accepted)}`, send, (client) =>
      client.merge(accepted, "keelson", patch),
    );
  }
}

const includes = (objects: readonly ApiObject[], live: ApiObject): boolean =>
  objects.some((object) => isSameObject(live, object));
