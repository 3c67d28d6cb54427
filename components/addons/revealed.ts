import * as pulumi from "@pulumi/pulumi";
import { isMap } from "../spec/index.ts";

/** What a transform was given, as plain data, its secret parts included. */
export async function revealed(value: unknown): Promise<unknown> {
  return unwrapped(await pulumi.runtime.serializeProperty("props", value));
}

function unwrapped(marked: unknown): unknown {
  if (pulumi.runtime.isRpcSecret(marked)) return unwrapped(pulumi.runtime.unwrapRpcSecret(marked));
  if (Array.isArray(marked)) return marked.map(unwrapped);
  if (!isMap(marked)) return marked;
  return Object.fromEntries(Object.entries(marked).map(([key, item]) => [key, unwrapped(item)]));
}
