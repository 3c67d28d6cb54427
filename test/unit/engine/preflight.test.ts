import { describe, expect, test } from "vitest";
import type { Facts } from "../../../components/engine/survey/facts.ts";
import { checkHostKey } from "../../../components/engine/survey/preflight.ts";
import { preflight } from "../../fixtures/engine.ts";
import { blankHost, identity, livingHost } from "../../fixtures/facts.ts";
import { hostKeyFrom } from "../../fixtures/keys.ts";
import { ownCni } from "../../fixtures/networks.ts";
import { editNode, nodeOf, specOf } from "../../fixtures/specs.ts";

function refusals(changes: Partial<Facts>, { stack = {}, name = "cp-1" } = {}) {
  const spec = specOf(stack);
  const node = nodeOf(spec, name);
  const problems = preflight({ spec, node, facts: blankHost(node, changes) }, identity);
  for (const { path } of problems) expect(path).toBe(`nodes.${name}`);
  return problems.map(({ message }) => message);
}

const spec = specOf();
const node = nodeOf(spec, "cp-1");
const living = livingHost(spec, node);
const tcp = (port: number, program = "nginx") => ({ protocol: "tcp", port, program });

test.each<[string, Partial<Facts>]>([
  ["a blank host", {}],
  ["Ubuntu", { os: { name: "Ubuntu 24.04", families: ["ubuntu", "debian"] } }],
  ["Rocky Linux", { os: { name: "Rocky Linux 9", families: ["rocky", "rhel", "centos"] } }],
  ["arm64", { architecture: "aarch64" }],
  ["a clock 3 seconds behind", { clockOffset: -3 }],
  ["a host without the ip command", { addresses: [] }],
  ["a living node, whose ports are its own", { ...living, listeners: [tcp(6443), tcp(2379)] }],
])("accepts %s", (_, facts) => {
  expect(refusals(facts)).toEqual([]);
});

test.each<[Partial<Facts>, string]>([
  [
    { os: { name: "Arch Linux", families: ["arch"] } },
    "Arch Linux is not supported. Use Debian, Ubuntu or a RHEL-family system, booted with systemd.",
  ],
  [
    { has: new Set(["cgroup-v2"]) },
    "Debian GNU/Linux 13 (trixie) is not supported. Use Debian, Ubuntu or a RHEL-family system, booted with systemd.",
  ],
  [
    { architecture: "armv7l" },
    "the armv7l architecture is not supported. Use an amd64 or arm64 host.",
  ],
  [
    { clockOffset: -600 },
    "the host's clock is 600 seconds behind this machine's, so certificates would not be valid on both. Synchronise the clocks (timedatectl set-ntp true).",
  ],
  [
    { clockOffset: 31 },
    "the host's clock is 31 seconds ahead of this machine's, so certificates would not be valid on both. Synchronise the clocks (timedatectl set-ntp true).",
  ],
  [
    { has: new Set(["systemd", "cgroup-v2", "xtables-lock-folder"]) },
    "/run/xtables.lock is a directory, so iptables cannot run. Remove it: rmdir /run/xtables.lock.",
  ],
  [
    { addresses: ["127.0.0.1", "198.51.100.7"] },
    "no device of the host has the address 192.0.2.11; it has 127.0.0.1, 198.51.100.7. Set address to the one that other nodes reach, and ssh.host to the one that you reach.",
  ],
  [
    { claim: `${identity}/cp-2` },
    "the host is already node cp-2, and a node keeps its name. Set it back. In one pulumi up, remove this node and add one with a new name on a blank host. A worker can also be removed in one pulumi up and added anew in the next.",
  ],
  [
    { foreignFiles: ["/etc/kubernetes/kubelet.conf", "/var/lib/etcd/member"] },
    "the host holds another cluster's files (/etc/kubernetes/kubelet.conf, /var/lib/etcd/member). Reset it with the tool that installed them, or reinstall it.",
  ],
  [
    { foreignServices: ["kubelet"] },
    "the host already has kubelet, and Keelson installs its own. Uninstall it first.",
  ],
  [
    { foreignServices: ["containerd"] },
    "the host already has containerd, and Keelson runs its own. Set containerd.takeOver to true, which sets it aside until the node is removed, or uninstall it.",
  ],
])("refuses %o", (facts, message) => {
  expect(refusals(facts)).toEqual([message]);
});

test("reports all that is wrong with a host together", () => {
  const facts = { architecture: "s390x", clockOffset: 99, nameservers: [], listeners: [tcp(6443)] };
  expect(refusals(facts)).toHaveLength(4);
});

describe("another cluster's host", () => {
  const message = `the host belongs to another cluster (${identity}). Select that cluster's stack or recover its state; to reuse the host, destroy that stack or reinstall the host.`;

  test.each([
    ["a stack with another identity", "other"],
    ["the preview of an empty stack, which has none yet", undefined],
  ])("is refused by %s", (_, ours) => {
    const problems = preflight({ spec, node, facts: living }, ours);
    expect(problems).toEqual([{ path: "nodes.cp-1", message }]);
  });

  test("is one problem, however many ports and services that cluster has", () => {
    const facts = {
      foreignFiles: ["/etc/kubernetes/kubelet.conf"],
      foreignServices: ["containerd", "kubelet"],
      listeners: [tcp(6443), tcp(10250)],
    };
    expect(refusals(facts)).toEqual([expect.stringContaining("another cluster's files")]);
  });
});

