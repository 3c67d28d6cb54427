import { describe, expect, test } from "vitest";
import { departingMembers, votersOf } from "../../../components/cluster/etcd-members.ts";
import { checkMembership } from "../../../components/node-services/etcd/check.ts";
import {
  ailing,
  seeingDead,
  surveyOf,
  wiped,
  reportingSettingsOnly,
} from "../../fixtures/facts.ts";
import { editNode, losing, nodeMap, specOf, without } from "../../fixtures/specs.ts";

/** An edit to `nodes` on a cluster of `size` members, after its hosts' `changes`. */
function judge(size: number, nodes: object, ...changes) {
  const spec = specOf({ nodes });
  const facts = surveyOf(specOf({ nodes: nodeMap(size, 1) }), spec, ...changes);
  return {
    departing: departingMembers(spec, facts).map(({ name }) => name),
    refusals: [...checkMembership(spec, facts)].map(({ path, message }) => `${path}: ${message}`),
  };
}
const dead = (...names: string[]) => ({ "*": seeingDead(...names) });
const replaced = losing(nodeMap(4, 1), "cp-1");

test.each([
  ["five become three", 5, nodeMap(3, 1), {}, ["cp-4", "cp-5"]],
  ["three become one", 3, nodeMap(1, 1), {}, ["cp-2", "cp-3"]],
  ["a living one is replaced", 3, without(nodeMap(4, 1), "cp-1"), {}, ["cp-1"]],
  ["a lost one is replaced", 3, replaced, dead("cp-1"), ["cp-1"]],
  [
    "two of five are lost",
    5,
    losing(nodeMap(5, 1), "cp-1", "cp-2"),
    dead("cp-1", "cp-2"),
    ["cp-1", "cp-2"],
  ],
])("members leave when %s", (_, size, nodes, changes, departing) => {
  expect(judge(size, nodes, changes)).toEqual({ departing, refusals: [] });
});

test("a member that answers is not lost", () => {
  expect(judge(3, replaced).refusals).toEqual([
    "nodes.cp-1.lost: cp-1 is marked lost, but its etcd member answers. Remove its entry, so that it leaves in order, or power its host off for good.",
  ]);
});

test("a new node may take a lost one's address, and is not taken for it once it has joined", () => {
  const { nodes } = editNode("cp-4", { address: "192.0.2.11" }, replaced);
  expect(judge(3, nodes, dead("cp-1"))).toEqual({ departing: [], refusals: [] });
  const spec = specOf({ nodes });
  expect([...checkMembership(spec, surveyOf(spec, spec))]).toEqual([]);
});

test("one member must stay", () => {
  const { nodes } = editNode("cp-1", { address: "192.0.2.99" }, nodeMap(1, 1));
  expect(judge(3, nodes).refusals).toEqual([
    "nodes: every member of etcd would leave, and new ones can join only through one that stays. Keep one of cp-1, cp-2, cp-3 in this pulumi up.",
  ]);
});

describe("without quorum", () => {
  const silent = { "*": ailing("etcd") };

  test.each([
    ["cp-1, cp-2", losing(nodeMap(5, 1), "cp-1", "cp-2"), {}],
    ["cp-2, cp-1", replaced, { "cp-2": wiped }],
  ])("the data on %s cannot be given up", (names, nodes, changes) => {
    expect(judge(3, nodes, silent, dead("cp-1", "cp-2", "cp-3"), changes).refusals).toEqual([
      `nodes: etcd has lost its quorum with the data on ${names}, and Keelson never founds a cluster twice. Bring those disks back, set restore to a snapshot (docs/restore.md), or destroy the stack.`,
    ]);
  });

  test("a minority can, since the others may start again", () => {
    expect(judge(3, replaced, silent, dead("cp-1", "cp-2", "cp-3")).refusals).toEqual([]);
  });
});

describe("when no member's health is reported", () => {
  const unreported = { "*": reportingSettingsOnly };

  test("a member cannot be removed yet", () => {
    expect(judge(3, without(nodeMap(4, 1), "cp-1"), unreported).refusals).toEqual([
      "nodes.cp-1: 192.0.2.11 is a member of etcd, and the other members do not report its health. Put its entry back, run pulumi up, and remove it then. If its host is dead, mark it lost: true.",
    ]);
  });

  test("a lost one can be replaced", () => {
    expect(judge(3, replaced, unreported)).toEqual({ departing: ["cp-1"], refusals: [] });
  });
});

describe("the voters", () => {
  const spec = specOf();

  test("are each as healthy as the best report says", () => {
    const changes = {
      "cp-1": reportingSettingsOnly,
      "cp-2": seeingDead("cp-1", "cp-3"),
      "cp-3": seeingDead("cp-1"),
    };
    const voters = votersOf(surveyOf(spec, spec, changes));
    expect(voters.map(({ health }) => health)).toEqual(["down", "ready", "ready"]);
  });

  test("do not include those that only an ill member remembers", () => {
    const stale = surveyOf(specOf({ nodes: nodeMap(5, 1) }), spec, { "*": ailing("etcd") });
    expect(votersOf(stale)).toHaveLength(5);
    expect(votersOf(surveyOf(spec, spec).set("cp-1", stale.get("cp-1")))).toHaveLength(3);
  });
});
