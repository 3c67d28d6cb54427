import { clientUrl } from "../../cluster/etcd-members.ts";
import {
  downloadSettings,
  type HostFile,
  type UnitDefinition,
} from "../../engine/unit/file-set.ts";
import { commandLine, type Flags, hostVolume, staticPodUnit } from "../../cluster/static-pod.ts";
import {
  controlPlaneNodes,
  downloadsOf,
  imagesOf,
  type NodeSpec,
  ports,
  type Spec,
} from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { renderTimers } from "./render-timers.ts";

const dataFolder = "/var/lib/etcd";
const defaultQuota = 2 ** 31;
const healthUrl = `http://127.0.0.1:${ports.etcdHealth}`;

/** etcd-disk.sh leaves this file on etcd's own disk. The kubelet starts no pod that lacks a volume. */
const diskMark = hostVolume("own-disk", `${dataFolder}/.own-disk`, {
  mountPath: "/.own-disk",
  pathType: "File",
});

const holdService: HostFile = {
  path: `${paths.systemdUnits}/keelson-etcd-hold.service`,
  mode: "644",
  effect: "reload",
  content: `[Unit]
Description=Hold etcd's clients back while its leader changes

[Service]
ExecStart=/bin/bash ${paths.scripts}/etcd/hold.sh
Restart=always

[Install]
WantedBy=multi-user.target
`,
};

const peerUrl = ({ address }: NodeSpec): string => `https://${address}:${ports.etcdPeer}`;

/** A node as `--initial-cluster` lists it. */
export const peerEntry = (node: NodeSpec): string => `${node.name}=${peerUrl(node)}`;

export function renderMember(spec: Spec, node: NodeSpec): UnitDefinition {
  const others = controlPlaneNodes(spec).filter(({ name }) => name !== node.name);
  const { requireOwnDisk, defragmentation } = spec.etcd;
  return staticPodUnit(
    {
      name: "etcd",
      image: imagesOf(spec).etcd,
      command: commandLine("etcd", flagsOf(spec, node), spec.etcd),
      requests: spec.etcd.requests,
      volumes: [
        hostVolume("data", dataFolder, { readOnly: false }),
        hostVolume("pki", paths.etcdPki),
        ...(requireOwnDisk ? [diskMark] : []),
        ...spec.etcd.extraVolumes,
      ],
      livenessUrl: `${healthUrl}/livez`,
      // A member answers nothing while it defragments, which may take five minutes.
      livenessFailures: 36,
      readinessUrl: `${healthUrl}/readyz`,
      graceSeconds: 30,
    },
    {
      driver: "etcd/member.sh",
      settings: {
        VERSION: spec.versions.etcd,
        LIVENESS_URL: `${healthUrl}/livez`,
        OTHER_ENDPOINTS: others.map(clientUrl).join(","),
        REQUIRE_OWN_DISK: String(requireOwnDisk),
        QUOTA_BYTES: String(quotaOf(spec)),
        MINIMUM_GAIN: String(defragmentation.minimumGain),
        ...downloadSettings("etcd", downloadsOf(spec).etcd),
      },
      files: [holdService, ...renderTimers(spec)],
    },
  );
}

function quotaOf({ etcd }: Spec): number {
  const bytes = etcd.quota ?? Number(etcd.extraArgs["quota-backend-bytes"]);
  return Number.isSafeInteger(bytes) && bytes !== 0 ? bytes : defaultQuota;
}

function flagsOf({ etcd, metrics }: Spec, node: NodeSpec): Flags {
  // Over TLS, etcd would ask scrapers for a certificate, which would also open its data.
  const metricsUrl = `http://${node.address}:${ports.etcdHealth}`;
  return {
    name: node.name,
    "data-dir": dataFolder,
    // With no peers listed, a member without data fails instead of founding a second cluster, and
    // a new member changes no other's manifest.
    "initial-cluster-state": "existing",
    "listen-peer-urls": peerUrl(node),
    "initial-advertise-peer-urls": peerUrl(node),
    "listen-client-urls": `${clientUrl(node)},https://127.0.0.1:${ports.etcdClient}`,
    "advertise-client-urls": clientUrl(node),
    "listen-metrics-urls": metrics.enabled ? `${healthUrl},${metricsUrl}` : healthUrl,
    "quota-backend-bytes": etcd.quota,
    "client-cert-auth": true,
    "trusted-ca-file": `${paths.etcdPki}/ca.crt`,
    "cert-file": `${paths.etcdPki}/server.crt`,
    "key-file": `${paths.etcdPki}/server.key`,
    // The host writes both CRLs (revocation/files.sh), and etcd reads them for each connection.
    "client-crl-file": `${paths.etcdPki}/clients.crl`,
    "peer-crl-file": `${paths.etcdPki}/peers.crl`,
    "peer-client-cert-auth": true,
    "peer-trusted-ca-file": `${paths.etcdPki}/ca.crt`,
    "peer-cert-file": `${paths.etcdPki}/peer.crt`,
    "peer-key-file": `${paths.etcdPki}/peer.key`,
    "feature-gates": "InitialCorruptCheck=true",
    "watch-progress-notify-interval": "5s",
  };
}
