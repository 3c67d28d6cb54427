import { X509Certificate } from "node:crypto";
import { describe, vi } from "vitest";
import { newAuthority } from "../../../fixtures/authorities.ts";
import {
  authority,
  day,
  kubeconfig,
  newLeaf,
  pair,
  pki,
  test,
} from "../../../fixtures/hosts/fake-renewal.ts";

const ca = new X509Certificate(authority.certificate);
const daysLeft = (leaf) => Math.round((leaf.validToDate - Date.now()) / 1000 / day);
const kept = ({ subject, issuer, subjectAltName, keyUsage, publicKey, ca }) => ({
  ...{ subject, issuer, subjectAltName, keyUsage, ca },
  key: publicKey.export({ type: "spki", format: "pem" }),
});
const nodeLeaf = (name, options) => newLeaf(`/O=system:nodes/CN=system:node:${name}`, options);

/** A control-plane host whose API server has a leaf with these options. */
async function controlPlane(join, options = {}) {
  const cp = join("cp-1", "control-plane");
  const leaf = newLeaf("/CN=kube-apiserver", options);
  const served = { ...leaf, certificate: leaf.certificate + authority.certificate };
  const files = pair(`${pki}/apiserver`, served);
  await cp.empower(["cp-1", "worker-1"]);
  await cp.deliver("kube-apiserver", files);
  return { cp, leaf, files, served: () => cp.leaf(`${pki}/apiserver.crt`) };
}

