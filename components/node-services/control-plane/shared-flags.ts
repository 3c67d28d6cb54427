import type { Flags } from "../../cluster/static-pod.ts";
import type { Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";

/** The flags that the API server, the controller manager and the scheduler all take. */
export function sharedFlags({ featureGates }: Spec): Flags {
  const gates = Object.entries(featureGates).map(([name, isOn]) => `${name}=${String(isOn)}`);
  return {
    "feature-gates": gates.length > 0 ? gates.join(",") : undefined,
    profiling: false,
    "client-ca-file": `${paths.pki}/ca.crt`,
    "requestheader-client-ca-file": `${paths.pki}/front-proxy-ca.crt`,
    "requestheader-allowed-names": "front-proxy-client",
    "requestheader-username-headers": "X-Remote-User",
    "requestheader-group-headers": "X-Remote-Group",
    "requestheader-extra-headers-prefix": "X-Remote-Extra-",
  };
}

export function hasBootstrapTokens({ bootstrapTokens }: Spec): boolean {
  return Object.keys(bootstrapTokens).length > 0;
}
