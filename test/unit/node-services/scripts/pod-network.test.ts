import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { describe, expect } from "vitest";
import { test } from "../../../fixtures/hosts/fake-host.ts";
import { scriptFolders } from "../../../fixtures/scripts.ts";

const folder = scriptFolders.get("network");
const ipv4Line = "a 192.0.2.1 10.244.0.0/24 1500";
const dualLine = `${ipv4Line} 2001:db8::1 fd00::/64`;

const nodeOf = (name, podCIDRs, { mtu = "1500", day = 1, ...rest } = {}) => ({
  metadata: { name, labels: { "keelson.io/mtu": mtu }, creationTimestamp: `2030-01-0${day}` },
  spec: { podCIDR: podCIDRs[0], podCIDRs },
  ...rest,
});

describe("the list of nodes", () => {
  const ranges = ["10.244.0.0/24", "fd00::/64"];
  const data = { a: "192.0.2.1 2001:db8::1", b: "192.0.2.2 2001:db8::2" };

  async function linesFor(host, items, POD_IPV6_CIDR = "fd00::/56") {
    host.linkScripts();
    symlinkSync(folder, host.path("keelson/bin/network"));
    host.write("addresses", JSON.stringify({ data }));
    host.write("nodes", JSON.stringify({ items }));
    host.fake("curl", 'case "$*" in */keelson-nodes) cat addresses ;; *) cat nodes ;; esac');
    const sizes = { NODE_MASK_SIZE: "24", NODE_IPV6_MASK_SIZE: "64" };
    const settings = { ...sizes, POD_CIDR: "10.244.0.0/16", POD_IPV6_CIDR, API_URL: "" };
    const outcome = await host.call("network/nodes.sh", "refresh_nodes", {
      ...settings,
      NODE_NAME: "a",
    });
    expect(outcome).toEqual({ status: 0, output: "" });
    return host.lines("keelson/pod-network.nodes");
  }

  test("has the stack file's addresses, whatever a Node says", async ({ host }) => {
    const status = { addresses: [{ type: "InternalIP", address: "192.0.2.2" }] };
    const node = nodeOf("a", ranges, { status });
    node.metadata.annotations = { "alpha.kubernetes.io/provided-node-ip": "192.0.2.2" };
    expect(await linesFor(host, [node], "")).toEqual([ipv4Line]);
  });

  const b = "b 192.0.2.2 10.244.1.0/24";
  test.for([
    [
      "both ranges",
      ["10.244.1.0/24", "fd00:0:0:ff::/64"],
      {},
      `${b} 1500 2001:db8::2 fd00:0:0:ff::/64`,
    ],
    ["a label that is no MTU", ["10.244.1.0/24"], { mtu: "1\nx" }, `${b} 65535`],
    ["no range", [], {}],
    ["an older Node's range", ["10.244.0.0/24"], { day: 2 }],
    ["an older Node's IPv6 range", ["10.244.1.0/24", "fd00::/64"], { day: 2 }],
    ["a part of another's range", ["10.244.0.0/25"], {}],
    ["a range outside the cluster's", ["192.0.2.0/24"], {}],
    ["a range with host bits", ["10.244.0.1/24"], {}],
    ["a range with a leading zero", ["10.244.00.0/24"], {}],
    [
      "an IPv6 range outside the cluster's",
      ["10.244.1.0/24", "fd00:0:0:100::/64"],
      {},
      `${b} 1500`,
    ],
    ["another spelling of an IPv6 range", ["10.244.1.0/24", "fd00:0::/64"], {}, `${b} 1500`],
  ])("with a peer that has %s", async ([, podCIDRs, more, ...lines], { host }) => {
    const items = [nodeOf("b", podCIDRs, more), nodeOf("a", ranges)];
    expect(await linesFor(host, items)).toEqual([dualLine, ...lines]);
  });

  test("has no Node that the stack file lacks", async ({ host }) => {
    const items = [nodeOf("a", ranges, { day: 2 }), nodeOf("c", ranges)];
    expect(await linesFor(host, items)).toEqual([dualLine]);
  });
});

