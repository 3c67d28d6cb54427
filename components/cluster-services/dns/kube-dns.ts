import type { types } from "@pulumi/kubernetes";
import { imagesOf, type Spec } from "../../spec/index.ts";
import { configVolumeName } from "../../workload/config-volume.ts";
import { restrictedContext } from "../../workload/deployment.ts";
import { containerPorts, dnsPorts, type DnsServer, drainSeconds, livenessProbe } from "./server.ts";
import { metricsPort, ports, readinessProbe } from "./server.ts";
import { renderSettings } from "./settings.ts";

type Container = types.input.core.v1.Container;

const recordsPort = 10053;
const syncedPort = 8081;
const configMount = { name: configVolumeName, mountPath: "/kube-dns-config", readOnly: true };

export function kubeDns(spec: Spec): DnsServer {
  const hasFederations = Object.keys(spec.dns.federations).length > 0;
  return {
    name: "kube-dns",
    rules: [
      { apiGroups: [""], resources: ["endpoints", "services"], verbs: ["list", "watch"] },
      // A federated name includes the zone and region from a Node's labels.
      ...(hasFederations ? [{ apiGroups: [""], resources: ["nodes"], verbs: ["list"] }] : []),
    ],
    config: renderSettings(spec),
    pod: {
      containers: [records(spec), dnsmasq(spec), sidecar(spec)],
      // kube-dns ignores SIGTERM, so every pod takes the whole grace period.
      terminationGracePeriodSeconds: drainSeconds + 2,
    },
  };
}

/** Serves the cluster's own names to dnsmasq. */
function records(spec: Spec): Container {
  return {
    name: "kubedns",
    image: imagesOf(spec).kubeDns,
    args: [
      `--domain=${spec.network.clusterDomain}.`,
      "--dns-bind-address=127.0.0.1",
      `--dns-port=${recordsPort}`,
      `--healthz-port=${syncedPort}`,
      `--config-dir=${configMount.mountPath}`,
    ],
    resources: { requests: { cpu: "100m", memory: "70Mi" } },
    securityContext: restrictedContext(),
    readinessProbe: readinessProbe("/readiness", syncedPort),
    livenessProbe: livenessProbe("/healthcheck/kubedns", ports.metrics),
    volumeMounts: [configMount],
  };
}

/** Takes every query, caches, and forwards to kube-dns, a stub domain's servers or upstream. */
function dnsmasq(spec: Spec): Container {
  // As on CoreDNS, a stub domain takes a whole reverse zone over. dnsmasq would share it out.
  const clusterZones = [spec.network.clusterDomain, "in-addr.arpa", "ip6.arpa"].filter(
    (zone) => !Object.hasOwn(spec.dns.stubDomains, zone),
  );
  return {
    name: "dnsmasq",
    image: imagesOf(spec).dnsmasqNanny,
    args: [
      // The nanny logs dnsmasq's own words from this level on.
      "-v=1",
      `-configDir=${configMount.mountPath}`,
      // A restart in place drops queries, on all replicas at once.
      "-restartDnsmasq=false",
      "--",
      "--keep-in-foreground",
      "--log-facility=-",
      "--pid-file=",
      "--cache-size=1000",
      "--max-cache-ttl=30",
      "--no-negcache",
      "--dns-forward-max=1000",
      "--dns-loop-detect",
      ...clusterZones.map((zone) => `--server=/${zone}/127.0.0.1#${recordsPort}`),
    ],
    ports: containerPorts(...dnsPorts),
    resources: { requests: { cpu: "100m", memory: "20Mi" } },
    // The program has no file capability, so only root can bind port 53. It then changes group.
    securityContext: {
      ...restrictedContext("NET_BIND_SERVICE", "SETGID"),
      runAsNonRoot: false,
      runAsUser: 0,
    },
    livenessProbe: livenessProbe("/healthcheck/dnsmasq", ports.metrics),
    lifecycle: { preStop: { sleep: { seconds: drainSeconds } } },
    volumeMounts: [configMount],
  };
}

/** Queries the other two containers, and reports on them over HTTP. */
function sidecar(spec: Spec): Container {
  const probe = (label: string, port: number): string =>
    `--probe=${label},127.0.0.1:${port},kubernetes.default.svc.${spec.network.clusterDomain},1,SRV`;
  return {
    name: "sidecar",
    image: imagesOf(spec).dnsSidecar,
    args: [
      `--prometheus-port=${ports.metrics}`,
      probe("kubedns", recordsPort),
      probe("dnsmasq", ports.dns),
    ],
    ports: containerPorts(metricsPort),
    resources: { requests: { cpu: "10m", memory: "20Mi" } },
    securityContext: restrictedContext(),
    // The sidecar stops first, which makes the pod unready while dnsmasq still answers.
    readinessProbe: readinessProbe("/healthcheck/dnsmasq", ports.metrics),
    livenessProbe: livenessProbe("/metrics", ports.metrics),
  };
}
