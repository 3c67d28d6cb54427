import * as pulumi from "@pulumi/pulumi";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { holdBastionTo } from "../../components/engine/ssh/bastion-pins.ts";
import { keyFingerprint } from "../../components/engine/ssh/known-hosts.ts";
import { Pins } from "../../components/engine/ssh/pins.ts";
import { blankHost } from "../fixtures/facts.ts";
import { hostKeyFrom } from "../fixtures/keys.ts";
import { declareCluster, finding, mocked } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

afterAll(() => void vi.resetAllMocks());

const [gate, newGate] = [hostKeyFrom("gate"), hostKeyFrom("new gate")];
const bastion = { host: "gate.example", port: 22 };
const pinning = (owner, key) => `Pinning the SSH key of ${owner}: ${keyFingerprint(key)}`;

function storeMachine(name, proxy) {
  const urn = `urn:pulumi:test::keelson::keelson:index:Cluster$keelson:index:Hosts$command:remote:Command::${name}/machine`;
  const { specialSigKey, specialSecretSig } = pulumi.runtime;
  const value = { hostKey: hostKeyFrom("cp-1"), proxy };
  const outputs = { delete: "teardown", connection: { [specialSigKey]: specialSecretSig, value } };
  mocked.readStackState.mockImplementation(async (isWanted) =>
    isWanted(urn) ? [{ urn, outputs }] : [],
  );
}

async function run(shown, own = {}, preview = false) {
  const spec = specOf({ nodes: nodeMap(1, 1), ssh: { bastion: { ...bastion, ...own } } });
  const accepted = [];
  const visit = (node) => {
    accepted.push(holdBastionTo(node.ssh.bastion, shown));
    return finding(blankHost)(node);
  };
  const { commands, notes, errors } = await declareCluster(spec, { visit, preview });
  expect(errors).toEqual([]);
  const keys = new Set(commands.map(({ inputs }) => inputs.connection.proxy.hostKey));
  const pins = notes.flatMap((note) => /Pinning .*SHA256:\S+/.exec(note) ?? []).sort();
  return { keys: [...keys], pins, accepted };
}

beforeEach(() => void mocked.readStackState.mockReset().mockResolvedValue([]));

test("a first preview prints each key once", async () => {
  const { keys, pins } = await run(gate, {}, true);
  expect(keys).toEqual([gate]);
  const hosts = ["cp-1", "worker-1"].map((name) => pinning(name, hostKeyFrom(name)));
  expect(pins).toEqual([pinning("the bastion gate.example:22", gate), ...hosts].sort());
});

test("a stack whose identity is not stored yet is not asked for its state", async () => {
  const spec = specOf({ ssh: { bastion } });
  await new Pins("cluster", spec, { id: pulumi.output(undefined) }).bastionsPinned;
  expect(mocked.readStackState).not.toHaveBeenCalled();
});

test("the survey and every command hold the bastion to its stored key", async () => {
  storeMachine("cluster/cp-1", { ...bastion, hostKey: gate });
  const pins = [pinning("worker-1", hostKeyFrom("worker-1"))];
  expect(await run(newGate)).toEqual({ keys: [gate], pins, accepted: [false, false] });
});

test.each([
  ["an earlier release's state", "cluster/cp-1", bastion, {}],
  ["another cluster's pin", "other/cp-1", { ...bastion, hostKey: gate }, {}],
  ["another bastion's pin", "cluster/cp-1", { ...bastion, port: 2222, hostKey: gate }, {}],
  ["a pin and a hostKey", "cluster/cp-1", { ...bastion, hostKey: gate }, { hostKey: newGate }],
])("with %s, the bastion is pinned anew", async (_, name, proxy, own) => {
  storeMachine(name, proxy);
  const { keys, pins } = await run(newGate, own);
  expect(keys).toEqual([newGate]);
  expect(pins).toContain(pinning("the bastion gate.example:22", newGate));
});
