import type { UnitDefinition } from "../../engine/unit/file-set.ts";
import { commandLine, type Flags, hostVolume, staticPodUnit } from "../../cluster/static-pod.ts";
import {
  controlPlaneNodes,
  imagesOf,
  itemsOf,
  type NodeSpec,
  ports,
  serviceRanges,
  type Spec,
  type StaticPodSpec,
  valuesOf,
} from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { combine } from "./fragment.ts";
import { auditFolder, renderAudit } from "./render-audit.ts";
import { renderAuthentication } from "./render-authentication.ts";
import { renderAuthorization, withoutAuthorizationFlags } from "./render-authorization.ts";
import { identityServers } from "./render-identity-servers.ts";
import { renderPodSecurity } from "./render-pod-security.ts";
import { proxyEnvironment } from "./render-proxy.ts";
import { sharedFlags } from "./shared-flags.ts";

const { pki, apiServerConfig } = paths;
const urlOf = ({ address }: NodeSpec): string => `https://${address}:${ports.api}`;

export function renderApiServer(
  spec: Spec,
  node: NodeSpec,
  etcdEndpoints: readonly string[],
): UnitDefinition {
  const others = controlPlaneNodes(spec).filter(({ name }) => name !== node.name);
  const access = combine(
    renderAuthentication(spec),
    renderAuthorization(spec),
    renderAudit(spec),
    renderPodSecurity(spec),
  );
  const flags = {
    ...sharedFlags(spec),
    ...flagsOf(spec, node),
    ...storageFlags(etcdEndpoints),
    ...access.flags,
  };
  return staticPodUnit(
    {
      name: "kube-apiserver",
      image: imagesOf(spec).apiServer,
      version: spec.kubernetesVersion,
      command: commandLine("kube-apiserver", flags, withKeptValues(spec)),
      environment: proxyEnvironment(spec),
      requests: spec.apiServer.requests,
      volumes: [
        hostVolume("pki", pki),
        hostVolume("config", apiServerConfig),
        hostVolume("audit", auditFolder, { readOnly: false }),
        ...spec.apiServer.extraVolumes,
      ],
      // Restarting an API server does not bring etcd back.
      livenessUrl: `${urlOf(node)}/livez?exclude=etcd`,
      readinessUrl: `${urlOf(node)}/readyz`,
      // The shutdown delay, then the longest request.
      graceSeconds: 75,
    },
    {
      driver: "control-plane/api-server.sh",
      settings: {
        OTHER_HEALTH_URLS: others.map((other) => `${urlOf(other)}/readyz`).join(" "),
        ...identityServers(spec),
      },
      files: access.files,
    },
  );
}

function flagsOf(spec: Spec, node: NodeSpec): Flags {
  return {
    "advertise-address": node.address,
    "bind-address": spec.api.listen === "all" ? "0.0.0.0" : node.address,
    "secure-port": ports.api,
    "tls-cert-file": `${pki}/apiserver.crt`,
    "tls-private-key-file": `${pki}/apiserver.key`,
    "service-cluster-ip-range": serviceRanges(spec).join(","),
    "endpoint-reconciler-type": "lease",
    "allow-privileged": true,
    // Without kube-proxy a host may have no route to Services, so call the pods behind them.
    "enable-aggregator-routing": spec.kubeProxy.enabled ? undefined : true,

    "service-account-key-file": `${pki}/sa.pub`,
    "service-account-signing-key-file": `${pki}/sa.key`,

    "kubelet-certificate-authority": `${pki}/ca.crt`,
    "kubelet-client-certificate": `${pki}/apiserver-kubelet-client.crt`,
    "kubelet-client-key": `${pki}/apiserver-kubelet-client.key`,
    "kubelet-preferred-address-types": "InternalIP",
    "proxy-client-cert-file": `${pki}/front-proxy-client.crt`,
    "proxy-client-key-file": `${pki}/front-proxy-client.key`,

    // Not ready at once, yet serving until every balancer has noticed.
    "shutdown-delay-duration": "5s",
    "shutdown-send-retry-after": true,
    "shutdown-watch-termination-grace-period": "2s",
  };
}

function defaultIssuer({ network }: Spec): string {
  return `https://kubernetes.default.svc.${network.clusterDomain}`;
}

/** The flags where the user's values add to Keelson's instead of replacing them. */
function withKeptValues(spec: Spec): StaticPodSpec {
  const { extraArgs } = spec.apiServer;
  const distinct = (...values: string[]): string[] => [...new Set(values)];
  // The flag only adds to the default plugins, so a user's list is meant to add as well.
  const plugins = distinct("NodeRestriction", ...itemsOf(extraArgs["enable-admission-plugins"]));
  // Tokens that pods hold name the default as issuer and as audience. The first issuer signs.
  const issuers = distinct(...valuesOf(extraArgs["service-account-issuer"]), defaultIssuer(spec));
  // Without this flag, the issuers are the audiences.
  const audiences = itemsOf(extraArgs["api-audiences"]);
  const kept = {
    "enable-admission-plugins": plugins.join(","),
    "service-account-issuer": issuers,
    ...(audiences.length > 0 && {
      "api-audiences": distinct(...audiences, defaultIssuer(spec)).join(","),
    }),
  };
  return { ...spec.apiServer, extraArgs: { ...withoutAuthorizationFlags(extraArgs), ...kept } };
}

function storageFlags(endpoints: readonly string[]): Flags {
  return {
    // With every member listed, one that restarts stalls no API server.
    "etcd-servers": endpoints.join(","),
    "etcd-cafile": `${paths.etcdPki}/ca.crt`,
    "etcd-certfile": `${pki}/apiserver-etcd-client.crt`,
    "etcd-keyfile": `${pki}/apiserver-etcd-client.key`,
    "encryption-provider-config": `${apiServerConfig}/encryption.yaml`,
  };
}