test.each([
  [
    "vxlan",
    [
      "neighbour replace 10.244.0.0 lladdr 02:4b:c0:00:02:01 dev keelson.vxlan nud permanent",
      "route replace 10.244.0.0/24 via 10.244.0.0 dev keelson.vxlan onlink",
      "neighbour replace fe80::192.0.2.1 lladdr 02:4b:c0:00:02:01 dev keelson.vxlan nud permanent",
      "route replace fd00::/64 via fe80::192.0.2.1 dev keelson.vxlan",
    ],
  ],
  [
    "direct",
    ["route replace 10.244.0.0/24 via 192.0.2.1", "route replace fd00::/64 via 2001:db8::1"],
  ],
  ["cloud", []],
])("routes to a peer with %s routing", (ROUTING, commands) => {
  const script = "source tunnel.sh; source routes.sh; peer_lines() { cat; }; wanted_routes";
  const options = { cwd: folder, env: { PATH: process.env.PATH, ROUTING }, input: `${dualLine}\n` };
  const { stdout, status } = spawnSync("bash", ["-euc", script], options);
  expect([status, ...stdout.toString().split("\n")]).toEqual([0, ...commands, ""]);
});

test.for([
  ["a", "", /^1450\n$/],
  ["b", "fd00::/56", /^1350\n$/],
  ["c", "fd00::/56", /^c has an MTU of 1300, and pods with IPv6 need 1330/],
])(
  "pods' MTU on %s, with the IPv6 range '%s'",
  async ([NODE_NAME, POD_IPV6_CIDR, said], { host }) => {
    host.linkScripts();
    symlinkSync(folder, host.path("keelson/bin/network"));
    host.write("keelson/pod-network.nodes", "a - - 1500\nb - - 1400\nc - - 1300\n");
    const settings = { NODE_NAME, POD_IPV6_CIDR, ROUTING: "vxlan", POD_MTU: "" };
    expect((await host.call("network/overlay.sh", "pod_mtu", settings)).output).toMatch(said);
  },
);

test.for([
  ["", ["", "", " mtu lock 1350", " mtu lock 1350", " mtu lock 576", " mtu lock 1280"]],
  ["1300", ["", "", "", "", "", ""]],
])(
  "with network.mtu '%s', a small MTU limits only the routes to its node",
  async ([POD_MTU, limits], { host }) => {
    const lines = [1500, 9000, 1400, 100].map(
      (mtu, n) => `n${n} - 10.0.${n}.0/24 ${mtu} - fd0${n}::/64`,
    );
    host.write("nodes", lines.join("\n"));
    const routes = [1, 2, 3]
      .flatMap((n) => [`10.0.${n}.0/24`, `fd0${n}::/64`])
      .map((range) => `route replace ${range} via -`);
    host.write("routes", `${routes.join("\n")}\n`);
    const settings = { NODE_NAME: "n0", ROUTING: "vxlan", POD_MTU, nodes: "nodes" };
    const { output } = await host.call("network/mtu.sh", "limit_routes <routes", settings);
    expect(output.trim().split("\n")).toEqual(routes.map((route, at) => route + limits[at]));
  },
);

test.for([
  ["vxlan", "", "", ["ip daddr 10.244.0.0/16", "ip daddr 10.96.0.0/12"]],
  [
    "vxlan",
    "fd00::/56",
    "fd01::/108",
    [
      "ip daddr 10.244.0.0/16",
      "ip daddr 10.96.0.0/12",
      "ip6 daddr fd00::/56",
      "ip6 daddr fd01::/108",
    ],
  ],
  ["direct", "", "", []],
])(
  "with %s and the IPv6 range '%s', what neighbours may not reach is dropped before NAT",
  async ([ROUTING, POD_IPV6_CIDR, SERVICE_IPV6_CIDR, dropped], { host }) => {
    host.copyScripts("network");
    const ranges = {
      POD_CIDR: "10.244.0.0/16",
      SERVICE_CIDR: "10.96.0.0/12",
      POD_IPV6_CIDR,
      SERVICE_IPV6_CIDR,
    };
    host.settle("pod-network", {
      DRIVER: "network/overlay.sh",
      ROUTING,
      VXLAN_PORT: "4789",
      ...ranges,
    });
    host.write("keelson/pod-network.nodes", `${ipv4Line}\n`);
    host.fake("nft", '[ "$1" != --file ] || cat >"$ROOT/rules"');
    expect(await host.drive("pod-network", "apply_filter eth0")).toEqual({ status: 0, output: "" });
    const [, chain = ""] =
      /hook prerouting priority -150;(.*?)\n {2}\}/s.exec(host.read("rules")) ?? [];
    expect(chain.match(/ip6? daddr \S+(?= drop)/g) ?? []).toEqual(dropped);
  },
);
