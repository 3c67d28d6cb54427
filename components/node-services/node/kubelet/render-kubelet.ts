import { downloadSettings, type UnitDefinition } from "../../../engine/unit/file-set.ts";
import {
  addressesOf,
  dnsServiceAddress,
  downloadsOf,
  type JsonObject,
  localApiUrl,
  mergeConfig,
  type NodeSpec,
  ports,
  type Spec,
  toYaml,
  valuesOf,
} from "../../../spec/index.ts";
import { paths } from "../../../spec/paths.ts";
import { taintsOf } from "../render-roster.ts";
import { runtimeSocket } from "../runtime/render-runtime.ts";
import { lockFlags, logindFiles, renderPolicy } from "./render-kubelet-policy.ts";
import { renderReservation } from "./render-reservation.ts";

const configPath = "/var/lib/kubelet/config.yaml";
const dropInFolder = `${paths.kubernetes}/kubelet.conf.d`;
const reservationPath = `${dropInFolder}/05-reserved.conf`;
const kind = { apiVersion: "kubelet.config.k8s.io/v1beta1", kind: "KubeletConfiguration" };

export function renderKubelet(spec: Spec, node: NodeSpec): UnitDefinition {
  const config = mergeConfig(renderConfig(spec, node), node.kubelet.config);
  const reservation = renderReservation(node);
  const { lockFile } = node.kubelet;
  const { kubernetesVersion } = node;
  return {
    name: "kubelet",
    driver: "node/kubelet.sh",
    settings: {
      VERSION: kubernetesVersion,
      API_URL: localApiUrl,
      HEALTH_URL: `http://127.0.0.1:${ports.kubeletHealth}/healthz`,
      ...(lockFile && { LOCK_FILE: lockFile }),
      ...downloadSettings("kubelet", downloadsOf({ ...spec, kubernetesVersion }).kubelet),
    },
    files: [
      { path: `${paths.systemdUnits}/kubelet.service`, content: renderService(spec, node) },
      { path: configPath, content: toYaml(config) },
      // Read only when the Node is created, so that no pod lands before its taints. The roster
      // makes later changes.
      {
        path: `${dropInFolder}/10-registration.conf`,
        content: toYaml({ ...kind, registerWithTaints: taintsOf(spec, node) }),
        effect: "none",
      },
      ...(Object.keys(reservation).length > 0
        ? [{ path: reservationPath, content: toYaml({ ...kind, ...reservation }) }]
        : []),
      ...logindFiles(node.kubelet),
    ],
  };
}

function renderConfig(spec: Spec, node: NodeSpec): JsonObject {
  return {
    ...kind,
    address: node.address,
    readOnlyPort: 0,
    enableProfilingHandler: false,
    tlsCertFile: `${paths.pki}/kubelet.crt`,
    tlsPrivateKeyFile: `${paths.pki}/kubelet.key`,
    authentication: {
      anonymous: { enabled: false },
      webhook: { enabled: true },
      x509: { clientCAFile: `${paths.pki}/ca.crt` },
    },
    // A run that revokes a user waits this long (revocation/enforce.sh).
    authorization: { mode: "Webhook", webhook: { cacheAuthorizedTTL: "30s" } },
    cgroupDriver: "systemd",
    containerRuntimeEndpoint: runtimeSocket,
    staticPodPath: paths.manifests,
    clusterDNS: [dnsServiceAddress(spec)],
    clusterDomain: spec.network.clusterDomain,
    resolvConf: "/run/keelson/resolv.conf",
    // Swap has too many sources to keep off across reboots. Pods get none of it.
    failSwapOn: false,
    memorySwap: { swapBehavior: "NoSwap" },
    ...renderPolicy(node.kubelet),
    ...(node.providerId && { providerID: node.providerId }),
    featureGates: spec.featureGates,
  };
}

function renderService(spec: Spec, node: NodeSpec): string {
  const flags = Object.entries({
    config: configPath,
    "config-dir": dropInFolder,
    kubeconfig: `${paths.kubernetes}/kubelet.conf`,
    "hostname-override": node.name,
    "node-ip": addressesOf(node).join(","),
    ...(spec.cloud.provider === "external" && { "cloud-provider": "external" }),
    ...lockFlags(node.kubelet),
    ...node.kubelet.extraArgs,
  }).flatMap(([name, values]) =>
    valuesOf(values).map((value) => systemdWord(`--${name}=${value}`)),
  );
  const command = ["/usr/local/bin/kubelet", "--node-labels=${HOST_LABELS}", ...flags];
  const { lockFile } = node.kubelet;
  const start = [`${paths.scripts}/node/kubelet-start.sh`, ...(lockFile ? [lockFile] : [])];
  return `[Unit]
Description=kubelet
Wants=network-online.target containerd.service
After=network-online.target containerd.service
StartLimitIntervalSec=0

[Service]
ExecStartPre=/bin/bash ${start.map(systemdWord).join(" ")}
EnvironmentFile=-/run/keelson/kubelet.env
ExecStart=${command.join(" \\\n  ")}
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
`;
}

/** systemd gives meaning to quotes, backslashes, %specifiers and $variables. */
function systemdWord(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return `"${word.replace(/["\\]/g, "\\$&").replace(/[%$]/g, "$&$&")}"`;
}
