import type { Draft } from "../draft.ts";
import type { Problem } from "../problems.ts";
import { addonChecks } from "./addons.ts";
import { backupChecks } from "./backup.ts";
import { bootstrapChecks } from "./bootstrap.ts";
import { containerdConfigChecks } from "./containerd-config.ts";
import { dnsChecks } from "./dns.ts";
import { etcdChecks } from "./etcd.ts";
import { flagChecks } from "./flags/index.ts";
import { identityChecks } from "./identity.ts";
import { imageChecks } from "./images.ts";
import { kubeProxyConfigChecks } from "./kube-proxy-config.ts";
import { kubeletConfigChecks } from "./kubelet-config.ts";
import { metricsChecks } from "./metrics.ts";
import { networkChecks } from "./network.ts";
import { nodeChecks } from "./node.ts";
import { pkiChecks } from "./pki.ts";
import { proxyChecks } from "./proxy.ts";
import { restoreChecks } from "./restore.ts";
import { rotationChecks } from "./rotation.ts";
import { serverChecks } from "./servers.ts";
import { vpaChecks } from "./vpa.ts";

const checks = [
  nodeChecks,
  kubeletConfigChecks,
  kubeProxyConfigChecks,
  containerdConfigChecks,
  networkChecks,
  serverChecks,
  identityChecks,
  dnsChecks,
  pkiChecks,
  rotationChecks,
  bootstrapChecks,
  etcdChecks,
  flagChecks,
  backupChecks,
  restoreChecks,
  metricsChecks,
  imageChecks,
  proxyChecks,
  vpaChecks,
  addonChecks,
].flat();

/** Problems between values that are each fine alone. */
export function findConflicts(draft: Draft): Problem[] {
  return checks.flatMap((check) => [...check(draft)]);
}
