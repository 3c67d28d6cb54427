import type { UnitDefinition } from "../../engine/unit/file-set.ts";
import { controlPlaneNodes, type NodeSpec, ports, type Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";

const configFile = "/etc/keepalived/keelson.conf";
/** SELinux lets keepalived's scripts open connections only if they are in this folder. */
const probeFile = "/usr/libexec/keepalived/keelson-probe";
/** Tells the address from the host's own, which must never be removed. */
const label = "keelson:api";

const readinessUrl = (host: string): string => `https://${host}:${ports.api}/readyz`;
/** All API servers feel an etcd election at once, and one of them must still hold the address. */
const withoutEtcd = "?exclude=etcd&exclude=etcd-readiness";

export function renderFloatingAddress(spec: Spec, node: NodeSpec, address: string): UnitDefinition {
  return {
    name: "floating-address",
    driver: "floating-address/keepalived.sh",
    settings: {
      FLOATING_ADDRESS: address,
      ADDRESS_LABEL: label,
      PEERS: peersOf(spec, node).join(" "),
      CONFIG_FILE: configFile,
      PROBE_FILE: probeFile,
      OWN_URL: readinessUrl(node.address) + withoutEtcd,
      FLOATING_URL: readinessUrl(address) + withoutEtcd,
    },
    files: [
      {
        path: `${paths.systemdUnits}/keelson-floating-address.service`,
        content: renderService(address),
        mode: "644",
      },
      // The holder keeps the address through a reload, so a new peer costs no connection.
      { path: configFile, content: renderConfig(spec, node, address), effect: "reload" },
    ],
  };
}

function peersOf(spec: Spec, node: NodeSpec): string[] {
  return controlPlaneNodes(spec).flatMap(({ name, address }) =>
    name === node.name ? [] : address,
  );
}

/** Differs among any 255 addresses in a row, and so between the clusters of a /24. */
function routerIdOf(address: string): number {
  const value = address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
  return (value % 255) + 1;
}

/** A lower priority waits longer. Far apart, they keep two nodes from taking over at once. */
function priorityOf(spec: Spec, node: NodeSpec): number {
  const nodes = controlPlaneNodes(spec);
  const rank = nodes.findIndex(({ name }) => name === node.name);
  return 250 - rank * Math.floor(250 / nodes.length);
}

/** It names the address, so that a new one restarts keepalived, which releases the old. */
function renderService(address: string): string {
  return `[Unit]
Description=Keelson's floating API address ${address}
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/sbin/keepalived --dont-fork --vrrp --use-file ${configFile} --pid /run/keepalived-keelson.pid --vrrp_pid /run/keepalived-keelson-vrrp.pid
ExecReload=/bin/kill -HUP $MAINPID
# A keepalived that is killed leaves the address behind.
ExecStopPost=-ip -4 address flush label ${label}
KillMode=mixed
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
`;
}

/**
 * A dead holder is replaced after three missed adverts, in under two seconds. One whose API server
 * is stopping lets go after two probes, well within the five seconds for which it still serves.
 * As a /32, the address is never the source of the host's own traffic.
 */
function renderConfig(spec: Spec, node: NodeSpec, address: string): string {
  const peers = peersOf(spec, node).map((peer) => `    ${peer}\n`);
  const unicast = `  unicast_src_ip ${node.address}
  check_unicast_src
  unicast_peer {
${peers.join("")}  }
`;
  return `global_defs {
  vrrp_version 3
  vrrp_priority -10
  vrrp_garp_master_delay 1
  vrrp_garp_master_refresh 30
  script_user root
  enable_script_security
}

vrrp_script api_serves {
  script "${probeFile} ${readinessUrl(node.address)}${withoutEtcd}"
  interval 1
  timeout 3
  fall 2
}

vrrp_script api_reaches_etcd {
  script "${probeFile} ${readinessUrl(node.address)}"
  interval 5
  timeout 5
  fall 6
}

vrrp_instance api {
  interface found-on-the-host
  virtual_router_id ${routerIdOf(address)}
  priority ${priorityOf(spec, node)}
  state BACKUP
  nopreempt
  advert_int 0.5
${peers.length > 0 ? unicast : ""}  virtual_ipaddress {
    ${address}/32 label ${label}
  }
  track_script {
    api_serves
    api_reaches_etcd
  }
}
`;
}
