import type { ComponentResourceOptions, Resource } from "@pulumi/pulumi";
import type { DirectAccess } from "../../cluster/api-request.ts";
import type { RunState } from "../../cluster/run-state.ts";
import type { Features } from "../../engine/feature.ts";
import { isUp } from "../../engine/survey/facts.ts";
import { controlPlaneNodes, type Spec } from "../../spec/index.ts";
import { Addon, type ChartKeeper } from "./addon.ts";
import { ChartHooks } from "./hooks/index.ts";
import { orderAddons } from "./order.ts";
import type { AddonContent } from "./read.ts";

export { type AddonContent, readAddons } from "./read.ts";

export interface AddonsArgs {
  readonly features: Features;
  readonly spec: Spec;
  readonly keeper: ChartKeeper;
  readonly contents: readonly AddonContent[];
  readonly plan: Promise<RunState>;
  readonly access: DirectAccess;
}

/** Declares the add-ons in two stages, between which go Keelson's own pods. */
export class Addons {
  readonly #stages: Record<"early" | "late", AddonContent[]>;
  readonly #removals: Promise<unknown>;
  readonly #declared = new Map<string, Addon>();
  readonly #create: (content: AddonContent, after: Promise<Resource[]>) => Addon;

  constructor(name: string, args: AddonsArgs, opts: ComponentResourceOptions) {
    const { features, spec, keeper, contents, plan } = args;
    const apiIsUp = plan.then(({ facts }) =>
      controlPlaneNodes(spec).some((node) => {
        const host = facts.get(node.name);
        return host !== undefined && isUp(host, "kube-apiserver");
      }),
    );
    const isAsleep = spec.hibernated ? plan.then((plan) => plan.isAsleep) : undefined;
    this.#stages = orderAddons(contents);
    const hooks = new ChartHooks(name, { ...args, apiIsUp }, opts);
    this.#removals = hooks.removals;
    this.#create = (content, after) =>
      new Addon(name, { features, spec, keeper, hooks, content, after, apiIsUp, isAsleep }, opts);
  }

  /** The CNI and the cloud controller. Returns what anything with pods must depend on. */
  declareEarly(after: Resource[]): Promise<Resource[]> {
    return readinessOf(this.#stages.early.map((content) => this.#declare(content, after)));
  }

  /** Declares the other add-ons, and returns the resources to depend on for them. */
  declareRest(after: Resource[]): Promise<Resource[]> {
    const late = this.#stages.late.map((content) => this.#declare(content, after));
    return this.#removals.then(() => readinessOf(late));
  }

  #declare(content: AddonContent, builtIn: Resource[]): Addon {
    const earlier = readinessOf(content.after.flatMap((name) => this.#declared.get(name) ?? []));
    const addon = this.#create(
      content,
      earlier.then((resources) => [...builtIn, ...resources]),
    );
    this.#declared.set(content.name, addon);
    return addon;
  }
}

async function readinessOf(addons: Addon[]): Promise<Resource[]> {
  return (await Promise.all(addons.map(({ ready }) => ready))).flat();
}
