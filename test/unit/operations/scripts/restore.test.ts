import { globSync, readFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { renderVariables } from "../../../../components/engine/unit/file-set.ts";
import {
  database,
  liveDatabase,
  pem,
  quiet,
  refusal,
  staticPods,
  test,
} from "../../../fixtures/hosts/fake-control-plane.ts";
import { claim, type FakeHost } from "../../../fixtures/hosts/fake-host.ts";
import { scriptText } from "../../../fixtures/scripts.ts";

const request = "a bad deploy; $(it) 'was'";
const present = database({ revision: 9 });
const snapshot = database();
const work = "var/lib/etcd/.restoring";

function check(host: FakeHost, settings: Record<string, string> = {}, earlier: string[] = []) {
  const input = renderVariables({
    ...{ NODES: "node-1 node-2", HAS_RECOVERY_KEY: "true" },
    ...{ SNAPSHOT: "monday.db", ETCD_URL: "etcd.tar.gz", S3_ORIGIN: "https://bucket.invalid" },
    ...{ S3_ROOT: "/", S3_PREFIX: "", S3_REGION: "here", S3_KEY_ID: "id", ...settings },
  });
  return host.run("restore/check.sh", [claim, "api", "backup", ...earlier], input);
}
const stop = (host: FakeHost) => host.run("restore/stop.sh", [claim]);
const replace = (host: FakeHost, ...words: string[]) =>
  host.run("restore/replace.sh", [claim, ...words]);
const finish = (host: FakeHost, name = request) => host.run("restore/finish.sh", [claim, name]);

/** The content of each database that was set aside below `folder`. */
const setAside = (host: FakeHost, folder = "backups") =>
  globSync(host.path(`${folder}/etcd-*/member/snap/db`)).map((path) => readFileSync(path, "utf8"));

test.beforeEach(({ host, cluster }) => {
  cluster.writeCredentials("keelson/credentials/api", ["g2", "g1"], { ca: pem("T3Vycw") });
  host.write(`keelson/credentials/backup${host.keelson}/s3/secret`, "secret");
  host.write("backups/snapshots/monday.db", snapshot);
});

test.for(["receive", "check", "exchange", "stop", "replace", "finish"])(
  "%s.sh leaves another cluster's host alone",
  async (script, { host, cluster }) => {
    const outcome = await host.run(`restore/${script}.sh`, ["cluster-2/node-1", "a", "b"]);
    expect(outcome).toEqual(refusal("This host is not node node-1 of this stack's cluster"));
    expect([cluster.takeCalls(), cluster.list("backups")]).toEqual([[], ["snapshots"]]);
    expect(host.read(liveDatabase)).toBe(present);
  },
);

describe("the check", () => {
  test("makes a new cluster's member at a later revision, and stops nothing", async ({
    host,
    cluster,
  }) => {
    expect(await check(host)).toEqual(quiet);
    expect(host.read(`${work}/seeded/member/snap/db`)).toBe(snapshot);
    expect(host.read(`${work}/seeded/member/flags`)).toMatch(
      /--initial-cluster node-1=https:\/\/192.0.2.11:2380 .*-token cluster-1-\d+ --bump-revision \d{10,} --mark-compacted/,
    );
    expect(cluster.takeCalls()).toEqual([]);
    expect(host.read(liveDatabase)).toBe(present);
    expect(() => process.kill(Number(host.read("scratch-pid")), 0)).toThrow("ESRCH");
  });

  test.for(["the operator", "the bucket"])(
    "takes a snapshot from %s, and keeps no copy",
    async (from, { host, cluster }) => {
      const sent = database({ revision: 3 });
      if (from === "the bucket") host.write("bucket/cluster-1/friday.db", sent);
      else expect(await host.run("restore/receive.sh", [claim], sent)).toEqual(quiet);
      expect(await check(host, { SNAPSHOT: from === "the bucket" ? "friday.db" : "" })).toEqual(
        quiet,
      );
      expect(host.read(`${work}/seeded/member/snap/db`)).toBe(sent);
      expect(cluster.list("backups")).toEqual(["snapshots"]);
    },
  );

  describe("in a stack that began from a snapshot", () => {
    const checkOf = (host: FakeHost, SNAPSHOT: string) =>
      check(host, { SNAPSHOT }, ["parent", "grandparent"]);

    test.for(["cluster-1", "parent", "grandparent"])(
      "finds one in the folder of %s",
      async (identity, { host }) => {
        host.write(`bucket/${identity}/friday.db`, database({ identity }));
        host.write("bucket/stranger/friday.db", database({ identity: "stranger" }));
        expect(await checkOf(host, "friday.db")).toEqual(quiet);
        expect(host.read(`${work}/seeded/member/snap/db`)).toBe(database({ identity }));
      },
    );

    test("asks which of two folders is meant", async ({ host }) => {
      host.write("bucket/cluster-1/friday.db", snapshot);
      host.write("bucket/parent/friday.db", database({ identity: "parent" }));
      expect(await checkOf(host, "friday.db")).toEqual(
        refusal("one of these: cluster-1/friday.db parent/friday.db\n$"),
      );
      expect(await checkOf(host, "parent/friday.db")).toEqual(quiet);
      expect(host.read(`${work}/seeded/member/snap/db`)).toBe(database({ identity: "parent" }));
    });

    test("says why it takes none", async ({ host }) => {
      expect(await checkOf(host, "friday.db")).toEqual(refusal("could not be listed.\n$"));
      host.write("bucket/par/friday.db", database({ identity: "par" }));
      expect(await checkOf(host, "friday.db")).toEqual(refusal("nor do the bucket's folders"));
      expect(await checkOf(host, "par/friday.db")).toEqual(refusal("it is another cluster's"));
    });
  });

  test("knows a snapshot without an identity by its CA", async ({ host }) => {
    host.write("backups/snapshots/monday.db", database({ identity: null, ca: pem("T3Vycw") }));
    expect(await check(host)).toEqual(quiet);
  });

  test.for([
    { why: "it is corrupt, .*expected sha256", content: "{ cut off" },
    { why: "it is another cluster's", content: database({ identity: "cluster-2" }) },
    { why: "it is another cluster's", content: database({ identity: null, ca: pem("VGhlaXJz") }) },
    {
      why: "its Secrets need the encryption key g0 and g3,",
      content: database({ keys: ["g0", "g1", "g3"] }),
    },
    {
      why: "its Secrets need the encryption key g0, .* Set backup.recoveryKey",
      content: database({ keys: ["g0"], sealed: "keys" }),
      settings: { HAS_RECOVERY_KEY: "false" },
    },
    { why: "this version of etcd cannot open it: a later version", failing: "scratch" },
    { why: ".* has 1Mi free, too little", free: 1 << 20 },
    { why: "it could not be downloaded", settings: { SNAPSHOT: "absent.db" } },
  ])(
    "refuses, since $why",
    async ({ why, content = snapshot, failing, free, settings }, { host, cluster }) => {
      host.write("backups/snapshots/monday.db", content);
      // What an earlier request left must not pass for this one's.
      host.write(`${work}/ready`);
      if (failing) cluster.fail(failing);
      if (free) host.write("free-bytes", `${free}\n`);
      expect(await check(host, settings)).toEqual(
        refusal(`refused, and nothing was stopped: ${why}`),
      );
      expect(cluster.takeCalls()).toEqual([]);
      expect(cluster.list("var/lib/etcd")).toEqual(["member"]);
      expect([host.read(liveDatabase), host.read("backups/snapshots/monday.db")]).toEqual([
        present,
        content,
      ]);
    },
  );
});

describe("Secrets under a retired key", () => {
  const exchange = (host: FakeHost, action: string) =>
    host.run("restore/exchange.sh", [claim, action]);

  test("are not sent if there are none", async ({ host }) => {
    await check(host);
    expect(await exchange(host, "send-secrets")).toEqual(quiet);
  });

  test.for([
    ["discard", quiet],
    ["store-secrets", refusal("need the encryption key g0, which it does not carry")],
  ])(
    "go to the program, and nothing is ready after a vain %s",
    async ([action, outcome], { host, cluster }) => {
      host.write("backups/snapshots/monday.db", database({ keys: ["g0"], sealed: "keys" }));
      expect(await check(host)).toEqual(quiet);
      expect(host.has(`${work}/ready`)).toBe(false);
      expect((await exchange(host, "send-keys")).output).toBe("keys\n");
      expect((await exchange(host, "send-secrets")).output).toBe("key g0\n");
      expect(await exchange(host, action)).toEqual(outcome);
      expect(cluster.list("var/lib/etcd")).toEqual(["member"]);
    },
  );
});

describe("the stop", () => {
  const stops = ["stop kubelet", ...staticPods.map((name) => `stop ${name}`)];

  test("saves the present data, then stops the control plane from the top down", async ({
    host,
    cluster,
  }) => {
    const older = [1, 2, 3, 4, 5, 6].map((day) => `2026010${day}T000000Z-before-restore.db`);
    for (const name of older) host.write(`backups/snapshots/${name}`);
    cluster.start("web");
    expect(await stop(host)).toEqual(quiet);
    expect(cluster.takeCalls()).toEqual(["snapshot", ...stops]);
    expect([cluster.running, cluster.list("etc/kubernetes/manifests")]).toEqual([["web"], []]);
    const added = cluster
      .list("backups/snapshots")
      .filter((name) => ![...older, "monday.db"].includes(name));
    expect(added).toEqual([expect.stringMatching(/-before-restore\.db$/)]);
    expect(host.read(`backups/snapshots/${added[0]}`)).toContain(present);
    expect(cluster.list("backups/snapshots")).toHaveLength(8);
  });

  test("goes on if no snapshot can be taken", async ({ host, cluster }) => {
    cluster.fail("snapshot");
    expect(await stop(host)).toEqual({
      status: 0,
      output: expect.stringContaining("Going on without"),
    });
    expect(cluster.takeCalls()).toEqual(stops);
  });

  test("fails at a container that stays, before etcd loses its manifest", async ({
    host,
    cluster,
  }) => {
    cluster.fail("stop kube-apiserver");
    expect(await stop(host)).toEqual(
      refusal("The kube-apiserver container on node-1 does not stop"),
    );
    expect(cluster.list("etc/kubernetes/manifests")).toEqual(["etcd.yaml"]);
  });
});

describe("the replacement of the data", () => {
  test.for([[[]], [[request]]])(
    "is refused while etcd runs, given %j",
    async ([words], { host }) => {
      host.write(`${work}/ready`);
      expect(await replace(host, ...words)).toEqual(refusal("etcd still runs on node-1"));
      expect(host.read(liveDatabase)).toBe(present);
    },
  );

  test("is refused without a checked snapshot", async ({ host }) => {
    host.remove("containers/etcd");
    host.write(`${work}/seeded/member/snap/db`, "half of it");
    expect(await replace(host, request)).toEqual(refusal("The snapshot is no longer ready"));
    expect(host.read(liveDatabase)).toBe(present);
  });

  test("leaves the other members blank, with their data set aside once", async ({
    host,
    cluster,
  }) => {
    host.remove("containers/etcd");
    host.write("keelson/units/restore/seeded", "an earlier request\n");
    expect((await replace(host)).output).toContain("etcd's data is kept in");
    expect(await replace(host)).toEqual(quiet);
    expect([setAside(host), cluster.list("var/lib/etcd")]).toEqual([[present], []]);
    expect(host.has("keelson/units/restore/seeded")).toBe(false);
  });

  test("keeps the old data on etcd's own disk if the other has no room", async ({ host }) => {
    host.remove("containers/etcd");
    host.fake("findmnt", 'case "$*" in *backups*) echo /backups ;; *) echo / ;; esac');
    host.write("free-bytes", "1000\n");
    expect((await replace(host)).status).toBe(0);
    expect([setAside(host), setAside(host, "var/lib/etcd")]).toEqual([[], [present]]);
  });

  test("does not move the snapshot's data away when it is repeated alone", async ({
    host,
    cluster,
  }) => {
    await check(host);
    host.remove("containers/etcd");
    cluster.killAt("sync --file-system");
    expect((await replace(host, request)).status).toBeNull();
    expect(await replace(host, request)).toEqual(refusal("The snapshot is no longer ready"));
    expect(host.read(liveDatabase)).toBe(snapshot);
  });
});

test.for([
  ["nowhere", () => "nothing"],
  ["in the check", () => "sync --file-system seeded"],
  ["among the stops", () => "stop kube-apiserver"],
  ["before the old data moves", (host) => `mv ${host.path("var/lib/etcd/member")}`],
  ["between the two moves", (host) => `mv -T ${host.path(work)}`],
  ["before the request is noted", (host) => `sync --file-system ${host.path("var/lib/etcd")}`],
])(
  "a restore that is killed %s ends with the snapshot, and keeps the old data",
  async ([where, call], { host, cluster }) => {
    const restore = async () => {
      for (const step of [check, stop, () => replace(host, request)]) {
        const outcome = await step(host);
        if (outcome.status !== 0) return outcome;
      }
      return "restored";
    };
    cluster.killAt(call(host));
    if (where !== "nowhere") expect(await restore()).toMatchObject({ status: null });
    expect(await restore()).toBe("restored");

    expect(host.read(liveDatabase)).toBe(snapshot);
    expect(host.lines("keelson/units/restore/seeded")).toEqual([request]);
    expect(setAside(host)).toContain(present);
    expect(host.read("backups/snapshots/monday.db")).toBe(snapshot);
    expect(cluster.list("var/lib/etcd")).toEqual(["member"]);
  },
);

describe("the finish", () => {
  test.beforeEach(({ host, cluster }) => {
    const sandbox = (id, source) => ({
      id,
      annotations: { "kubernetes.io/config.source": source },
    });
    host.write(
      "sandboxes",
      JSON.stringify({ items: [sandbox("kube-proxy", "api"), sandbox("etcd", "file")] }),
    );
    host.write("keelson/bin/kubelet.sh", "healthy() { [[ ! -e $ROOT/kubelet-is-sick ]]; }");
    host.settle("kubelet", { DRIVER: "kubelet.sh" });
    cluster.start("kube-proxy", "web");
  });

  test.for([
    { role: "control-plane", calls: ["stop kube-proxy"] },
    { role: "worker", calls: ["restart kubelet", "stop kube-proxy"] },
  ])(
    "causes $calls on a $role node, once for each request",
    async ({ role, calls }, { host, cluster }) => {
      cluster.setRole(role);
      for (const [name, expected] of [
        [request, calls],
        [request, []],
        ["a bad deploy", calls],
      ]) {
        cluster.start("kube-proxy");
        expect(await finish(host, name)).toEqual(quiet);
        expect(cluster.takeCalls()).toEqual(expected);
      }
    },
  );

  test("deletes the Nodes that only the snapshot has, with their pods", async ({ host }) => {
    const item = (
      name,
      creationTimestamp = "2001-01-01T00:00:00Z",
      labels = { "keelson.io/mtu": "1" },
    ) => ({
      metadata: { name, creationTimestamp, labels },
    });
    const items = [
      ...["node-2", "leaving", "former"].map((name) => item(name)),
      item("joined-by-token", undefined, {}),
      item("newcomer", "2999-01-01T00:00:00Z"),
    ];
    host.write("nodes", JSON.stringify({ items }));
    host.fake(
      "kubectl",
      'shift 4; if [ $1 = get ]; then cat "$ROOT/nodes"; else echo "$*" >>"$ROOT/deleted"; fi',
    );
    host.write("keelson/bin/host/roster.jq", scriptText("host/roster.jq"));
    host.write(`keelson/units/roster/good/files${host.keelson}/roster.json`, '{ "leaving": {} }');
    await check(host);
    await finish(host, "a request that another host was seeded for");
    expect([host.has("deleted"), host.has("keelson/units/restore/keys-unchecked")]).toEqual([
      false,
      false,
    ]);

    host.write("keelson/units/restore/seeded", `${request}\n`);
    expect(await finish(host)).toEqual(quiet);
    expect(host.lines("deleted")).toEqual([
      expect.stringMatching(/^delete node former /),
      expect.stringMatching(/^delete pods .*spec.nodeName=former --force/),
    ]);
    expect(host.has("keelson/units/restore/keys-unchecked")).toBe(true);
  });

  test("is not noted while the kubelet is unhealthy", async ({ host, cluster }) => {
    cluster.setRole("worker");
    host.write("kubelet-is-sick");
    expect(await finish(host)).toEqual(
      refusal("The kubelet on node-1 is not healthy after the restore"),
    );
    expect(host.lines("keelson/units/restore/done")).toEqual([]);
  });
});
