import { describe, expect, test } from "vitest";
import { findWarnings } from "../../fixtures/engine.ts";
import { blankHost, identity, seeingDead, surveyOf } from "../../fixtures/facts.ts";
import { ownCni } from "../../fixtures/networks.ts";
import { losing, nodeMap, nodeOf, specOf, without } from "../../fixtures/specs.ts";

function warnings(stack, facts, names = ["cp-1"]) {
  const spec = specOf(stack);
  const hosts = new Map(names.map((name) => [name, blankHost(nodeOf(spec, name), facts)]));
  return findWarnings(spec, hosts).map(({ path, message }) => `${path}: ${message}`);
}
const claim = `${identity}/cp-1`;

test.each([
  ["connection-limit", "ufw limits connections"],
  ["unknown-firewall", "a firewall drops packets by default"],
])("warns of a %s until the host is installed", (feature, message) => {
  const has = new Set([feature]);
  expect(warnings({}, { has })).toEqual([expect.stringContaining(`nodes.cp-1: ${message}`)]);
  expect(warnings({}, { has, claim })).toEqual([]);
});

test("kube-proxy's rules get a warning only once it is off", () => {
  const facts = { has: new Set(["proxy-rules"]), claim };
  expect(warnings({}, facts)).toEqual([]);
  expect(warnings({ ...ownCni, kubeProxy: { enabled: false } }, facts)).toEqual([
    expect.stringContaining("drain and reboot"),
  ]);
});

test("names the nodes that hold the floating address together", () => {
  const stack = { api: { floatingAddress: "192.0.2.100" } };
  const holding = { addresses: ["192.0.2.100"] };
  expect(warnings(stack, holding)).toEqual([]);
  expect(warnings(stack, holding, ["cp-1", "cp-3"])).toEqual([
    expect.stringContaining("api.floatingAddress: is held by cp-1, cp-3 at once"),
  ]);
});

describe("etcd", () => {
  function afterEdit(nodes: object, ...dead: string[]) {
    const spec = specOf({ nodes });
    const facts = surveyOf(specOf(), spec, { "*": seeingDead(...dead) });
    return findWarnings(spec, facts).map(({ path, message }) => `${path}: ${message}`);
  }
  const replaced = without(nodeMap(4, 1), "cp-1");

  test("warns of a member that leaves and does not answer, unless it is marked lost", () => {
    expect(afterEdit(replaced, "cp-1")).toEqual([
      "nodes: cp-1 leaves, and its etcd member does not answer. If its host is dead, put its entry back with lost: true, or its teardown will fail.",
    ]);
    expect(afterEdit(losing(nodeMap(4, 1), "cp-1"), "cp-1")).toEqual([]);
  });

  test("needs no warning for a healthy member that leaves, or an ill one that stays", () => {
    expect(afterEdit(replaced, "cp-2")).toEqual([]);
  });

  test("warns while a loss leaves two members", () => {
    expect(afterEdit(losing(nodeMap(3, 1), "cp-1"), "cp-1")).toEqual([
      "nodes: with two control-plane nodes, etcd can spare neither, and changes that stop one will fail. Add a third.",
    ]);
  });
});
