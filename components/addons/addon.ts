import * as pulumi from "@pulumi/pulumi";
import { declareChart } from "./chart.ts";
import { AddonObject } from "./object.ts";
import { inWaves } from "./order.ts";
import type { AddonContent } from "./read.ts";

export interface AddonArgs {
  readonly content: AddonContent;
  readonly after: Promise<pulumi.Resource[]>;
  /** Whether the survey found an API server up, before this run changed anything. */
  readonly apiIsUp: Promise<boolean>;
  /** Given while the stack file says `hibernated`. */
  readonly isAsleep?: Promise<boolean>;
}

/** One add-on: its objects in waves, then its chart. */
export class Addon extends pulumi.ComponentResource {
  /** To depend on in place of the component, whose chart may be declared later. */
  readonly ready: Promise<pulumi.Resource[]>;

  constructor(cluster: string, args: AddonArgs, opts: pulumi.ComponentResourceOptions) {
    const { content, after, apiIsUp, isAsleep } = args;
    super("keelson:index:Addon", `${cluster}/${content.name}`, {}, opts);
    const { objects, secretObjects, chart, wait } = content;
    // The engine hands deletedWith on to the objects that the provider makes from a chart.
    const child = { parent: this, deletedWith: opts.deletedWith };

    let dependsOn = after;
    for (const wave of inWaves([...objects, ...secretObjects])) {
      const resources = wave.map((object) => {
        const isSecret = secretObjects.includes(object);
        return new AddonObject(cluster, { object, isSecret, wait }, { ...child, dependsOn });
      });
      dependsOn = Promise.resolve(resources);
    }

    this.ready = apiIsUp.then(async (isUp) => {
      // No chart renders without the API. Its objects leave the state alone, and return on waking.
      if (!chart || (await isAsleep)) return dependsOn;
      // The provider would fail the preview, and so the `up` that is to bring the API back.
      if (!isUp && pulumi.runtime.isDryRun()) {
        await pulumi.log.warn(`addons.${content.name}.chart: ${chartNotPreviewed}`, this);
        return dependsOn;
      }
      const transforms = isAsleep ? [retaining] : [];
      return [declareChart(cluster, { ...content, chart }, { ...child, dependsOn, transforms })];
    });
    this.registerOutputs();
  }
}

const retaining: pulumi.ResourceTransform = ({ props, opts }) => ({
  props,
  opts: { ...opts, retainOnDelete: true },
});

const chartNotPreviewed =
  "was left out of this preview, since no API server was found up or none could be reached. pulumi up will apply it, even if this preview lists its objects as deleted.";
