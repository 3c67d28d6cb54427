// Requests to the Kubernetes API from the machine that runs Pulumi.
import { setTimeout as sleep } from "node:timers/promises";
import type { ProviderResource } from "@pulumi/pulumi";
import type { StoredResource } from "../engine/pulumi/stack-state.ts";

export interface Request {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  readonly path: string;
  readonly contentType?: string;
  readonly body?: string;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
}

/** Fails if the API was not reached. */
export type Send = (request: Request) => Promise<Answer>;

/** For a feature that calls the API without the provider. */
export interface DirectAccess {
  /** Once the provider exists, the API is up. */
  readonly provider: ProviderResource;
  /** Gives undefined in a preview that does not know the credentials. */
  readonly connect: () => Promise<Send | undefined>;
  readonly readState: () => Promise<readonly StoredResource[]>;
}

/** An entry of `kubectl api-resources`. */
export interface ApiResource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

export const discoveryPath = (apiVersion: string): string =>
  `/${apiVersion.includes("/") ? "apis" : "api"}/${encodeURI(apiVersion)}`;

/** Without a name, the path of a list. Without a namespace too, that list spans all namespaces. */
export function resourcePath(
  apiVersion: string,
  resource: ApiResource,
  { namespace, name }: { namespace?: string; name?: string } = {},
): string {
  const scope = resource.namespaced && namespace ? ["namespaces", namespace] : [];
  const segments = [...scope, resource.name, ...(name ? [name] : [])];
  return [discoveryPath(apiVersion), ...segments.map(encodeURIComponent)].join("/");
}

/** By UID, to spare a newer object of the same name. By default a Job would leave its pods behind. */
export function deletion(path: string, uid: unknown): Request {
  const body = JSON.stringify({ propagationPolicy: "Background", preconditions: { uid } });
  return { method: "DELETE", path, contentType: "application/json", body };
}

/** Returns false on timeout. `interval` is in milliseconds. */
export async function poll(
  seconds: number,
  isDone: () => Promise<boolean>,
  interval = 500,
): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await isDone())) {
    if (Date.now() > deadline) return false;
    await sleep(interval);
  }
  return true;
}
