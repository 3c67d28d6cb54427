import * as pulumi from "@pulumi/pulumi";
import type { Applied } from "../drift/applied.ts";

/** Only keeps a place in the state. The engine takes its inputs from there, so the API gets nothing. */
export class UnchangedObject extends pulumi.CustomResource {
  constructor(name: string, { types, declared }: Applied, opts: pulumi.CustomResourceOptions) {
    const { apiVersion, kind, metadata } = declared;
    const identity = { name: metadata.name, namespace: metadata.namespace };
    const ignoreChanges = [...Object.keys(declared), "stringData", "status"];
    const inputs = { apiVersion, kind, metadata: identity };
    super(types.at(-1) ?? "", name, inputs, { ...opts, ignoreChanges });
  }
}
