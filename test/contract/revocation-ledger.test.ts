// The ledger of revocations, through the engine's state and the tls plugin. No host is involved.
import { X509Certificate } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { afterAll, expect, test } from "vitest";
import { filesIn } from "../../cli/summary/host-commands.ts";
import { Revocation } from "../../components/operations/revocation/index.ts";
import { Pki } from "../../components/pki/index.ts";
import { blankHost } from "../fixtures/facts.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";
import { createStack, UNKNOWN } from "./stack.ts";

const stack = await createStack();
const fresh = await createStack();
const copied = await createStack();
afterAll(() => Promise.all([stack.remove(), fresh.remove(), copied.remove()]));

function program(pki, { workers = {}, hasLedger = true, facts = new Map() } = {}) {
  return (watch) => {
    const spec = specOf({ nodes: { ...nodeMap(1, 0), ...workers }, pki });
    const approval = Promise.withResolvers();
    const keys = new Pki("cluster", { spec, approval: approval.promise });
    watch({ ann: keys.clients["user:ann"]?.pem ?? pulumi.output("") });
    watch({ backup: keys.clients["certificate:backup"]?.pem ?? pulumi.output("") });
    if (!hasLedger) return approval.resolve(undefined);
    const revocation = new Revocation("cluster", { spec, pki: keys });
    approval.resolve(revocation.hasReadState);
    revocation.enforceOn({
      plan: Promise.resolve({ facts }),
      of: () => ({ declareStep: ({ stdin }) => stdin && watch({ bundle: stdin }) }),
      holdBack: () => undefined,
      units: () => Promise.resolve([]),
    });
  };
}

const listIn = ({ seen }) => JSON.parse([...filesIn(seen.bundle).values()][0].content);
const digestOf = (pem) => new X509Certificate(pem).fingerprint256.replaceAll(":", "").toLowerCase();
const changesIn = ({ steps }) => Object.keys(steps).filter((name) => steps[name][0] !== "same");
const worker = { address: "192.0.2.21" };
const ann = (group, more = {}) => ({ users: { ann: { groups: [group], ...more } } });

test("a stack without a state is not asked for one, and revokes nothing", async () => {
  expect(listIn(await fresh.preview(program(ann("a")))).names).toEqual([]);
  expect(listIn(await fresh.up(program(ann("a")))).names).toEqual([]);
  expect(changesIn(await fresh.preview(program(ann("a"))))).toEqual([]);
});

test("the first run with a ledger revokes what it removes, and nothing else", async () => {
  const backup = { authority: "etcdCa", usages: ["client"] };
  const odd = { usages: ["client"], commonName: 'a, "b" + é\\', groups: ["#x=y"] };
  const before = { ...ann("a"), certificates: { backup, odd } };
  const { seen } = await stack.up(
    program(before, { workers: { "worker-1": worker }, hasLedger: false }),
  );

  const list = listIn(await stack.up(program({ certificates: { odd } })));
  expect(list.names).toMatchObject([
    { name: "ann", accepted: [] },
    { name: "system:node:worker-1", accepted: [] },
  ]);
  expect(list.clientSerials).toEqual([new X509Certificate(seen.backup).serialNumber]);
  expect(changesIn(await stack.preview(program({ certificates: { odd } })))).toEqual([]);
});

test("a name that comes back keeps each certificate since then, until its group changes", async () => {
  const acceptedIn = (run) => listIn(run).names.find(({ name }) => name === "ann").accepted;
  expect((await stack.preview(program(ann("a")))).seen.bundle).toBe(UNKNOWN);
  const first = await stack.up(program(ann("a")));
  const renewed = await stack.up(program(ann("a", { validity: "30d" })));
  expect(acceptedIn(renewed)).toEqual(
    [first, renewed].map(({ seen }) => digestOf(seen.ann)).sort(),
  );

  const moved = await stack.up(program(ann("b")));
  expect(acceptedIn(moved)).toEqual([digestOf(moved.seen.ann)]);
  expect(changesIn(await stack.preview(program(ann("b"))))).toEqual([]);
  // A new node's certificate is in no list, so its preview shows none as changed.
  const nodes = { workers: { other: worker } };
  expect((await stack.preview(program(ann("b"), nodes))).seen.bundle).toBe(moved.seen.bundle);
  expect((await stack.secretOutputs())["cluster/revocations"]).toEqual([]);
});

test("an older copy of the state keeps the hosts' revocations, and replaces a key that is among them", async () => {
  const after = ({ seen }) => {
    const files = [...filesIn(seen.bundle)].map(([path, { content }]) => [path, content]);
    return {
      facts: new Map([["cp-1", { ...blankHost(specOf().nodes[0]), appliedFiles: new Map(files) }]]),
    };
  };
  const backup = { authority: "etcdCa", usages: ["client"] };
  let run = await copied.up(program(ann("a")));
  const importCopy = await copied.copyState();
  run = await copied.up(program({ users: { bo: {} }, certificates: { backup } }, after(run)));
  run = await copied.up(program(ann("a"), after(run)));
  await importCopy();

  await expect(copied.preview(program(ann("a"), after(run)))).rejects.toThrow(
    "pulumi up --replace '**PrivateKey::cluster/user:ann'",
  );
  const next = await copied.up(program(ann("a"), after(run)), ["**PrivateKey::cluster/user:ann"]);
  const accepted = [run, next].map(({ seen }) => digestOf(seen.ann)).sort();
  const [annBefore, bo] = listIn(run).names;
  expect(listIn(next).names).toEqual([{ ...annBefore, accepted }, bo]);
  expect(listIn(next).peerSerials).toEqual([expect.any(String)]);
  expect(listIn(next).clientSerials).toEqual(listIn(run).clientSerials);
  for (const survey of [after(next), {}]) {
    const preview = await copied.preview(program(ann("a"), survey));
    expect([changesIn(preview), preview.seen.bundle]).toEqual([[], next.seen.bundle]);
  }
});
