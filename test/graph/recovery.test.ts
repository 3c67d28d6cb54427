import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { generateIdentity } from "age-encryption";
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openNewest, seal } from "../../components/operations/restore/sealing.ts";
import { newAuthority } from "../fixtures/authorities.ts";
import { identity, surveyOf } from "../fixtures/facts.ts";
import { keyFrom, recoveryKey } from "../fixtures/keys.ts";
import { before, declareCluster, mocked, visiting } from "../fixtures/mock-cluster.ts";
import { snapshotWith } from "../fixtures/snapshots.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

afterAll(() => void vi.resetAllMocks());

// The mocks' certificates are no PEM, so hosts get the ledger as it is.
mocked.renderRevocations.mockImplementation((_spec, ledger) => JSON.stringify(ledger));

const folder = mkdtempSync(join(tmpdir(), "keelson-recovery-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** What the host that checked the snapshot sends. */
function hostSends(files = {}) {
  mocked.download.mockImplementation(async (_node, _key, path, command) => {
    writeFileSync(path, files[command.split(" send-")[1]] ?? "");
  });
  mocked.upload.mockReset().mockResolvedValue(undefined);
  mocked.runPinned.mockReset().mockResolvedValue({});
}
hostSends();
beforeEach(() => hostSends());

const specWith = (settings = {}) =>
  specOf({ nodes: nodeMap(1, 1), backup: { recoveryKey }, ...settings });
const find = (run, id) => run.resources.find((each) => each.id === id);
const sealedIn = (run) => find(run, "sealed-keys").inputs.input;
const itemsIn = async (run) => (await openNewest([sealedIn(run)], recoveryKey)).items;
const stashesOf = (run) => run.resources.filter(({ id }) => id.startsWith("recovered/"));

const first = await declareCluster(specWith());

describe("sealing", () => {
  test("sends the sealed keys to the control plane alone, and the recovery key nowhere", async () => {
    expect(first.errors).toEqual([]);
    expect(Object.keys(await itemsIn(first)).sort()).toEqual([
      ...["cluster-ca-g1-certificate", "cluster-ca-g1-key", "encryption-g1-key", "encryption-keys"],
      ...["etcd-ca-g1-certificate", "etcd-ca-g1-key", "front-proxy-ca-g1-certificate"],
      ...["front-proxy-ca-g1-key", "identities", "revocations", "rotation"],
      ...["service-account-g1-key", "settings"],
    ]);
    expect(find(first, "cp-1/credentials").inputs.stdin).toContain(sealedIn(first));
    expect(find(first, "worker-1/credentials").inputs.stdin).not.toContain("AGE ENCRYPTED");
    expect(JSON.stringify(first.resources)).not.toContain("AGE-SECRET-KEY");
    expect(stashesOf(first)).toEqual([]);
  });

  test("is repeated only for other keys", async () => {
    const triggerWith = async (settings) =>
      find(await declareCluster(specWith(settings)), "sealed-keys").replacementTrigger;
    const { replacementTrigger, ignoreChanges } = find(first, "sealed-keys");
    expect(ignoreChanges).toEqual(["input"]);
    expect(await triggerWith({ backup: { recoveryKey, every: "1h" } })).toBe(replacementTrigger);
    for (const settings of [
      { backup: { recoveryKey: await generateIdentity() } },
      { rotation: { etcdCa: { generation: 2, stage: "trust" } } },
    ]) {
      expect(await triggerWith(settings)).not.toBe(replacementTrigger);
    }
  });
});

describe("a new stack", async () => {
  const { pem: privateKeyPem, publicPem: publicKeyPem } = keyFrom("the lost cluster");
  const [validityStartTime, validityEndTime] = ["2000-01-01T00:00:00Z", "2999-01-01T00:00:00Z"];
  const lost = {
    ...(await itemsIn(first)),
    "cluster-ca-g1-key": JSON.stringify({ privateKeyPem, publicKeyPem }),
    "cluster-ca-g1-certificate": JSON.stringify({
      ...{ certPem: "the lost CA\n", validityStartTime, validityEndTime },
    }),
  };
  const isNew = { "cluster/identity": "restored-own" };
  let files = 0;

  async function restoring(items, settings = {}, run = {}) {
    const file = join(folder, `${files++}.db`);
    writeFileSync(
      file,
      snapshotWith(...(items ? [await seal(items, recoveryKey, new Date())] : [])),
    );
    const spec = specWith({ restore: { requestedAt: "now", file }, ...settings });
    return declareCluster(spec, { ...run, kept: { ...isNew, ...run.kept } });
  }
  const signerOf = (run) =>
    run.resources.find(({ id, type }) => id === "admin" && type.endsWith("SignedCert")).inputs;
  const lostSigner = { caCertPem: "the lost CA\n", caPrivateKeyPem: privateKeyPem };

  const run = await restoring(lost);
  const state = Object.fromEntries(stashesOf(run).map(({ name, inputs }) => [name, inputs.input]));

  test("signs with the snapshot's CA, keeps its own identity, and founds no etcd", async () => {
    expect(run.errors).toEqual([]);
    expect(find(run, "identity").inputs.input).toMatch(/^restored-/);
    expect(signerOf(run)).toMatchObject(lostSigner);
    expect(find(run, "cp-1/restore-data").inputs.create).toContain("restored-own/cp-1 now");
    expect(find(run, "cp-1/etcd-seed").inputs.create).toBe("true");
    const { revocations, ...keys } = await itemsIn(run);
    expect({ ...keys, revocations: lost.revocations }).toEqual({
      ...lost,
      identities: `restored-own ${identity}`,
    });
    expect(JSON.parse(revocations).revoked).toContainEqual(
      expect.objectContaining({ commonName: "system:node:worker-1", reason: "lost" }),
    );
    expect(JSON.stringify(run.resources.map(({ plain }) => plain))).not.toContain("PRIVATE KEY");
  });

  test("accepts the snapshots of every stack that it came from", async () => {
    const next = await restoring(
      await itemsIn(run),
      {},
      { kept: { "cluster/identity": "restored-next" } },
    );
    expect(find(next, "cp-1/restore-check").inputs.create).toMatch(
      new RegExp(`check.sh restored-next/cp-1 \\S+ \\S+ restored-own ${identity}$`),
    );
  });

  /** The survey of hosts that `owner` has claimed, after the restore. */
  function claimedBy(owner) {
    const claimed = (host) => ({
      ...host,
      claim: host.claim.replace(identity, owner),
      restores: ["now"],
    });
    return visiting(surveyOf(specWith(), specWith(), { "*": claimed }));
  }
  const complete = {
    kept: { ...isNew, ...state },
    remembered: { "cluster/recovered": "complete" },
  };

  test.each([
    ["takes no host of the snapshot's cluster later", identity, complete],
    ["loses no host to that cluster's stack", "restored-own", {}],
  ])("%s", async (_, owner, stack) => {
    const slip = await declareCluster(specWith(), { ...stack, visit: claimedBy(owner) });
    expect(slip.errors).toEqual([expect.stringContaining(`belongs to another cluster (${owner})`)]);
    expect(find(slip, "cp-1/scripts")).toBeUndefined();
  });

  test("has the keys in its state before a host is claimed, and until its teardown", () => {
    expect(before(run, "worker-1/machine")).toEqual(
      expect.arrayContaining(["recovered", ...stashesOf(run).map(({ id }) => id)]),
    );
  });

  test.each([
    ["is removed", undefined],
    ["names a file that has gone", { requestedAt: "now", file: "gone.db" }],
  ])("keeps them once the entry %s", async (_, restore) => {
    const later = await declareCluster(specWith({ restore }), {
      ...complete,
      visit: claimedBy("restored-own"),
    });
    expect(later.errors).toEqual([]);
    expect(signerOf(later)).toMatchObject(lostSigner);
  });

  test("neither trusts nor keeps a CA that was retired since the snapshot", async () => {
    const later = await restoring(lost, { rotation: { ca: { generation: 2, stage: "retire" } } });
    expect(later.errors).toEqual([]);
    expect(JSON.stringify(later.resources)).not.toContain("the lost CA");
    expect(later.warnings.join()).toContain("the key that signed since is made anew");
  });

  test("gives the same key a new certificate once the snapshot's has expired", async () => {
    const expired = lost["cluster-ca-g1-certificate"].replace("2999", "2001");
    const later = await restoring({ ...lost, "cluster-ca-g1-certificate": expired });
    expect(signerOf(later)).toMatchObject({
      caCertPem: expect.stringContaining("certificate of cluster/cluster-ca-g1"),
      caPrivateKeyPem: privateKeyPem,
    });
  });

  test.each([
    ["does not open the keys", lost, { backup: { recoveryKey: await generateIdentity() } }],
    ["backup.recoveryKey: is missing", lost, { backup: {} }],
    ["the snapshot carries no keys", undefined, {}],
    ["the stack file is behind it", { ...lost, rotation: "ca:2:switch" }, {}],
    ["network.serviceCidr: cannot change", lost, { network: { serviceCidr: "10.64.0.0/16" } }],
    ["only in backup.s3", lost, { restore: { requestedAt: "now", snapshot: "a.db" } }],
    ["only onto blank hosts", lost, {}, { visit: visiting(surveyOf(specWith(), specWith())) }],
    ["it is unreachable", lost, {}, { visit: visiting(new Map()) }],
  ])("keeps nothing, and says: %s", async (text, items, settings, options) => {
    const refused = await restoring(items, settings, options);
    expect(refused.errors).toEqual([expect.stringContaining(text)]);
    expect([stashesOf(refused), refused.commands]).toEqual([[], []]);
    expect(find(refused, "recovered").inputs.input).toBe("");
  });

  async function listening(server) {
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return server.address().port;
  }

  test.each([
    ["api.endpoint", (port) => ({ api: { endpoint: `localhost:${port}` } })],
    [
      "api.tunnelPort",
      (port) => ({ api: { tunnelPort: port }, ssh: { bastion: { host: "192.0.2.1" } } }),
    ],
  ])("is refused while another cluster answers at %s", async (path, settingsFor) => {
    const { certificate: cert, privateKey: key } = newAuthority("the original");
    const refused = await restoring(
      lost,
      settingsFor(await listening(createTlsServer({ cert, key }))),
    );
    expect(refused.errors).toEqual([expect.stringMatching(`${path}: .*another cluster`)]);
    expect([stashesOf(refused), refused.commands]).toEqual([[], []]);
  });

  test.each([
    ["closes", (socket) => socket.end()],
    ["resets", (socket) => socket.resetAndDestroy()],
    ["holds", (socket) => socket.resume()],
  ])(
    "goes ahead behind a balancer that has no backend, and %s each connection",
    async (_, serve) => {
      const api = { endpoint: `localhost:${await listening(createServer(serve))}` };
      expect((await restoring(lost, { api })).errors).toEqual([]);
    },
  );
});

describe("a snapshot of the stack's own", () => {
  const spec = specWith({ restore: { requestedAt: "now", snapshot: "a.db" } });
  const holder = { "cp-1": (host) => ({ ...host, snapshots: ["a.db"] }) };
  const restoring = () => declareCluster(spec, { visit: visiting(surveyOf(spec, spec, holder)) });
  const secrets = `a ${btoa("k8s:enc:secretbox:v1:g1:")}\n`;
  const sealed = (items, key = recoveryKey) => seal(items, key, new Date());

  test("needs no recovery key of its time while the stack has its encryption key", async () => {
    hostSends({ keys: await sealed({}, await generateIdentity()) });
    expect((await restoring()).errors).toEqual([]);
    expect(mocked.upload).not.toHaveBeenCalled();
  });

  test("gets its Secrets back from this machine", async () => {
    hostSends({ keys: sealedIn(first), secrets });
    mocked.upload.mockImplementation(async (_node, _key, path) => void readFileSync(path));
    expect((await restoring()).errors).toEqual([]);
    expect(mocked.upload.mock.calls.map(([, , , command]) => command)).toEqual([
      expect.stringMatching(/exchange.sh \S+ store-secrets$/),
    ]);
  });

  test.each([
    ["does not open the keys", async () => sealed({}, await generateIdentity())],
    ["would trust a retired key again", () => sealed({ rotation: "ca:2:retire" })],
  ])("stops nothing, and says: %s", async (text, keys) => {
    hostSends({ keys: await keys(), secrets });
    const run = await restoring();
    expect(run.errors).toEqual([expect.stringContaining(text)]);
    expect(find(run, "cp-1/restore-stop")).toBeUndefined();
    expect(mocked.runPinned.mock.calls[0][2]).toMatch(/ discard$/);
  });
});

describe("a state from before a rotation", () => {
  const spec = specWith({ rotation: { serviceAccountKey: { generation: 2, stage: "retire" } } });
  function runOn(seed, preview) {
    const rotation = "serviceAccountKey:2:retire";
    const rotated = (host) => ({
      ...host,
      units: new Map([...host.units].map(([name, unit]) => [name, { ...unit, rotation }])),
      trustedKeys: [["kube-apiserver", "serviceAccountKey", keyFrom(seed).publicPem]],
    });
    const visit = visiting(surveyOf(spec, spec, { "cp-1": rotated }));
    return declareCluster(spec, { visit, preview });
  }

  test.each([true, false])("is refused, with preview: %s", async (preview) => {
    const run = await runOn("the real key", preview);
    expect(run.errors).toEqual([
      expect.stringMatching(
        /rotation.serviceAccountKey: .* lacks the key of generation 2 that cp-1 has/,
      ),
    ]);
    expect(find(run, "cp-1/credentials")).toBeUndefined();
  });

  test("is told from the newest", async () => {
    expect((await runOn("cluster/service-account-g2", false)).errors).toEqual([]);
  });
});
