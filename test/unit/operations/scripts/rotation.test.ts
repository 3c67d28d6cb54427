import { expect } from "vitest";
import {
  database,
  type FakeControlPlane,
  liveDatabase,
  pem,
  quiet,
  refusal,
  test,
} from "../../../fixtures/hosts/fake-control-plane.ts";
import type { FakeHost } from "../../../fixtures/hosts/fake-host.ts";

const [oldCa, newCa, proxyCa] = ["T2xk", "TmV3", "UHJveHk"].map(pem);
const published = "extension-apiserver-authentication";

const secret = (
  name: string,
  token: string,
  { type = "kubernetes.io/service-account-token", labels = {}, immutable = false } = {},
) => ({
  kind: "Secret",
  type,
  immutable,
  metadata: { namespace: "shop", name, labels },
  data: { token: btoa(token), other: "a2VwdA==" },
});

/** API servers have these keys and CAs. Secrets are under g1, and both CAs are published. */
function setUp(
  host: FakeHost,
  cluster: FakeControlPlane,
  { keys = ["g1"], ca = oldCa + newCa, secrets = [secret("robot", "valid")] } = {},
) {
  cluster.writeCredentials("keelson/units/kube-apiserver/good/files", keys, {
    ca,
    "front-proxy-ca": proxyCa,
  });
  host.write("active-key", keys[0]);
  const data = { "client-ca-file": newCa + oldCa, "requestheader-client-ca-file": proxyCa };
  cluster.setObjects({ kind: "ConfigMap", metadata: { name: published }, data }, ...secrets);
}

/** Runs a hook of the driver, as converge.sh does with a set that has these settings. */
function hook(host: FakeHost, name: string, settings = "ROTATION=a-stage\n", set = "next") {
  const file = `keelson/units/rotation/${set}/files${host.keelson}/settings/rotation.env`;
  host.write(file, `DRIVER=rotation/stage.sh\n${settings}`);
  const program = `source "$KEELSON/bin/host/library.sh"; use_driver rotation ${set}; ${name}`;
  return host.start(["-c", program]).outcome;
}

const storedKeys = (host: FakeHost) => JSON.parse(host.read(liveDatabase)).keys;

test("a cluster that never rotated is not asked", async ({ host, cluster }) => {
  cluster.fail("kubectl", "etcdctl");
  expect(await hook(host, "healthy; restart", "")).toEqual(quiet);
});

test("trust rewrites and removes nothing", async ({ host, cluster }) => {
  setUp(host, cluster, { keys: ["g1", "g2"] });
  expect(await hook(host, "healthy; restart")).toEqual(quiet);
  expect(cluster.takeCalls()).toEqual(["snapshot"]);
});

test("switch stores every Secret under the new key, and then takes one snapshot", async ({
  host,
  cluster,
}) => {
  setUp(host, cluster, {
    keys: ["g2", "g1"],
    secrets: [secret("a", "valid"), secret("b", "", { type: "Opaque" })],
  });
  const { objects } = cluster;
  expect(await hook(host, "healthy")).toEqual(refusal("Secrets are stored under g1"));
  expect(await hook(host, "restart; healthy; restart")).toEqual(quiet);
  expect(cluster.takeCalls()).toEqual(["rewrite a b", "snapshot"]);
  expect(cluster.objects).toEqual(objects);
  const [name] = cluster.list("backups/snapshots");
  expect(name).toMatch(/-before-retirement-for-g2\.db$/);
  expect(host.read(`backups/snapshots/${name}`)).toMatch(/"keys": \[\s*"g2"\s*\]/);
});

test.for(["rewrite", "snapshot"])(
  "a switch that is killed at the %s ends in the next run",
  async (call, { host, cluster }) => {
    setUp(host, cluster, { keys: ["g2", "g1"] });
    cluster.killAt(call);
    expect((await hook(host, "restart")).status).toBeNull();
    expect(await hook(host, "restart; healthy")).toEqual(quiet);
    expect(cluster.takeCalls()).toEqual(["rewrite robot", "snapshot"]);
  },
);

test.for([
  { failing: "rewrite", why: /stored under g1.*Could not store every Secret/s },
  { failing: "etcdctl", why: /Could not store every Secret/ },
  { failing: "kubectl", why: /Could not update kube-system/ },
])("a switch does not end while $failing fails", async ({ failing, why }, { host, cluster }) => {
  setUp(host, cluster, { keys: ["g2", "g1"] });
  cluster.fail(failing);
  expect(await hook(host, "restart")).toEqual(refusal(why));
  expect((await hook(host, "healthy")).status).toBe(1);
  expect(cluster.list("backups/snapshots")).toEqual([]);
});

test("a step back to the first generation rewrites Secrets too", async ({ host, cluster }) => {
  setUp(host, cluster, { keys: ["g1", "g2"] });
  host.write(liveDatabase, database({ keys: ["g1", "g2"] }));
  host.settle("rotation", { ROTATION: "a-stage" });
  expect(await hook(host, "restart", "")).toEqual(quiet);
  expect(storedKeys(host)).toEqual(["g1"]);
});

test("retire withdraws the old CA from extension API servers", async ({ host, cluster }) => {
  setUp(host, cluster, { ca: newCa });
  expect((await hook(host, "healthy")).status).toBe(1);
  expect(await hook(host, "restart; healthy; restart")).toEqual(quiet);
  expect(cluster.takeCalls()).toEqual([`patch configmap ${published}`]);
  expect(cluster.object(published).data).toEqual({
    "client-ca-file": newCa,
    "requestheader-client-ca-file": proxyCa,
  });
});

test("only a service account's dead token is cleared, and the rest of its Secret stays", async ({
  host,
  cluster,
}) => {
  const kept = [
    secret("living", "valid"),
    secret("opaque", "dead", { type: "Opaque" }),
    secret("frozen", "dead", { immutable: true }),
    secret("expired", "dead", {
      labels: { "kubernetes.io/legacy-token-invalid-since": "2026-01-01" },
    }),
  ];
  setUp(host, cluster, { secrets: [secret("first", "dead"), ...kept, secret("last", "dead")] });
  expect(await hook(host, "restart")).toEqual(quiet);
  expect(cluster.takeCalls()).toEqual(["patch secret first", "patch secret last"]);
  expect(cluster.object("first").data).toEqual({ other: "a2VwdA==" });
});

test("a token stays if its review gets no answer", async ({ host, cluster }) => {
  setUp(host, cluster);
  host.write("outage", "create --raw\n".repeat(9));
  expect(await hook(host, "restart")).toEqual(refusal("Could not renew the Secrets"));
  expect(cluster.takeCalls()).toEqual([]);
});

test.for(["", "ROTATION=a-stage\n"])(
  "after a restore, what a retired key signed goes, with the settings %j",
  async (settings, { host, cluster }) => {
    setUp(host, cluster, { secrets: [secret("robot", "of a retired key")] });
    host.write("keelson/units/restore/keys-unchecked");
    expect((await hook(host, "healthy", settings)).status).toBe(1);
    expect(await hook(host, "revive; healthy", settings)).toEqual(quiet);
    expect(cluster.takeCalls()).toEqual(["patch secret robot"]);
  },
);
