import * as pulumi from "@pulumi/pulumi";
import { isMap, type JsonObject, mergeConfig } from "../../spec/index.ts";
import { type ApiObject, groupOf } from "../../workload/api-object.ts";
import { withoutAggregatedRules } from "./aggregated-role.ts";
import { shortName } from "./manifest.ts";

export interface AddonObjectArgs {
  readonly object: ApiObject;
  readonly isSecret: boolean;
  readonly wait: boolean;
}

/**
 * One object of any kind. The provider's ConfigGroup would not do: it needs the API even in a
 * preview, and forgets which values are secret.
 */
export class AddonObject extends pulumi.CustomResource {
  constructor(cluster: string, args: AddonObjectArgs, opts: pulumi.CustomResourceOptions) {
    const { object } = args;
    const version = object.apiVersion.replace(/.*\//, "");
    const type = `kubernetes:${groupOf(object) || "core"}/${version}:${object.kind}`;
    // A controller may quote the object in its status.
    const hidden = args.isSecret ? { additionalSecretOutputs: ["status"] } : {};
    super(type, `${cluster}:${shortName(object)}`, inputsOf(args), { ...opts, ...hidden });
  }
}

function inputsOf({ object, isSecret, wait }: AddonObjectArgs): pulumi.Inputs {
  const { apiVersion, kind, metadata, ...body } = withoutAggregatedRules(object);
  const isHidden = (field: string): boolean =>
    isSecret || (kind === "Secret" && ["data", "stringData"].includes(field));
  const fields = Object.entries<unknown>(body)
    // Generated CRDs carry an empty status, which is the server's to write.
    .filter(([field]) => field !== "status")
    .map(([field, value]) => [field, isHidden(field) ? pulumi.secret(value) : value] as const);
  const { annotations: written, ...identity } = metadata;
  const annotations = mergeConfig(isMap(written) ? written : {}, annotationsFor(kind, wait));
  return {
    apiVersion,
    kind,
    metadata: Object.keys(annotations).length > 0 ? { ...identity, annotations } : identity,
    ...Object.fromEntries(fields),
  };
}

function annotationsFor(kind: string, wait: boolean): JsonObject {
  // In an exported Secret, this annotation repeats the data.
  const dropped = { "kubectl.kubernetes.io/last-applied-configuration": null };
  if (kind === "CustomResourceDefinition") {
    return { ...dropped, "pulumi.com/waitFor": "condition=Established" };
  }
  return wait ? dropped : { ...dropped, "pulumi.com/skipAwait": "true" };
}
