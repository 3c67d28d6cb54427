// Runs charts' hooks, which the provider's Chart drops. docs/helm-hooks.md says when.
import * as pulumi from "@pulumi/pulumi";
import type { DirectAccess } from "../../../cluster/api-request.ts";
import type { RunState } from "../../../cluster/run-state.ts";
import { isApiUp } from "../../../cluster/running-versions.ts";
import { isMap } from "../../../spec/index.ts";
import type { ChartContent } from "../chart.ts";
import type { AddonContent } from "../read.ts";
import { Api } from "./api.ts";
import { type Plan, planHooks, type Step } from "./plan.ts";
import type { ReleaseName } from "./record.ts";
import { type HookSettings, releaseOf, settingsOf } from "./release.ts";
import { planRemoval } from "./removal.ts";
import { Reporter } from "./reporter.ts";
import { declareStep } from "./step.ts";
import { templateFor } from "./template.ts";

export interface ChartHooksArgs {
  readonly contents: readonly AddonContent[];
  readonly access: DirectAccess;
  readonly plan: Promise<RunState>;
}

/** Where one chart goes: after `before`, and ahead of what `after` returns. */
export interface AroundChart {
  /** What the chart depends on. */
  readonly before: Promise<pulumi.Resource[]>;
  /** Takes the chart, and returns what later resources depend on in its place. */
  readonly after: (chart: pulumi.Resource[]) => Promise<pulumi.Resource[]>;
}

interface Connection {
  /** The releases that the state has. */
  readonly known: readonly HookSettings[];
  readonly api: Api;
}

const idOf = ({ namespace, release }: ReleaseName): string => `${namespace}/${release}`;

export class ChartHooks extends pulumi.ComponentResource {
  /** Nothing of a chart that has left the stack file may be deleted before this. */
  readonly removals: Promise<pulumi.Resource>;
  readonly #cluster: string;
  /** Set by the removals' step, which every other follows. Undefined while the API is down. */
  #connection: Connection | undefined;

  constructor(cluster: string, args: ChartHooksArgs, { parent }: pulumi.ComponentResourceOptions) {
    const { contents, access } = args;
    super("keelson:index:ChartHooks", cluster, {}, { parent, providers: [access.provider] });
    this.#cluster = cluster;
    const declared = contents.flatMap(({ chart, ...rest }) =>
      chart ? [idOf(settingsOf({ ...rest, chart }))] : [],
    );
    const plan = async (): Promise<Step | undefined> => {
      this.#connection = await connectionOf(cluster, args);
      return this.#connection && this.#planRemovals(this.#connection, declared);
    };
    const opts = { parent: this, dependsOn: access.provider };
    this.removals = declareStep(`${cluster}/pre-delete-hooks`, { settings: {}, plan }, opts);
    this.registerOutputs();
  }

  /** Also for a chart that this run cannot render, so that its resources stay. */
  around(addon: ChartContent, dependsOn: Promise<pulumi.Resource[]>): AroundChart {
    const settings = { ...settingsOf(addon), cluster: this.#cluster };
    const release = releaseOf(addon);
    const reporter = new Reporter(addon.name, release.secrets, this);
    const name = `${this.#cluster}/${idOf(release)}`;
    let planned: Plan = {};

    const plan = async (): Promise<Step | undefined> => {
      if (!this.#connection) return undefined;
      const { api, known } = this.#connection;
      const isKnown = known.some((each) => idOf(each) === idOf(release));
      const template = templateFor(release, { api, secrets: reporter.secrets, parent: this });
      const args = { api, say: reporter.say, template, isKnown };
      planned = await reporter.guard(() => planHooks(release, args));
      return reporter.announce(planned.before);
    };
    const earlier = Promise.all([dependsOn, this.removals]).then((all) => all.flat());
    const before = declareStep(
      `${name}/pre-hooks`,
      { settings, plan },
      { parent: this, dependsOn: earlier },
    );
    const after = async (chart: pulumi.Resource[]): Promise<pulumi.Resource[]> => {
      const step = declareStep(
        `${name}/post-hooks`,
        { settings: { addon: addon.name }, plan: () => reporter.announce(planned.after?.()) },
        { parent: this, dependsOn: [before, ...chart] },
      );
      // A CNI's hook may need DNS, which would wait for it.
      return addon.wait ? [...chart, await step] : chart;
    };
    return { before: Promise.all([dependsOn, before]).then((all) => all.flat()), after };
  }

  async #planRemovals({ api, known }: Connection, declared: string[]): Promise<Step | undefined> {
    const steps: Step[] = [];
    for (const settings of known.filter((release) => !declared.includes(idOf(release)))) {
      const reporter = new Reporter(settings.addon, [], this);
      const args = { api, say: reporter.say, secrets: reporter.secrets };
      const step = await reporter.announce(await reporter.guard(() => planRemoval(settings, args)));
      if (step) steps.push(step);
    }
    const run = async (): Promise<void> => {
      for (const step of steps) await step.run();
    };
    const hooks = steps.flatMap((step) => step.hooks);
    return steps.length > 0 ? { hooks, notes: [], run } : undefined;
  }
}

async function connectionOf(
  cluster: string,
  { access, plan }: ChartHooksArgs,
): Promise<Connection | undefined> {
  const { facts, isAsleep, isFounded, restoration } = await plan;
  if (isAsleep || (pulumi.runtime.isDryRun() && !isApiUp(facts))) return undefined;
  const send = await access.connect();
  if (!send) return undefined;
  const state = isFounded || restoration ? await access.readState() : [];
  const known = state.flatMap(({ urn, outputs }) => {
    const input = urn.endsWith("/pre-hooks") && isMap(outputs) ? outputs.input : undefined;
    return isMap(input) && input.cluster === cluster ? [input as unknown as HookSettings] : [];
  });
  return { known, api: new Api(send) };
}
