import { expect } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

type State = "new" | "old" | "crashing" | "dead";

const hashed = (hash: string) => ({ labels: { "controller-revision-hash": hash } });
const ready = (status: string) => ({ conditions: [{ type: "Ready", status }] });

function objects(states: State[], observedGeneration: number): object {
  const waiting = [{ state: { waiting: { reason: "CrashLoopBackOff" } } }];
  const pods = states.map((state, index) => ({
    kind: "Pod",
    metadata: { name: `proxy-${index}`, ...hashed(["old", "dead"].includes(state) ? "a" : "b") },
    spec: { nodeName: `node-${index}` },
    status:
      state === "crashing" ? { ...ready("False"), containerStatuses: waiting } : ready("True"),
  }));
  const items = [
    { kind: "DaemonSet", metadata: { generation: 2 }, status: { observedGeneration } },
    { kind: "ControllerRevision", revision: 2, metadata: hashed("b") },
    { kind: "ControllerRevision", revision: 1, metadata: hashed("a") },
  ];
  return { items: [...items, ...pods] };
}

/** Each poll sees the next list of states, and the last one stays. */
function awaitRollout(host: FakeHost, polls: State[][], observedGeneration = 2) {
  host.copyScripts("kube-proxy");
  host.hurry();
  const items = polls[0]?.map((state, index) => ({
    metadata: { name: `node-${index}`, labels: { "kubernetes.io/os": "linux" } },
    status: ready(state === "dead" ? "Unknown" : "True"),
  }));
  host.write("nodes", JSON.stringify({ items }));
  const answers = polls.map((states) => JSON.stringify(objects(states, observedGeneration)));
  host.write("polls", `${answers.join("\n")}\n`);
  host.fake(
    "kubectl",
    `case "$*" in
      *daemonsets*) head -n 1 polls; sed -i '1{$!d}' polls ;;
      *nodes) cat nodes ;;
      *delete*) for pod; do :; done; echo "delete $pod" >>calls ;;
    esac`,
  );
  return host.start(
    ["-s", "admin.conf"],
    host.copyOf("cluster-services/kube-proxy/await-rollout.sh"),
  ).outcome;
}

const quiet = { status: 0, output: "" };

test("a rollout is left to the DaemonSet, for as long as it moves", async ({ host }) => {
  const polls = [3, 2, 2, 1, 1, 0].map((left) =>
    [0, 1, 2].map((index): State => (index < left ? "old" : "new")),
  );
  expect(await awaitRollout(host, polls)).toEqual(quiet);
  expect(host.lines("calls")).toEqual([]);
});

test("beside a dead node, old pods are replaced one at a time", async ({ host }) => {
  const outcome = await awaitRollout(host, [
    ["dead", "old", "old"],
    ["dead", "crashing", "old"],
    ["dead", "new", "old"],
    ["dead", "new", "new"],
  ]);
  expect(outcome).toEqual(quiet);
  expect(host.lines("calls")).toEqual(["delete proxy-1", "delete proxy-2"]);
});

test("a pod that does not start stops the rollout, and is named", async ({ host }) => {
  const { status, output } = await awaitRollout(host, [["dead", "crashing", "old"]]);
  expect([status, host.lines("calls")]).toEqual([1, []]);
  expect(output).toMatch(/^kube-proxy on node-1: CrashLoopBackOff\n.*stood still/);
});

test("pods do not count before the controller has seen the edit", async ({ host }) => {
  const { status, output } = await awaitRollout(host, [["new"]], 1);
  expect(status).toBe(1);
  expect(output).toContain("the controller manager has not seen the change");
});
