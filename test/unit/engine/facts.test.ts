import { expect, test } from "vitest";
import { parseFacts } from "../../fixtures/engine.ts";
import { drifted } from "../../fixtures/facts.ts";

const now = new Date(1_900_000_000_900);
const answer = (...rows: string[][]) => rows.map((row) => `fact\t${row.join("\t")}\n`).join("");

test("reads every kind of fact", () => {
  const output = answer(
    ["os", "Ubuntu 24.04.1 LTS", "ubuntu debian"],
    ["architecture", "aarch64"],
    ["has", "systemd"],
    ["has", "firewall"],
    ["nameserver", "192.0.2.1"],
    ["address", "127.0.0.1"],
    ["address", "192.0.2.11"],
    ["listener", "tcp", "22", "sshd"],
    ["listener", "udp", "4789", ""],
    ["foreign-file", "/var/lib/rancher"],
    ["foreign-service", "containerd"],
    ["claim", "identity/cp-1"],
    ["setting", "POD_CIDR", "10.244.0.0/16"],
    ["version", "etcd", "3.6.5"],
    ["etcd-member", "cp-1", "https://192.0.2.11:2380", "ready"],
    ["etcd-member", "cp-2", "https://192.0.2.12:2380", "down"],
    ["backend", "192.0.2.11"],
    ["backend", "192.0.2.12"],
    ["reboot", "after the kernel patch"],
    ["staged", "abc"],
    ["busy", "kubelet"],
    ["rostered", "worker-1"],
    ["kubelet", "worker-1", "1.35.0-rc.1"],
    ["node", "worker-1", "192.0.2.21"],
    ["clock", "1899999997"],
  );
  expect(parseFacts(output, now)).toMatchObject({
    os: { name: "Ubuntu 24.04.1 LTS", families: ["ubuntu", "debian"] },
    architecture: "aarch64",
    has: new Set(["systemd", "firewall"]),
    nameservers: ["192.0.2.1"],
    addresses: ["127.0.0.1", "192.0.2.11"],
    listeners: [
      { protocol: "tcp", port: 22, program: "sshd" },
      { protocol: "udp", port: 4789, program: "" },
    ],
    foreignFiles: ["/var/lib/rancher"],
    foreignServices: ["containerd"],
    claim: "identity/cp-1",
    settings: new Map([["POD_CIDR", "10.244.0.0/16"]]),
    versions: new Map([["etcd", "3.6.5"]]),
    etcdMembers: [
      { name: "cp-1", address: "192.0.2.11", health: "ready" },
      { name: "cp-2", address: "192.0.2.12", health: "down" },
    ],
    backends: ["192.0.2.11", "192.0.2.12"],
    reboots: ["after the kernel patch"],
    staged: ["abc"],
    busy: ["kubelet"],
    rostered: ["worker-1"],
    kubelets: new Map([["worker-1", "1.35.0-rc.1"]]),
    nodes: new Map([["worker-1", "192.0.2.21"]]),
    clockOffset: -3,
  });
});

test("sorts out the lines of Units, which are surveyed side by side", () => {
  const output = answer(
    ["unit", "etcd", "bbb", "aaa bbb"],
    ["unit", "kubelet", "ccc", "ccc"],
    ["fingerprint", "etcd", "fff"],
    ["fingerprint", "kubelet", ""],
    ["drift", "etcd", "one", "none"],
    ["ailment", "kubelet", "is not healthy"],
    ["drift", "etcd", "two"],
  );
  expect(Object.fromEntries(parseFacts(output, now).units)).toEqual({
    etcd: {
      digest: "bbb",
      fingerprint: "fff",
      history: ["aaa", "bbb"],
      // The scripts of 027799f name no effect.
      drift: [drifted("one", "none"), drifted("two", "restart")],
      unhealthyReason: undefined,
    },
    kubelet: { digest: "ccc", history: ["ccc"], drift: [], unhealthyReason: "is not healthy" },
  });
});

test.each(["Welcome!\n\nclaim\tyour prize\n", "No line end here. ", "\x1b]0;title\x07"])(
  "skips the greeting %j",
  (greeting) => {
    const output = answer(["architecture", "x86_64"], ["clock", "1900000000"]);
    expect(parseFacts(greeting + output, now)).toEqual(parseFacts(output, now));
  },
);

test("an answer without a clock is not taken for a correct clock", () => {
  expect(parseFacts("", now)).toMatchObject({ clockOffset: NaN, claim: undefined });
});

test("the members that were last applied stand in for an etcd that is silent", () => {
  const applied = [
    ["setting", "NODE_ADDRESS", "192.0.2.11"],
    ["etcd-peers", "https://192.0.2.12:2379,https://192.0.2.13:2379"],
  ];
  const hosts = (...rows: string[][]) =>
    parseFacts(answer(...rows), now).etcdMembers.map(({ address }) => address);
  expect(hosts(...applied)).toEqual(["192.0.2.11", "192.0.2.12", "192.0.2.13"]);
  expect(hosts(...applied, ["etcd-member", "cp-1", "https://192.0.2.11:2380"])).toEqual([
    "192.0.2.11",
  ]);
});

test("a member has no health unless the host's scripts checked it, and a stand-in has no name", () => {
  const members = (...rows: string[][]) => parseFacts(answer(...rows), now).etcdMembers;
  expect(members(["etcd-member", "cp-1", "https://192.0.2.11:2380"])).toStrictEqual([
    { name: "cp-1", address: "192.0.2.11" },
  ]);
  expect(members(["setting", "NODE_ADDRESS", "192.0.2.11"], ["etcd-peers", ""])).toStrictEqual([
    { address: "192.0.2.11" },
  ]);
});

test.each(["", "1.34", "unknown"])(
  "the version %j is left out, as nothing can compare it",
  (text) => {
    const facts = parseFacts(answer(["version", "etcd", text], ["kubelet", "worker-1", text]), now);
    expect([...facts.versions, ...facts.kubelets]).toEqual([]);
  },
);
