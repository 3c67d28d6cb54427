import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { filesIn } from "../../../cli/summary/host-commands.ts";
import { toMarkdown } from "../../../cli/summary/markdown.ts";
import {
  isRevoked,
  revokedByHosts,
  withList,
} from "../../../components/operations/revocation/host-lists.ts";
import {
  afterRecovery,
  emptyLedger,
  nextLedger,
  withCertificate,
} from "../../../components/operations/revocation/ledger.ts";
import { renderRevocations } from "../../../components/operations/revocation/render.ts";
import { stillNeeded } from "../../../components/operations/revocation/steps.ts";
import { revocationWarnings } from "../../../components/operations/revocation/warnings.ts";
import { newAuthority } from "../../fixtures/authorities.ts";
import { surveyOf } from "../../fixtures/facts.ts";
import { stepOf, summaryOf } from "../../fixtures/previews.ts";
import { losing, nodeMap, specOf } from "../../fixtures/specs.ts";

const day = (number) => new Date(Date.UTC(2030, 0, number));
const client = (commonName, more = {}) => ({
  authority: "cluster",
  commonName,
  hours: 24,
  ...more,
});
const kubelet = (node) => ({ [`${node}/kubelet`]: client(`system:node:${node}`) });
const certificate = (name) => ({
  pem: newAuthority(name).certificate,
  end: day(900).toISOString(),
});
const serialOf = ({ pem }) => new X509Certificate(pem).serialNumber;

const after = (ledger, holders, now = day(1), lostNodes = []) =>
  nextLedger(ledger, { holders, lostNodes, now });
const holding = (holders) => after(emptyLedger, holders);
const reasons = ({ revoked }) => revoked.map(({ entry, reason }) => `${entry} ${reason}`);
const listOf = (ledger, spec = specOf()) =>
  JSON.parse([...filesIn(renderRevocations(spec, ledger)).values()][0].content);

test("what leaves, is lost or gets another identity is revoked, and a new lifetime is not", () => {
  const before = holding({
    ...{ "user:ann": client("ann", { group: "admins" }), "user:bo": client("bo") },
    ...{ "user:cy": client("cy"), "certificate:job": client("job") },
    ...{ ...kubelet("a"), ...kubelet("b") },
  });
  const holders = {
    "user:ann": client("ann", { group: "readers" }),
    "user:bo": client("bo", { hours: 1 }),
    "certificate:job": client("job", { authority: "etcd" }),
  };
  expect(reasons(after(before, holders, day(2), ["b"]))).toEqual([
    "user:ann changed",
    "user:cy removed",
    "certificate:job changed",
    "a/kubelet removed",
    "b/kubelet lost",
  ]);
});

test("a revocation outlasts the longest certificate that its entry ever had", () => {
  const long = holding({ "user:ann": client("ann", { hours: 24 * 900 }) });
  const short = after(long, { "user:ann": client("ann") });
  expect(after(short, {}).revoked[0].until).toBe(day(901).toISOString());
});

test("what has expired leaves with the next revocation, and not in an unchanged stack", () => {
  const bo = { "user:bo": client("bo") };
  const ledger = after(holding({ "user:ann": client("ann"), ...bo }), bo);
  expect(after(ledger, bo, day(999))).toEqual(ledger);
  expect(reasons(after(ledger, {}, day(999)))).toEqual(["user:bo removed"]);
  expect(reasons(after(ledger, {}, day(9)))).toEqual(["user:ann removed", "user:bo removed"]);
});

test("users and entries restart the server that they could watch, and nodes that are torn down restart nothing", () => {
  const etcd = { authority: "etcd" };
  const restartsFor = (holders) => Object.keys(after(holding(holders), {}).restarts);
  expect(restartsFor({ ...kubelet("a"), "a/etcd": client("a", etcd) })).toEqual([]);
  expect(restartsFor({ "user:ann": client("ann") })).toEqual(["cluster"]);
  expect(restartsFor({ "certificate:backup": client("backup", etcd) })).toEqual(["etcd"]);
});

test("a lost node restarts the API servers, and not etcd, which may have no member to spare", () => {
  const node = { ...kubelet("a"), "a/etcd": client("a", { authority: "etcd" }) };
  const lost = after(holding(node), {}, day(2), ["a"]);
  expect(lost.restarts).toEqual({ cluster: day(2).toISOString() });
  expect(after(lost, {}, day(3), ["a"])).toEqual(lost);
});

test("a holder keeps its earlier certificates until they have expired and another comes", () => {
  const [old, current, next] = [1, 5, 9].map((n) => ({ pem: `${n}`, end: day(n).toISOString() }));
  expect(withCertificate([old, current], current, day(2))).toEqual([old, current]);
  expect(withCertificate([old, current], next, day(2))).toEqual([current, next]);
});

test("etcd refuses every certificate of an entry, but a leaving member keeps its peers", () => {
  const [first, renewed, leaving, lost] = ["a", "b", "c", "d"].map(certificate);
  const etcd = (name, ...certificates) => client(name, { authority: "etcd", certificates });
  const before = holding({
    "certificate:backup": etcd("backup", first, renewed),
    "cp-2/etcd": etcd("cp-2", leaving),
    "cp-3/etcd": etcd("cp-3", lost),
  });
  const ledger = after(before, {}, day(2), ["cp-3"]);
  expect(listOf(ledger)).toMatchObject({
    names: [],
    clientSerials: [first, renewed, leaving, lost].map(serialOf).sort(),
    peerSerials: [first, renewed, lost].map(serialOf).sort(),
  });

  const undone = after(ledger, { "cp-3/etcd": etcd("cp-3", lost) });
  expect(listOf(undone).peerSerials).not.toContain(serialOf(lost));
  expect(revocationWarnings(specOf(), ledger.revoked).map(({ path }) => path)).toEqual([
    "nodes.cp-2",
    "nodes.cp-3",
  ]);
});

