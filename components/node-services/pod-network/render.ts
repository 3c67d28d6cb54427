import type { HostFile, UnitDefinition } from "../../engine/unit/file-set.ts";
import { localApiUrl, ports, type Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";

// The first pod would turn on IPv6 forwarding before router advertisements are provided for.
const beforePods = "Before=kubelet.service\n";

const service = ({ network }: Spec): string => `[Unit]
Description=Keelson's pod network
Wants=network-online.target
After=network-online.target
${network.ipv6 ? beforePods : ""}
[Service]
Type=oneshot
ExecStart=/bin/bash ${paths.scripts}/network/sync.sh
TimeoutStartSec=60
SyslogLevel=notice
LogLevelMax=notice

[Install]
WantedBy=multi-user.target
`;

const timer = `[Unit]
Description=Repair Keelson's pod network

[Timer]
OnActiveSec=15
OnUnitInactiveSec=15
AccuracySec=1

[Install]
WantedBy=timers.target
`;

const networkManager = `[keyfile]
unmanaged-devices+=interface-name:keelson.*
`;

/** `nodeListDigest` stands for the list itself, which on every node would grow quadratically. */
export function renderPodNetwork(spec: Spec, nodeListDigest: string): UnitDefinition {
  const readable = (path: string, content: string): HostFile => ({ path, content, mode: "644" });
  const mtu = String(spec.network.mtu ?? "each node's own");
  return {
    name: "pod-network",
    driver: "network/pod-network.sh",
    settings: {
      API_URL: localApiUrl,
      VXLAN_PORT: String(ports.vxlan),
      POD_MTU: String(spec.network.mtu ?? ""),
    },
    files: [
      {
        path: `${paths.keelson}/pod-network.summary`,
        content: `nodes: ${spec.nodes.length} (${nodeListDigest})\nMTU: ${mtu}`,
        effect: "reload",
      },
      readable(`${paths.systemdUnits}/keelson-network.service`, service(spec)),
      readable(`${paths.systemdUnits}/keelson-network.timer`, timer),
      readable("/etc/NetworkManager/conf.d/keelson.conf", networkManager),
    ],
  };
}
