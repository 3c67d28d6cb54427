import type { ComponentResourceOptions, Resource } from "@pulumi/pulumi";
import { Addon, type AddonArgs } from "./addon.ts";
import { ChartHooks, type ChartHooksArgs } from "./hooks/index.ts";
import { orderAddons } from "./order.ts";
import type { AddonContent } from "./read.ts";

export { type AddonContent, readAddons } from "./read.ts";

export type AddonsArgs = ChartHooksArgs & Pick<AddonArgs, "features" | "spec" | "keeper">;

/** Declares the add-ons in two stages, between which go Keelson's own pods. */
export class Addons {
  readonly #stages: Record<"early" | "late", AddonContent[]>;
  readonly #removals: Promise<unknown>;
  readonly #declared = new Map<string, Addon>();
  readonly #create: (content: AddonContent, after: Promise<Resource[]>) => Addon;

  constructor(name: string, args: AddonsArgs, opts: ComponentResourceOptions) {
    this.#stages = orderAddons(args.contents);
    const hooks = new ChartHooks(name, args, opts);
    this.#removals = hooks.removals;
    this.#create = (content, after) => new Addon(name, { ...args, hooks, content, after }, opts);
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
