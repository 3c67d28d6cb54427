import type { Spec } from "../../spec/index.ts";

/**
 * API servers call etcd, kubelets and pods by address, and Services by names below `svc`. With every
 * address left out, none of that is proxied and a new node changes no manifest. The login is left out
 * too: whoever may read pods could read it.
 */
export function proxyEnvironment({ proxy, network }: Spec): Record<string, string> | undefined {
  if (!proxy?.apiServers) return undefined;
  const direct = ["0.0.0.0/0", "::/0", "localhost", "svc", network.clusterDomain, ...proxy.noProxy];
  return { HTTPS_PROXY: proxy.url, NO_PROXY: direct.join(",") };
}