describe.concurrent("a control-plane host", { timeout: 60_000 }, () => {
  test("renews a due leaf under the Lease, and changes only its dates", async ({
    join,
    expect,
  }) => {
    const { cp, leaf, served } = await controlPlane(join);
    const scheduler = newLeaf("/CN=system:kube-scheduler", { usages: "clientAuth", names: "" });
    await cp.deliver("kube-scheduler", { "etc/kubernetes/scheduler.conf": kubeconfig(scheduler) });
    cp.write("keelson/bin/other/accept.sh", 'openssl x509 -noout -serial -in "$1" >>"$ROOT/told"');

    expect(await cp.look()).toMatchObject({ status: 0 });
    const renewed = [served(), cp.leaf("etc/kubernetes/scheduler.conf")];
    expect(renewed.map(daysLeft)).toEqual([365, 365]);
    expect(renewed.map(kept)).toEqual(
      [leaf, scheduler].map(({ certificate }) => kept(new X509Certificate(certificate))),
    );
    expect(renewed.every((each) => each.verify(ca.publicKey))).toBe(true);
    expect(cp.read(`${pki}/apiserver.crt`)).toBe(served().toString() + authority.certificate);
    expect(cp.mode(`${pki}/apiserver.crt`)).toBe("600");
    expect(cp.lines("told")).toEqual(renewed.map(({ serialNumber }) => `serial=${serialNumber}`));
    expect(cp.restarts()).toEqual(["kube-apiserver cp-1", "kube-scheduler cp-1"]);
    expect(cp.objects("leases")[0].spec.holderIdentity).toBe("");
    expect(cp.has("keelson/renewal/scratch")).toBe(false);

    const survey = await cp.drive("kube-scheduler", 'differences "$SET"; expiries "$UNIT"');
    const end = renewed[1].validToDate / 1000;
    expect(survey.output).toBe(`${cp.path("etc/kubernetes/scheduler.conf")} ${end}\n`);
    expect(await cp.facts()).toBe("fact\thas\trenewed-leaves\n");
    await cp.look();
    expect(cp.restarts()).toEqual([]);
  });

  test.for([
    { lifetime: 365 * day, left: 61 * day, renews: false },
    { lifetime: 365 * day, left: 59 * day, renews: true },
    { lifetime: 3600, left: 2000, renews: false },
    { lifetime: 3600, left: 1700, renews: true },
  ])("with $left of $lifetime seconds left, renews: $renews", async (row, { join, expect }) => {
    const { cp, served } = await controlPlane(join, row);
    await cp.look();
    expect(cp.restarts().length).toBe(Number(row.renews));
    expect((served().validToDate - served().validFromDate) / 1000).toBe(row.lifetime);
  });

  test.for([
    { lifetime: 365 * day, period: 60 },
    { lifetime: 360, period: 6 },
  ])("looks at leaves of $lifetime s every $period s", async (row, { join, expect }) => {
    const { cp } = await controlPlane(join, { lifetime: row.lifetime, left: row.lifetime });
    const program = 'source "$KEELSON/bin/renewal/schedule.sh"; period';
    expect((await cp.start(["-c", program]).outcome).output).toBe(`${row.period}\n`);
  });

  const lease = (renewTime) => ({
    metadata: { name: "keelson-renewal" },
    spec: { holderIdentity: "cp-2", leaseDurationSeconds: 1800, renewTime },
  });
  const obstacles = {
    "another node's turn": (cp) => cp.put("leases/keelson-renewal", lease(new Date())),
    "an API that is away": (cp) => cp.write("api/down"),
    "a hibernation": (cp) => cp.write("keelson/asleep"),
    "a stopped kubelet": (cp) => cp.fake("systemctl", "echo inactive"),
    "a pulumi up": (cp) => cp.write("keelson/last-up", "\n"),
    "an edit by hand": (cp) =>
      cp.write(`${pki}/apiserver.crt`, cp.read(`${pki}/apiserver.crt`) + "\n"),
    "its own removal": (cp) => cp.remove("api/nodes/cp-1"),
    "a gate": (cp) => cp.write("refuses-kube-apiserver"),
  };
  test.for(Object.keys(obstacles))("is held back by %s", async (name, { join, expect }) => {
    const { cp, served } = await controlPlane(join, { left: 40 * day });
    obstacles[name](cp);
    await cp.look();
    expect([cp.restarts(), daysLeft(served())]).toEqual([[], 40]);
  });

  test("takes over the Lease of a host that died", async ({ join, expect }) => {
    const { cp } = await controlPlane(join);
    cp.put("leases/keelson-renewal", lease(new Date(Date.now() - 1900_000)));
    await cp.look();
    expect(cp.restarts()).toEqual(["kube-apiserver cp-1"]);
  });

  test("that was off renews what has expired without the API", async ({ join, expect }) => {
    const { cp, served } = await controlPlane(join, { left: -day });
    await cp.empower(["cp-1"], newLeaf("/CN=admin", { left: -day }));
    await cp.deliver("kubelet", pair(`${pki}/kubelet`, nodeLeaf("cp-1", { left: -day })));
    cp.write("api/down");
    await cp.look();
    expect(cp.restarts()).toEqual(["kubectl", "kubelet", "kube-apiserver"]);
    expect([served(), cp.leaf("etc/kubernetes/admin.conf")].map(daysLeft)).toEqual([365, 365]);
  });

  test("goes back after a failure, reports it, and tries again later", async ({ join, expect }) => {
    const { cp, served } = await controlPlane(join);
    cp.write("breaks-kube-apiserver");
    await cp.look();
    expect([cp.restarts().length, daysLeft(served())]).toEqual([2, 10]);
    expect(await cp.facts()).toMatch(
      /^fact\twarning\tthe certificates of kube-apiserver were not renewed: Its last good files are back/,
    );
    cp.remove("breaks-kube-apiserver");
    await cp.look();
    expect(cp.restarts()).toEqual([]);

    cp.age("keelson/units/kube-apiserver/good/renewal-failure");
    await cp.look();
    expect(daysLeft(served())).toBe(365);
    expect(await cp.facts()).not.toContain("warning");
  });

  test("keeps a leaf with the CA that issued it, in a rotation", async ({ join, expect }) => {
    const next = newAuthority("kubernetes-g2");
    const { cp, served } = await controlPlane(join, { issuer: next });
    await cp.look();
    expect(await cp.facts()).toContain("holds the key of no CA that signed");

    const folder = `keelson/units/kubectl/good/files${cp.keelson}/authorities`;
    cp.write(`${folder}/cluster-g2.crt`, next.certificate);
    cp.write(`${folder}/cluster-g2.key`, next.privateKey);
    cp.age("keelson/units/kube-apiserver/good/renewal-failure");
    await cp.look();
    expect([served().issuer, daysLeft(served())]).toEqual(["CN=kubernetes-g2", 365]);
  });

  test.for(["by itself", "by an up"])(
    "replaces a leaf of a clock that was ahead, %s",
    async (how, { join, expect }) => {
      const { cp, files, served } = await controlPlane(join, { left: 300 * day });
      const key = files[`${pki}/apiserver.key`];
      const future = newLeaf("/CN=kube-apiserver", { key, left: 900 * day });
      await cp.deliver("kube-apiserver", pair(`${pki}/apiserver`, future));
      cp.write("keelson/units/kube-apiserver/good/renewed", `${cp.path(pki)}/apiserver.crt\n`);
      await (how === "by itself" ? cp.look() : cp.deliver("kube-apiserver", files));
      expect(daysLeft(served())).toBe(how === "by itself" ? 365 : 300);
    },
  );

  test("takes from an up an older leaf that lasts longer", async ({ join, expect }) => {
    const { cp, leaf, served } = await controlPlane(join);
    await cp.look();
    const longer = { key: leaf.key, left: 700 * day, lifetime: 701 * day };
    await cp.deliver(
      "kube-apiserver",
      pair(`${pki}/apiserver`, newLeaf("/CN=kube-apiserver", longer)),
    );
    expect(daysLeft(served())).toBe(700);
  });

  test("leaves what has expired to an up that is under way", async ({ join, expect }) => {
    const { cp, served } = await controlPlane(join, { left: -day });
    cp.write("keelson/last-up", "\n");
    await cp.look();
    expect(cp.restarts()).toEqual([]);
    cp.age("keelson/last-up");
    await cp.look();
    expect(daysLeft(served())).toBe(365);
  });

  test("takes from a later up only a newer or another leaf", async ({ join, expect }) => {
    const { cp, leaf, files, served } = await controlPlane(join);
    const deliver = (options) =>
      cp.deliver(
        "kube-apiserver",
        pair(`${pki}/apiserver`, newLeaf("/CN=kube-apiserver", options)),
      );
    await cp.look();
    await cp.deliver("kube-apiserver", files);
    expect(daysLeft(served())).toBe(365);
    await deliver({ key: leaf.key, left: 300 * day });
    expect(daysLeft(served())).toBe(365);
    await deliver({ key: leaf.key, left: 30 * day, lifetime: 30 * day });
    expect(daysLeft(served())).toBe(30);

    await cp.deliver("kube-apiserver", files);
    await cp.look();
    await deliver({ key: leaf.key, left: 200 * day, names: "DNS:other.example" });
    expect(daysLeft(served())).toBe(200);
  });
});

