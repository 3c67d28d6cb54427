import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { surveyUntilSettled } from "../../../components/engine/survey/settled-survey.ts";
import { survey } from "../../../components/engine/survey/survey.ts";
import { blankHost } from "../../fixtures/facts.ts";
import { nodeMap, specOf } from "../../fixtures/specs.ts";

vi.mock("../../../components/engine/survey/survey.ts", () => ({ survey: vi.fn() }));
vi.mock("@pulumi/pulumi", () => ({ runtime: { isDryRun: vi.fn() }, log: { info: vi.fn() } }));

const { nodes } = specOf({ nodes: nodeMap(1, 1) });
beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: 0 }));
afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

/** Another run changes etcd on cp-1 for `minutes`. Each round of the survey takes one. */
function surveyBusyFor(minutes: number) {
  vi.mocked(survey).mockImplementation(async (node) => {
    const minute = Date.now() / 60_000;
    if (node === nodes.at(-1)) vi.advanceTimersByTime(60_000);
    const busy = node.name === "cp-1" && minute < minutes ? ["etcd"] : [];
    return { facts: blankHost(node, { busy }), hostKey: `seen in minute ${minute}` };
  });
  return surveyUntilSettled(nodes);
}

test("idle hosts are visited once", async () => {
  expect([...(await surveyBusyFor(0)).keys()]).toEqual(["cp-1", "worker-1"]);
  expect(survey).toHaveBeenCalledTimes(2);
  expect(pulumi.log.info).not.toHaveBeenCalled();
});

test("while one host is busy, all are visited again", async () => {
  const visits = await surveyBusyFor(2);
  expect([...visits.values()].map(({ hostKey }) => hostKey)).toEqual(
    Array(2).fill("seen in minute 2"),
  );
  expect(vi.mocked(pulumi.log.info).mock.calls).toEqual(
    Array(2).fill(["Waiting for another run's change to etcd on cp-1."]),
  );
});

test.each([
  ["a preview", 2, true],
  ["an update", 20, false],
])("%s gives a busy host up after %i minutes", async (_, minutes, isDryRun) => {
  vi.mocked(pulumi.runtime.isDryRun).mockReturnValue(isDryRun);
  const visits = await surveyBusyFor(Infinity);
  expect(Date.now() / 60_000).toBe(minutes + 1);
  const message =
    "another run is still changing etcd. Wait for it to end; its log is /var/lib/keelson/units/etcd/log there.";
  expect(visits.get("cp-1")).toEqual({
    problem: { path: "nodes.cp-1", message },
    lacksAccess: true,
  });
  expect(visits.get("worker-1").facts).toBeDefined();
});

test("a host that does not answer is not waited for", async () => {
  const visit = { problem: { path: "nodes", message: "it failed." }, lacksAccess: true };
  vi.mocked(survey).mockResolvedValue(visit);
  expect([...(await surveyUntilSettled(nodes)).values()]).toEqual([visit, visit]);
  expect(survey).toHaveBeenCalledTimes(2);
});
