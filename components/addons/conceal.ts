import * as pulumi from "@pulumi/pulumi";
import { isMap, type JsonObject } from "../spec/index.ts";

/**
 * The provider forgets that a value was secret when it renders a chart, and hides only a Secret's
 * data. This hides every other text that holds one of `secrets`: plain, quoted or in base64.
 */
export function concealing(secrets: JsonObject): pulumi.ResourceTransform {
  const traces = textsIn(secrets).flatMap(tracesOf);
  const conceal = (value: unknown): unknown => {
    if (typeof value === "string" || typeof value === "number") {
      return traces.some((trace) => String(value).includes(trace)) ? pulumi.secret(value) : value;
    }
    if (Array.isArray(value)) return value.map(conceal);
    if (!isMap(value) || isConcealed(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, conceal(item)]));
  };
  return ({ custom, props, opts }) => {
    if (!custom) return undefined;
    // The provider needs the rest in the clear, to know which object this is.
    const { apiVersion, kind, metadata, ...body } = props as Record<string, unknown>;
    const { name, namespace, ...notes } = isMap(metadata) ? metadata : {};
    const concealed = {
      ...(conceal(body) as object),
      apiVersion,
      kind,
      metadata: { ...(conceal(notes) as object), name, namespace },
    };
    return { props: concealed, opts };
  };
}

const isConcealed = (value: unknown): boolean =>
  pulumi.Output.isInstance(value) || pulumi.runtime.isRpcSecret(value);

export function textsIn(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export function tracesOf(secret: string): string[] {
  // Line by line, since a template may indent them.
  const lines = secret.split("\n").map((line) => line.trim());
  const quoted = lines.flatMap((line) => [
    JSON.stringify(line).slice(1, -1),
    line.replaceAll("'", "''"),
  ]);
  return [...new Set([...lines, ...quoted, Buffer.from(secret).toString("base64")])].filter(
    Boolean,
  );
}