describe.concurrent("a worker", { timeout: 60_000 }, () => {
  /** Leaves the worker's request open. */
  async function asking(join, { name = "worker-1", left = 10 * day } = {}) {
    const [cp, worker] = [join("cp-1", "control-plane"), join(name, "worker")];
    await cp.empower(["cp-1", "worker-1"]);
    await cp.deliver("kubelet", pair(`${pki}/kubelet`, nodeLeaf("cp-1", { left: 300 * day })));
    const leaf = nodeLeaf(name, { left });
    await worker.deliver("kubelet", {
      ...pair(`${pki}/kubelet`, leaf),
      "etc/kubernetes/kubelet.conf": kubeconfig(leaf),
    });
    await worker.look();
    return { cp, worker, leaf, requests: () => cp.objects("certificatesigningrequests") };
  }

  test("gets its leaf and its turn from the control plane", async ({ join, expect }) => {
    const { cp, worker, leaf, requests } = await asking(join);
    await worker.look();
    expect([requests().length, worker.restarts()]).toEqual([1, []]);

    const serving = cp.look();
    await vi.waitUntil(() => requests()[0].status?.certificate, { timeout: 50_000 });
    expect(await worker.look()).toMatchObject({ status: 0 });
    expect(await serving).toEqual({ status: 0, output: "" });
    expect(worker.restarts()).toEqual(["kubelet cp-1"]);
    const paths = [`${pki}/kubelet.crt`, "etc/kubernetes/kubelet.conf"];
    expect(paths.map((path) => daysLeft(worker.leaf(path)))).toEqual([365, 365]);
    expect(kept(worker.leaf(paths[0]))).toEqual(kept(new X509Certificate(leaf.certificate)));
    expect([requests(), cp.objects("leases")[0].spec.holderIdentity]).toEqual([[], ""]);
    expect(await worker.facts()).not.toContain("warning");
  });

  test("that left the stack file gets no answer, and says so", async ({ join, expect }) => {
    const { cp, worker, requests } = await asking(join, { name: "worker-2" });
    await cp.look();
    expect(requests().map(({ status }) => status)).toEqual([undefined]);
    expect(await worker.facts()).toBe("");
    worker.age("keelson/renewal/request");
    await worker.look();
    expect(await worker.facts()).toContain("no control-plane host has answered");
  });

  test("whose leaf has expired says so, and asks for nothing", async ({ join, expect }) => {
    const { worker, requests } = await asking(join, { left: -day });
    expect(requests()).toEqual([]);
    expect(await worker.facts()).toContain("they have expired");
  });

  test("that an up has renewed withdraws its request", async ({ join, expect }) => {
    const { cp, worker, requests } = await asking(join);
    await worker.deliver(
      "kubelet",
      pair(`${pki}/kubelet`, nodeLeaf("worker-1", { left: 365 * day })),
    );
    await worker.look();
    await cp.look();
    expect([requests(), cp.objects("leases")]).toEqual([[], []]);
  });

  const mistakes = {
    "an earlier certificate of its name": (request, { certificate }) => {
      request.metadata.annotations["keelson.io/certificate"] = certificate;
    },
    "another key": (request, _, other) => (request.spec.request = other.spec.request),
  };
  test.for(Object.keys(mistakes))("is denied %s", async (name, { join, expect }) => {
    const { cp, worker, requests } = await asking(join);
    const [request] = requests();
    const [twin, leaf] = [join("worker-1", "worker"), nodeLeaf("worker-1")];
    await twin.deliver("kubelet", pair(`${pki}/kubelet`, leaf));
    await twin.look();
    const other = requests().find(({ metadata }) => metadata.name !== request.metadata.name);
    cp.remove(`api/certificatesigningrequests/${other.metadata.name}`);
    mistakes[name](request, leaf, other);
    cp.put(`certificatesigningrequests/${request.metadata.name}`, request);

    cp.hurry();
    await cp.look();
    expect(requests().map(({ status }) => status)).toEqual([
      { conditions: [expect.objectContaining({ type: "Denied" })] },
    ]);
    await worker.look();
    expect(await worker.facts()).toContain("the request was denied");
  });
});

