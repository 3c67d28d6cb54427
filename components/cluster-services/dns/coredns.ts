import { imagesOf, type Spec } from "../../spec/index.ts";
import { configVolumeName } from "../../workload/config-volume.ts";
import { restrictedContext } from "../../workload/deployment.ts";
import { corednsPorts, renderCorefile } from "./corefile.ts";
import { containerPorts, dnsPorts, type DnsServer, livenessProbe, metricsPort } from "./server.ts";
import { readinessProbe } from "./server.ts";

export function coredns(spec: Spec): DnsServer {
  const verbs = ["list", "watch"];
  const container = {
    name: "coredns",
    image: imagesOf(spec).coredns,
    args: ["-conf", "/etc/coredns/Corefile"],
    ports: containerPorts(...dnsPorts, metricsPort),
    // No memory limit: use grows with the number of Services, and a killed server helps nobody.
    resources: { requests: { cpu: "100m", memory: "70Mi" } },
    // The binary has this file capability and does not start without it.
    securityContext: restrictedContext("NET_BIND_SERVICE"),
    readinessProbe: readinessProbe("/ready", corednsPorts.ready),
    livenessProbe: livenessProbe("/health", corednsPorts.health),
    volumeMounts: [{ name: configVolumeName, mountPath: "/etc/coredns", readOnly: true }],
  };
  return {
    name: "coredns",
    rules: [
      { apiGroups: [""], resources: ["endpoints", "namespaces", "pods", "services"], verbs },
      { apiGroups: ["discovery.k8s.io"], resources: ["endpointslices"], verbs },
    ],
    config: { Corefile: renderCorefile(spec) },
    pod: { containers: [container] },
  };
}
