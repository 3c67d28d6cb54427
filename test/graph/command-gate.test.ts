import * as pulumi from "@pulumi/pulumi";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { CommandGate } from "../../components/engine/ssh/command-gate.ts";
import { declareSurveyedCommand } from "../../components/engine/unit/surveyed-command.ts";
import { declareCluster } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => void vi.useRealTimers());

const nodes = (prefix, count, { role = "worker", bastion = undefined } = {}) =>
  Array.from({ length: count }, (_, index) => ({
    name: `${prefix}-${index}`,
    role,
    ssh: { bastion: bastion && { host: bastion, port: 22 } },
  }));

async function untilIdle() {
  for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
}

/** An engine without --parallel, whose commands run until the test ends them. */
async function startRun({ preview = false, deferred = [] } = {}) {
  const running = new Map();
  const newResource = ({ name }) =>
    new Promise((resolve) => running.set(name, () => resolve({ id: name, state: {} })));
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "keelson", "test", preview);

  // The mocks call no transform.
  const monitor = pulumi.runtime.getMonitor();
  const register = monitor.registerResource.bind(monitor);
  monitor.registerResource = async (request, done) => {
    let args = { props: request.getObject().toJavaScript(), opts: {} };
    for (const callback of request.getTransformsList()) {
      args = (await monitor.transformCallbacks.get(callback.getToken())(args)) ?? args;
    }
    return register(request, done);
  };

  const plan = Promise.resolve({ facts: new Map(), deferred: new Set(deferred) });
  return {
    async declare(some) {
      for (const node of some) {
        const inputs = { connection: { host: node.name }, create: "true" };
        declareSurveyedCommand(node.name, { node, plan, reason: () => undefined }, inputs, {});
      }
      await untilIdle();
    },
    count: (prefix = "") => [...running.keys()].filter((name) => name.startsWith(prefix)).length,
    async end(count) {
      for (const [name, end] of [...running].slice(0, count)) {
        running.delete(name);
        end();
      }
      await untilIdle();
    },
  };
}

async function letLoginsEnd() {
  vi.runOnlyPendingTimers();
  await untilIdle();
}

test("every command of a cluster that has a script passes the gate", async () => {
  vi.useRealTimers();
  const enter = vi.spyOn(CommandGate.prototype, "enter");
  onTestFinished(() => enter.mockRestore());
  const { commands, errors } = await declareCluster(specOf({ nodes: nodeMap(3, 12) }));
  expect(errors).toEqual([]);
  expect(enter).toHaveBeenCalledTimes(commands.filter(({ inputs }) => inputs.create).length);
});

test("64 commands run at once, and each end starts another", async () => {
  const run = await startRun();
  await run.declare(nodes("worker", 100));
  await letLoginsEnd();
  expect(run.count()).toBe(64);
  await run.end(10);
  expect(run.count()).toBe(64);
  await run.end(64);
  expect(run.count()).toBe(26);
});

test("eight log in at each bastion at once, and hold up no other host", async () => {
  const run = await startRun();
  await run.declare(nodes("east", 70, { bastion: "east" }));
  await run.declare([...nodes("west", 10, { bastion: "west" }), ...nodes("direct", 10)]);
  expect(["east", "west", "direct"].map(run.count)).toEqual([8, 8, 10]);
});

test("long commands behind a bastion do not hold up their wave", async () => {
  const run = await startRun();
  await run.declare(nodes("worker", 70, { bastion: "east" }));
  const counts = [];
  for (let round = 0; round < 9; round++) {
    counts.push(run.count());
    await letLoginsEnd();
  }
  expect(counts).toEqual([8, 16, 24, 32, 40, 48, 56, 64, 64]);
});

test("commands that end at once, as unchanged ones do, wait for no timer", async () => {
  const run = await startRun();
  await run.declare(nodes("worker", 20, { bastion: "east" }));
  await run.end(8);
  expect(run.count()).toBe(8);
  await run.end(8);
  expect(run.count()).toBe(4);
});

test("the control plane starts although workers hold every slot", async () => {
  const run = await startRun();
  await run.declare(nodes("worker", 70));
  await run.declare(nodes("cp", 7, { role: "control-plane" }));
  expect(["worker", "cp"].map(run.count)).toEqual([64, 7]);
});

test("the control plane logs in first at a bastion, without any command ending", async () => {
  const run = await startRun();
  await run.declare(nodes("worker", 30, { bastion: "east" }));
  await run.declare(nodes("cp", 14, { role: "control-plane", bastion: "east" }));
  await letLoginsEnd();
  expect(["worker", "cp"].map(run.count)).toEqual([8, 8]);
  await letLoginsEnd();
  expect(["worker", "cp"].map(run.count)).toEqual([10, 14]);
});

const behind = nodes("worker", 70, { bastion: "east" });

test.each([
  ["a preview", { preview: true }],
  ["a command whose host is away", { deferred: behind.map(({ name }) => name) }],
])("%s dials nothing, and so does not wait", async (_, options) => {
  const run = await startRun(options);
  await run.declare(behind);
  expect(run.count()).toBe(70);
});

test("the slots that a failed run never freed do not hold up the next", async () => {
  await (await startRun()).declare(nodes("failed", 70));
  const run = await startRun();
  await run.declare(nodes("worker", 70));
  expect(run.count()).toBe(64);
});