describe("containerd.takeOver", () => {
  const stack = { containerd: { takeOver: true } };
  const foreignServices = ["containerd"];

  test("admits a host whose containerd is idle", () => {
    expect(refusals({ foreignServices }, { stack })).toEqual([]);
  });

  test("admits neither running containers nor Docker", () => {
    const containerdUsers = ["a/1", "a/2", "b/1", "b/2", "b/3", "Docker"];
    expect(refusals({ foreignServices, containerdUsers }, { stack })).toEqual([
      expect.stringContaining("runs containers (a/1, a/2, b/1 and 2 more)"),
      expect.stringContaining("systemctl disable --now docker.socket docker.service"),
    ]);
  });
});

describe("cgroup v1", () => {
  const facts = { has: new Set(["systemd"]) };

  test("is refused from Kubernetes 1.35", () => {
    expect(refusals(facts, { stack: { kubernetesVersion: "1.34.3" } })).toEqual([]);
    expect(refusals(facts, { stack: { kubernetesVersion: "1.35.0" } })).toEqual([
      "the host uses cgroup v1, which the kubelet of Kubernetes 1.35 refuses. Boot it with systemd.unified_cgroup_hierarchy=1.",
    ]);
    expect(refusals({}, { stack: { kubernetesVersion: "1.35.0" } })).toEqual([]);
  });

  test.each([
    ["1.35.0", false, 0],
    ["1.34.3", true, 1],
  ])("on %s follows the user's failCgroupV1: %s", (kubernetesVersion, failCgroupV1, count) => {
    const stack = { kubernetesVersion, kubelet: { config: { failCgroupV1 } } };
    expect(refusals(facts, { stack })).toHaveLength(count);
  });
});

test.each([
  [["127.0.0.1"], "127.0.0.1"],
  [["192.0.2.1", "127.0.0.53"], "192.0.2.1, 127.0.0.53"],
  [["::1"], "::1"],
  [["10.96.0.10"], "10.96.0.10"],
  [[], "none"],
])("the resolvers %j need explicit upstreams", (nameservers, shown) => {
  expect(refusals({ nameservers })).toEqual([
    `the host's resolvers (${shown}) would make cluster DNS forward to itself. Set dns.upstreamNameservers.`,
  ]);
  const stack = { dns: { upstreamNameservers: ["192.0.2.1"] } };
  expect(refusals({ nameservers }, { stack })).toEqual([]);
});

describe("a port in use", () => {
  test("is named once, with its program if that is known", () => {
    const listeners = [tcp(6443), tcp(6443), { protocol: "udp", port: 4789, program: "" }];
    expect(refusals({ listeners })).toEqual([
      "port 6443/tcp is in use by nginx. Stop that program, or move it to another port.",
      "port 4789/udp is in use. Stop that program, or move it to another port.",
    ]);
  });

  test("counts only if the node's role needs it, with that protocol", () => {
    const listeners = [2379, 4789, 6443, 6444, 10250].map((port) => tcp(port));
    listeners.push({ protocol: "udp", port: 10250, program: "dnsmasq" });
    const taken = refusals({ listeners }, { name: "worker-1" }).map((line) => line.split(" ")[1]);
    expect(taken).toEqual(["6444/tcp", "10250/tcp"]);
  });
});

test.each([
  ["pinned at first contact", {}],
  ["in the stack file", { hostKey: hostKeyFrom("old") }],
])("a host key other than the one %s is refused, and shown", (source, ssh) => {
  const node = nodeOf(specOf(editNode("cp-1", { ssh })), "cp-1");
  const [trusted, seen] = [hostKeyFrom("old"), hostKeyFrom("new")];
  expect(checkHostKey(node, trusted, trusted)).toEqual([]);
  expect(checkHostKey(node, seen, trusted)).toEqual([
    {
      path: "nodes.cp-1.ssh.hostKey",
      message: `the host's SSH key is not the one ${source}; someone may be intercepting the connection. If the host was reinstalled, compare this key with /etc/ssh on its console, then set it here: "${seen}".`,
    },
  ]);
});

test("root's own kubeconfig is not overwritten on a control-plane host", () => {
  const has = new Set([...blankHost(node).has, "root-kubeconfig"]);
  expect(refusals({ has })).toEqual([
    "/root/.kube/config exists, and Keelson writes its own. Move it away first.",
  ]);
  expect(refusals({ has }, { name: "worker-1" })).toEqual([]);
});

test("refuses a leftover CNI configuration, unless the user brings the CNI", () => {
  const has = new Set([...blankHost(node).has, "cni-config"]);
  expect(refusals({ has })).toEqual([expect.stringContaining("/etc/cni/net.d holds")]);
  expect(refusals({ has }, { stack: ownCni })).toEqual([]);
});
