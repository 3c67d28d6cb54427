import { helm } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { withRunSettings } from "../../engine/pulumi/internals.ts";
import { combineOverrides } from "../../spec/index.ts";
import { leavingAggregatedRules } from "./aggregated-role.ts";
import type { AddonContent } from "./read.ts";

export type ChartContent = AddonContent & { readonly chart: NonNullable<AddonContent["chart"]> };

/** A Chart and not a Release, since only a Chart's objects are resources with diffs of their own. */
export function declareChart(
  cluster: string,
  addon: ChartContent,
  opts: pulumi.ComponentResourceOptions,
): pulumi.Resource {
  const { name, namespace, chart, secrets, wait } = addon;
  const hasSecrets = Object.keys(secrets.values).length > 0;
  const values: Record<string, unknown> = combineOverrides(chart.values, secrets.values);
  return new helm.v4.Chart(
    `${cluster}/${name}`,
    {
      ...sourceOf(addon),
      name: chart.release ?? name,
      namespace: chart.namespace ?? namespace,
      values: hasSecrets ? pulumi.secret(values) : values,
      // Without the add-on's name, so that its objects survive a new one.
      resourcePrefix: cluster,
      skipAwait: !wait,
    },
    {
      ...opts,
      transforms: [withRunSettings(leavingAggregatedRules), ...(opts.transforms ?? [])],
    },
  );
}

function sourceOf({ chart, secrets }: ChartContent): helm.v4.ChartArgs {
  const { folder, repository = "", name = "", version } = chart;
  if (folder !== undefined) return { chart: folder };
  const { username, password } = secrets;
  const login = {
    username: username && pulumi.secret(username),
    password: password && pulumi.secret(password),
  };
  return repository.startsWith("oci://")
    ? { chart: `${repository}/${name}`, version, repositoryOpts: login }
    : { chart: name, version, repositoryOpts: { repo: repository, ...login } };
}
