// The type of `Cluster`'s arguments, from the stack file's schema.
import type { z } from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

/** They decide which resources exist, so they cannot wait for an Output. */
const plainKeys = ["nodes.*.role", "nodes.*.lost"];

/** Types that several keys share are written once. Each gets its name where it first appears. */
const sharedTypes: Record<string, string> = {
  "ssh.bastion": "BastionSettings",
  "nodes.*.kubelet": "KubeletSettings",
  "nodes.*.kubelet.systemReserved": "ReservedResources",
  "nodes.*.kubelet.extraArgs": "ExtraArgs",
  apiServer: "StaticPodSettings",
  "apiServer.extraVolumes": "ExtraVolumes",
  "pki.ca": "OwnAuthority",
  "rotation.ca": "RotationStep",
};

/** By the type's text. */
const names = new Map<string, string>();

export function settingsType(stack: Schema): string {
  return [
    "// Generated from components/spec/schema by `npm run reference`.",
    'import type { Input } from "@pulumi/pulumi";\n',
    "/** The keys of a stack file, without the prefix `keelson:`. */",
    `export interface ClusterSettings ${objectType(stack, [])}`,
    ...[...names].map(([type, name]) => `\nexport type ${name} = ${type};`),
  ].join("\n");
}

function objectType({ properties = {}, required = [] }: Schema, path: string[]): string {
  const members = (Object.entries(properties) as [string, Schema][]).map(([key, schema]) => {
    const comment = schema.description?.replaceAll("*/", "*\\/");
    const name = JSON.stringify(key) + (required.includes(key) ? "" : "?");
    return `${comment ? `/** ${comment} */\n` : ""}${name}: ${sharedTypeOf(schema, [...path, key])};`;
  });
  return `{\n${members.join("\n")}\n}`;
}

function sharedTypeOf(schema: Schema, path: string[]): string {
  const [type, name] = [typeOf(schema, path), sharedTypes[path.join(".")]];
  if (name !== undefined) names.set(type, name);
  return names.get(type) ?? type;
}

function typeOf(schema: Schema | boolean | undefined, path: string[]): string {
  if (typeof schema !== "object") return "unknown";
  if (schema.properties) return objectType(schema, path);
  if (schema.type === "object") {
    return `Record<string, ${typeOf(schema.additionalProperties, [...path, "*"])}>`;
  }
  if (schema.type === "array") return `readonly (${typeOf(schema.items as Schema, path)})[]`;
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map((choice) => typeOf(choice, path)))].join(" | ");
  const scalar = scalarType(schema);
  if (scalar === "") return "unknown";
  return plainKeys.includes(path.join(".")) ? scalar : `Input<${scalar}>`;
}

function scalarType({ type = [], enum: values, const: only }: Schema): string {
  const literals = values ?? (only === undefined ? undefined : [only]);
  const names = [type].flat().map((name) => (name === "integer" ? "number" : name));
  return (literals?.map((value) => JSON.stringify(value)) ?? names).join(" | ");
}
