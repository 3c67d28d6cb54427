import { expect, test } from "vitest";
import type { Facts } from "../../../components/engine/survey/facts.ts";
import { checkFeatures, preflight } from "../../fixtures/engine.ts";
import { blankHost, identity, livingHost, unitFacts } from "../../fixtures/facts.ts";
import { dualStack, externalCloud, ipv6, ownCni } from "../../fixtures/networks.ts";
import { nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

const small = { nodes: nodeMap(1, 1) };
const direct = { network: { routing: "direct" } };
const noProxy = { ...ownCni, kubeProxy: { enabled: false } };
const bothAddresses = ["192.0.2.11", "2001:db8::11"];
const segments = ["192.0.2.0/24"];
const listeners = [
  { protocol: "udp", port: 4789, program: "" },
  { protocol: "tcp", port: 10256, program: "" },
];

function hostOf(stack: object, facts: Partial<Facts>) {
  const spec = specOf({ ...small, ...stack });
  const node = nodeOf(spec, "cp-1");
  return { spec, node, facts: blankHost(node, facts) };
}

test.each<[string, object, Partial<Facts>, string[]]>([
  ["dual stack", dualStack(), { addresses: bothAddresses }, []],
  ["a missing IPv6 address", dualStack(), {}, ["2001:db8::11; of IPv6 it has none"]],
  ["one segment", direct, { segments }, []],
  ["two segments", direct, { segments: ["192.0.2.0/28"] }, ["no segment with 192.0.2.21."]],
  [
    "routed IPv6",
    dualStack(direct.network),
    { addresses: bothAddresses, segments },
    ["no segment with 2001:db8::21."],
  ],
  ["taken ports", {}, { listeners }, ["4789/udp", "10256/tcp"]],
  ["taken ports without VXLAN", direct, { listeners, segments }, ["10256/tcp"]],
  ["taken ports without kube-proxy", noProxy, { listeners }, []],
  ["a near floating address", { api: { floatingAddress: "192.0.2.9" } }, { segments }, []],
  [
    "a far floating address",
    { api: { floatingAddress: "198.51.100.9" } },
    { segments: [...segments, "198.51.100.0/24"] },
    ["outside the host's subnet (192.0.2.0/24)"],
  ],
  ["etcd's disk", { etcd: { requireOwnDisk: true } }, {}, ["not a mount point"]],
])("preflight judges %s", (_, stack, facts, expected) => {
  const messages = preflight(hostOf(stack, facts), identity).map(({ message }) => message);
  expect(messages).toEqual(expected.map((part) => expect.stringContaining(part)));
});

function refusals(built: object, edited: object, alter = (facts: Facts) => facts) {
  const old = specOf({ ...small, ...built });
  const facts = old.nodes.map((node) => [node.name, alter(livingHost(old, node))] as const);
  const problems = checkFeatures(specOf({ ...small, ...edited }), new Map(facts));
  return problems.map(({ path, message }) => `${path}: ${message}`).join("\n");
}

test.each([
  ["network.ipv6.podCidr: cannot change from unset to fd00:244::/56", {}, dualStack()],
  ["network.ipv6.serviceCidr: cannot change from fd00:96::/108 to unset", dualStack(), {}],
  ["from 64 to 68", dualStack(), dualStack({ ipv6: { ...ipv6, nodeMaskSize: 68 } })],
  ["network.routing: cannot change from vxlan to direct", {}, direct],
  ["network.cni: cannot change from builtin to none", {}, ownCni],
  ["cloud.provider: cannot change from none to external", {}, externalCloud],
])("a living cluster says %s", (message, built, edited) => {
  expect(refusals(built, edited)).toContain(message);
});

test("a cluster without Keelson's pod network is not founded twice either", () => {
  const wipeControlPlane = (facts: Facts) =>
    facts.units.has("etcd")
      ? hostOf({}, {}).facts
      : { ...facts, units: new Map([["kubelet", unitFacts()]]) };
  expect(refusals(ownCni, ownCni, wipeControlPlane)).toContain("never founds a cluster twice");
});
