import { utimesSync } from "node:fs";
import { describe } from "vitest";
import { renderVariables } from "../../../../components/engine/unit/file-set.ts";
import { claim, type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const worker = { PORTS_FOR_ALL: "30000-32767/tcp", PORTS_FOR_NODES: "10250/tcp 4789/udp" };
const member = {
  PORTS_FOR_ALL: "6443/tcp",
  PORTS_FOR_NODES: "10250/tcp",
  PORTS_FOR_MEMBERS: "2379,2380/tcp vrrp",
  CONTROL_PLANE: "192.0.2.11 192.0.2.12",
};
const forPods = [
  "allow from 10.244.0.0/16",
  "route allow from 10.244.0.0/16",
  "route allow to 10.244.0.0/16",
];
const kubeletFrom = (source: string) => `allow from ${source} to any port 10250 proto tcp`;
const etcdFrom = (source: string) => `allow from ${source} to any port 2379,2380 proto tcp`;

function install(host: FakeHost, settings: object, node: object = {}) {
  host.copyScripts("node", "network");
  const own = { NODE_NAME: "node-1", NODE_ADDRESS: "192.0.2.11" };
  const ranges = { POD_CIDR: "10.244.0.0/16", SERVICE_CIDR: "10.96.0.0/12" };
  host.write("keelson/node.env", renderVariables({ ...own, ...ranges, ...node }));
  host.write("settings", renderVariables({ ...settings }));
  host.fake("firewall-cmd", "exit 1");
  host.fake("firewall-offline-cmd", "exit 1");
}

/** A ufw that keeps its rules in the file `rules`, and its changes in `calls`. */
function withUfw(host: FakeHost, settings: object, rules: string[] = [], node: object = {}) {
  install(host, settings, node);
  host.write("etc/ufw/ufw.conf", "ENABLED=yes\n");
  host.write("rules", rules.map((rule) => `${rule}\n`).join(""));
  host.fake(
    "ufw",
    `case $* in
      "show added") sed "s/^/ufw /; s/comment keelson/comment 'keelson'/" rules; exit ;;
      --dry-run*) exit ;;
      *delete*) rule=$(echo "$*" | sed 's/delete //'); sed -i "\\|^$rule\\( comment keelson\\)*$|d" rules ;;
      *) rule=$*; echo "\${rule#prepend }" >>rules ;;
    esac
    echo "$*" >>calls`,
  );
}

const sync = (host: FakeHost, verb: string) =>
  host.run("node/firewall-sync.sh", [verb, host.path("settings")]);
const rulesOn = (host: FakeHost) =>
  host.lines("rules").map((rule) => rule.replace(" comment keelson", ""));
const listNodes = (host: FakeHost, ...addresses: string[]) =>
  host.write("keelson/pod-network.nodes", addresses.map((each) => `name ${each}\n`).join(""));
const fine = { status: 0, output: "" };

describe.concurrent("with ufw", () => {
  test("one that is off is left alone", async ({ host, expect }) => {
    withUfw(host, worker);
    host.write("etc/ufw/ufw.conf", "ENABLED=no\n");
    for (const verb of ["repair", "report", "close"]) expect(await sync(host, verb)).toEqual(fine);
    expect(host.lines("calls")).toEqual([]);
  });

  test("a worker follows the list of nodes, and else calls nothing", async ({ host, expect }) => {
    withUfw(host, worker, [], { POD_IPV6_CIDR: "fd00::/56" });
    listNodes(host, "192.0.2.11", "192.0.2.12");
    expect(await sync(host, "open")).toEqual(fine);
    listNodes(host, "192.0.2.11", "192.0.2.21");
    await sync(host, "follow");
    expect(rulesOn(host).sort()).toEqual(
      [
        "allow 30000:32767/tcp",
        kubeletFrom("192.0.2.21"),
        "allow from 192.0.2.21 to any port 4789 proto udp",
        ...forPods.flatMap((rule) => [rule, rule.replace("10.244.0.0/16", "fd00::/56")]),
      ].sort(),
    );
    host.fake("ufw", "echo called; exit 1");
    expect(await sync(host, "follow")).toEqual(fine);
  });

  test("etcd and VRRP are for members alone", async ({ host, expect }) => {
    withUfw(host, member);
    listNodes(host, "192.0.2.21");
    await sync(host, "open");
    expect(host.lines("calls").filter((call) => /2379|vrrp/.test(call))).toEqual([
      "allow from 192.0.2.12 proto vrrp comment keelson",
      `${etcdFrom("192.0.2.12")} comment keelson`,
      "prepend deny from 10.244.0.0/16 to any port 2379,2380 proto tcp comment keelson",
    ]);
  });

  test("machines that join by token come from the node's subnet", async ({ host, expect }) => {
    withUfw(host, { ...worker, NODE_RANGES: "198.51.100.8/30", HAS_UNLISTED_NODES: "true" });
    host.fake("ip", "echo default dev eth0; echo 192.0.2.0/24 dev eth0 proto kernel");
    await sync(host, "open");
    expect(rulesOn(host).filter((rule) => rule.includes("10250"))).toEqual(
      ["192.0.2.0/24", "198.51.100.8/30"].map(kubeletFrom),
    );
  });

  test("the operator's rules stay as they are, even ours", async ({ host, expect }) => {
    const theirs = ["deny 6443/tcp", forPods[0], `${etcdFrom("192.0.2.12")} comment 'mine'`];
    withUfw(host, member, theirs);
    await sync(host, "open");
    expect(host.read("calls")).not.toMatch(/6443|^allow from 10|^allow.*2379/m);
    expect(await sync(host, "report")).toEqual(fine);
    // A firewall that is off still holds the rules.
    host.write("etc/ufw/ufw.conf", "ENABLED=no\n");
    await sync(host, "close");
    host.write("etc/ufw/ufw.conf", "ENABLED=yes\n");
    await sync(host, "follow");
    expect(host.lines("rules")).toEqual(theirs);
  });

  test("a lost rule is drift, which a repair mends", async ({ host, expect }) => {
    withUfw(host, worker);
    await sync(host, "open");
    const all = host.lines("rules").sort();
    host.write("rules", `${all.slice(1).join("\n")}\n`);
    expect((await sync(host, "report")).output).toMatch(/^fact\tdrift\truntime\tthe firewall/);
    await sync(host, "repair");
    expect(host.lines("rules").sort()).toEqual(all);
  });

  test("a refusal is passed on", async ({ host, expect }) => {
    withUfw(host, worker);
    host.fake("ufw", '[ "$1" = show ] || { echo "ERROR: IPv6 support not enabled"; exit 1; }');
    const { status, output } = await sync(host, "open");
    expect([status, output]).toEqual([1, expect.stringMatching(/ufw on node-1 refused.*IPv6/)]);
  });

  test("a member is admitted from before it joins until it has left", async ({ host, expect }) => {
    withUfw(host, member);
    host.settle("etcd", {});
    host.write("keelson/bin/etcd/ctl.sh", '[[ $1 == members ]] && cat "$ROOT/members"');
    const isLetInLater = async () => {
      utimesSync(host.path("keelson/firewall/members/192.0.2.13"), 0, 0);
      await sync(host, "follow");
      return rulesOn(host).includes(etcdFrom("192.0.2.13"));
    };
    // A newcomer gets its admissions before it has settings.
    expect(await host.run("node/firewall-admit.sh", [claim, "192.0.2.13"])).toEqual(fine);
    host.write("members", "https://192.0.2.12:2380");
    await sync(host, "open");
    expect(rulesOn(host)).toContain(etcdFrom("192.0.2.13"));
    host.write("members", "https://192.0.2.13:2380");
    expect(await isLetInLater()).toBe(true);
    host.remove("members");
    expect(await isLetInLater()).toBe(true);
    host.write("members", "https://192.0.2.130:2380");
    expect(await isLetInLater()).toBe(false);
  });
});

/** A firewalld that lists the file `zones`, and keeps its changes in `calls`. */
function withFirewalld(host: FakeHost, zones: string, node: object = {}) {
  install(host, { ...worker, PORTS_FOR_NODES: "10250/tcp" }, node);
  listNodes(host, "192.0.2.12");
  host.write("zones", zones);
  host.fake("systemctl", "");
  host.fake("ip", 'case $* in *192.0.2.*) echo "2: eth1 inet 192.0.2.11/24" ;; esac');
  host.fake(
    "firewall-cmd",
    `case $* in
      *--list-all-zones) cat zones ;;
      "--get-zone-of-interface eth1") echo work ;;
      *) echo "$*" >>calls ;;
    esac`,
  );
}
const richRule = 'rule family="ipv4" source address="192.0.2.12" port port="10250" protocol="tcp"';
const inBothStores = (...calls: string[]) =>
  ["--permanent ", ""].flatMap((store) => calls.map((call) => store + call));

describe.concurrent("with firewalld", () => {
  test("both stores get and lose only what was missing", async ({ host, expect }) => {
    const work = "work (active)\n  ports: 80/tcp 30000-32767/tcp\n  rich rules: \n";
    withFirewalld(host, work);
    expect(await sync(host, "open")).toEqual(fine);
    host.write("zones", `${work}\t${richRule} accept\ntrusted\n  sources: 10.244.0.0/16\n`);
    expect(await sync(host, "report")).toEqual(fine);
    await sync(host, "close");
    expect(host.lines("calls")).toEqual(
      ["add", "remove"].flatMap((verb) =>
        inBothStores(
          `--zone trusted --${verb}-source=10.244.0.0/16`,
          `--zone work --${verb}-rich-rule=${richRule} accept`,
        ),
      ),
    );
  });

  test("the zone of the nodes' range forwards to pods", async ({ host, expect }) => {
    const zones = "drop\n  sources: 198.51.100.0/24\ninternal\n  sources: 192.0.2.0/24\n";
    withFirewalld(host, zones, { ROUTING: "direct" });
    await sync(host, "open");
    expect(host.lines("calls").filter((call) => /drop|internal/.test(call))).toEqual(
      inBothStores(
        "--zone internal --add-forward",
        "--zone internal --add-interface=keelson.pods",
        "--zone internal --add-port=30000-32767/tcp",
        `--zone internal --add-rich-rule=${richRule} accept`,
      ),
    );
  });
});
