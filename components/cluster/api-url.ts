import { ports, type Spec } from "../spec/index.ts";

export function apiUrl({ host, port }: { host: string; port: number }): string {
  return `https://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** The address in users' kubeconfigs, if the stack has one that outlives any node. */
export function lastingApiUrl({ api }: Spec): string | undefined {
  if (api.endpoint) return apiUrl(api.endpoint);
  return api.floatingAddress && apiUrl({ host: api.floatingAddress, port: ports.api });
}