test("a new stack keeps the snapshot's users that it lists, and none of its nodes", () => {
  const kept = { admin: client("kubernetes-admin"), "user:bo": client("bo") };
  const later = { ...kept, "user:cy": client("cy"), ...kubelet("old"), ...kubelet("same") };
  const sealed = after(holding({ ...later, "user:ann": client("ann") }), later);
  const present = { holders: { ...kept, ...kubelet("same") }, lostNodes: [], now: day(5) };
  const { names, strangers } = listOf(nextLedger(afterRecovery(sealed, present), present));
  expect(names.map(({ name }) => name)).toEqual([
    "ann",
    "cy",
    "system:node:old",
    "system:node:same",
  ]);
  expect(strangers.known).toEqual(["bo", "kubernetes-admin", "system:node:same"]);
});

test("only a living node that is still in the roster is spared at first", () => {
  const built = specOf({ nodes: nodeMap(1, 2) });
  const spec = specOf({ nodes: losing(nodeMap(1, 1), "worker-1") });
  const gone = { ...kubelet("worker-1"), ...kubelet("worker-2"), ...kubelet("earlier") };
  const ledger = after(holding({ ...gone, "user:ann": client("ann") }), {}, day(2), ["worker-1"]);
  expect(stillNeeded(spec, ledger, { facts: surveyOf(built, spec) })).toEqual([
    "system:node:worker-2",
  ]);
});

test("a node that joined in a run that failed keeps its access for its drain too", () => {
  const spec = specOf({ nodes: nodeMap(1, 1) });
  const withNode = (host) => ({ ...host, kubelets: new Map([["worker-2", "1.34.3"]]) });
  const facts = surveyOf(spec, spec, { "cp-1": withNode });
  const ledger = after(holding(kubelet("worker-2")), {}, day(2));
  expect(stillNeeded(spec, ledger, { facts })).toEqual(["system:node:worker-2"]);
});

test("the summary names each revocation of this run", () => {
  const ann = { "user:ann": client("ann", { group: "admins" }) };
  const member = { ...kubelet("cp-2"), "cp-2/etcd": client("cp-2", { authority: "etcd" }) };
  const all = { ...ann, ...member, "user:bo": client("bo") };
  const before = after(holding({ ...all, "user:earlier": client("earlier") }), all);
  const input = after(before, { "user:ann": client("ann") }, day(2), ["cp-2"]);
  const step = stepOf("pulumi:index:Stash", "cluster/revocations", { input: before }, { input });
  const text = toMarkdown(summaryOf([step]), 10_000);
  expect(text).toContain("3 revocations");
  expect(text).toContain("1 user, `ann`: earlier certificates are refused");
  expect(text).toContain("1 user, `bo`: refused from now on");
  expect(text).toContain("1 node, `cp-2`: lost");
  expect(text).toContain("`cp-2` also held the CA's key");
  expect(text).not.toContain("`earlier`");
});

const merged = (ledger, list, holders, now = day(9)) =>
  after(withList(specOf(), ledger, list, { holders, lostNodes: [], now }), holders, now);
const withHeld = (ledger, entry, ...certificates) => ({
  ...ledger,
  holders: { ...ledger.holders, [entry]: { ...ledger.holders[entry], certificates } },
});

test("a state without the ledger takes over a host's whole list, once", () => {
  const ann = { "user:ann": client("ann") };
  const etcd = (name) => client(name, { authority: "etcd", certificates: [certificate(name)] });
  const all = { ...ann, ...kubelet("a"), "a/etcd": etcd("a"), "certificate:job": etcd("job") };
  const back = after(after(holding(all), {}, day(2)), ann, day(3));
  const recovery = { since: day(1).toISOString(), until: day(400).toISOString() };
  const full = { ...withHeld(back, "user:ann", certificate("ann")), recovery };
  const list = listOf(full);
  expect(merged(full, list, ann)).toEqual(full);

  const taken = merged(emptyLedger, list, ann);
  expect(listOf(taken)).toEqual({ ...list, usersRevokedAt: undefined });
  expect(merged(taken, list, ann)).toEqual(taken);
  expect(listOf(merged(emptyLedger, list, ann, day(999)))).toMatchObject({ names: [] });

  for (const removed of [after(taken, {}, day(9)), merged(emptyLedger, list, {})]) {
    const [entry] = listOf(after(removed, ann, day(10))).names;
    expect(entry).toMatchObject({ name: "ann", since: day(9) / 1000, accepted: [] });
  }
});

test("certificates of an older copy that the hosts have revoked since stay revoked", () => {
  const holders = { "user:ann": client("ann"), "cp-2/etcd": client("cp-2", { authority: "etcd" }) };
  const [first, second, member] = ["ann", "ann", "cp-2"].map(certificate);
  const copy = withHeld(withHeld(holding(holders), "user:ann", first), "cp-2/etcd", member);
  const back = after(after(copy, {}, day(2), ["cp-2"]), holders, day(3));
  const list = listOf(withHeld(back, "user:ann", second));
  const taken = merged(copy, list, holders);
  expect(listOf(taken)).toEqual({ ...list, usersRevokedAt: undefined });
  const refuses = (entry, { pem }) => isRevoked(pem, revokedByHosts(taken, holders[entry]));
  expect([first, second].map((each) => refuses("user:ann", each))).toEqual([true, false]);
  expect([member, second].map((each) => refuses("cp-2/etcd", each))).toEqual([true, false]);
  // The copy takes the lost member for one that leaves alive.
  expect(listOf(merged(copy, list, {})).peerSerials).toEqual([serialOf(member)]);
});
