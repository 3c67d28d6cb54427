import { valueAt } from "../../spec/index.ts";
import type { ApiObject } from "../../workload/api-object.ts";

interface Ordered {
  readonly name: string;
  readonly after: readonly string[];
  readonly cni: boolean;
  readonly cloudController: boolean;
}

/**
 * Early are the add-ons without which no pod starts, and all that they wait for. In each list an
 * add-on follows those in its `after`, among which the spec admits no cycle.
 */
export function orderAddons<Addon extends Ordered>(
  addons: readonly Addon[],
): { early: Addon[]; late: Addon[] } {
  const placed = new Set<Addon>();
  const place = (addon: Addon): Addon[] => {
    if (placed.has(addon)) return [];
    placed.add(addon);
    return [...addons.filter(({ name }) => addon.after.includes(name)).flatMap(place), addon];
  };
  const early = addons.filter(({ cni, cloudController }) => cni || cloudController).flatMap(place);
  return { early, late: addons.flatMap(place) };
}

/** Kinds that others need and that are ready by themselves, so that no wave waits for a later one. */
const firstWaves = [
  ["Namespace", "CustomResourceDefinition", "PriorityClass", "RuntimeClass", "StorageClass"],
  ["ServiceAccount", "Role", "ClusterRole", "LimitRange", "ResourceQuota"],
  ["Secret", "ConfigMap", "RoleBinding", "ClusterRoleBinding"],
];

/** Until their server runs, these make API requests fail. */
const lastWave = ["APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/** Lists of waves. Each wave is applied after the one before it, and deleted before it. */
export type Waves = Record<"beforeChart" | "besideChart" | "last", ApiObject[][]>;

/**
 * An Ingress may wait for a chart's Service, and a chart's pod for a manifest's claim, so neither
 * can go first. But the chart's objects may need a webhook that the manifests bring with its server.
 */
export function inWaves(objects: readonly ApiObject[], hasChart: boolean): Waves {
  const named = [...firstWaves, lastWave].flat();
  const ofKinds = (kinds: string[]): ApiObject[] =>
    objects.filter(({ kind }) => kinds.includes(kind));
  const filled = (...waves: ApiObject[][]): ApiObject[][] =>
    waves.filter((wave) => wave.length > 0);
  const [first, last] = [firstWaves.map(ofKinds), ofKinds(lastWave)];
  const others = objects.filter(({ kind }) => !named.includes(kind));

  const services = ofKinds(["Service"]).map(({ metadata }) => metadata.name);
  const isServedHere = (object: ApiObject): boolean =>
    servicesCalledBy(object).some((name) => services.some((service) => service === name));
  const hasServer = others.some(({ kind }) => /^(Deployment|DaemonSet|StatefulSet)$/.test(kind));
  const early = hasChart && hasServer ? last.filter(isServedHere) : [];
  const isBefore = ({ kind }: ApiObject): boolean => early.length > 0 && kind !== "Ingress";
  return {
    beforeChart: filled(...first, others.filter(isBefore), early),
    besideChart: filled(others.filter((object) => !isBefore(object))),
    last: filled(last.filter((object) => !early.includes(object))),
  };
}

function servicesCalledBy({ spec, webhooks }: ApiObject): unknown[] {
  const clients = Array.isArray(webhooks)
    ? webhooks.map((it) => valueAt(it, ["clientConfig"]))
    : [spec];
  return clients.map((client) => valueAt(client, ["service", "name"]));
}