describe.concurrent("a certificate in a Secret", { timeout: 60_000 }, () => {
  async function withSecret(join, { usages = "serverAuth", left, annotations } = {}) {
    const cp = join("cp-1", "control-plane");
    await cp.empower(["cp-1"]);
    const { certificate, key } = newLeaf("/CN=vpa-webhook.kube-system.svc", { usages, left });
    const data = { "tls.crt": btoa(certificate), "tls.key": btoa(key) };
    cp.put("secrets/vpa", { metadata: { name: "vpa", resourceVersion: "1", annotations }, data });
    cp.put("deployments/vpa", { status: { availableReplicas: 1 } });
    const state = () => {
      const [[{ data, metadata }], [{ spec }]] = ["secrets", "deployments"].map((kind) =>
        cp.objects(kind),
      );
      return {
        days: daysLeft(new X509Certificate(atob(data["tls.crt"]))),
        restarted: spec?.template.metadata.annotations["keelson.io/certificate"] !== undefined,
        notes: Object.keys(metadata.annotations ?? {}),
      };
    };
    return { cp, state };
  }

  test("is renewed, its pods restart, and status has its end", async ({ join, expect }) => {
    const { cp, state } = await withSecret(join);
    await cp.look();
    expect(state()).toEqual({ days: 365, restarted: true, notes: [] });
    const end = new X509Certificate(atob(cp.objects("secrets")[0].data["tls.crt"])).validToDate;
    const { output } = await cp.run("renewal/secret-expiries.sh", []);
    expect(output).toBe(`fact\texpiry\tsecret/vpa\t${end / 1000}\n`);
  });

  test("goes back if no new pod gets ready", async ({ join, expect }) => {
    const { cp, state } = await withSecret(join);
    cp.write("api/pods-fail");
    await cp.look();
    expect(state()).toEqual({ days: 10, restarted: false, notes: [] });
    expect(await cp.facts()).toContain("the certificates of vpa were not renewed: No new pod");
  });

  test("reaches its pods after an interruption", async ({ join, expect }) => {
    const annotations = { "keelson.io/restart-pending": "true" };
    const { cp, state } = await withSecret(join, { left: 364 * day, annotations });
    await cp.look();
    expect(state()).toEqual({ days: 364, restarted: true, notes: [] });
  });

  test("is left alone if it is a login", async ({ join, expect }) => {
    const { cp, state } = await withSecret(join, { usages: "serverAuth,clientAuth" });
    await cp.look();
    expect(state()).toEqual({ days: 10, restarted: false, notes: [] });
  });
});
