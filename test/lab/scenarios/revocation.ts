import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { spawnInLab, stopHost, wipeHost } from "../../../lab/index.ts";
import { apiAnswers, etcdAnswers, pkiFile } from "../support/callers.ts";
import {
  controlPlaneNames,
  eventually,
  expectNodesReady,
  labNodes,
  restartedBy,
} from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";
import { answerTo, refusedHandshake } from "../support/tls-probes.ts";

const admin = { groups: ["keelson:cluster-admins"] };
const backup = { authority: "etcdCa", usages: ["client"] };

/** Needs cp-1 and worker-1. It adds worker-2, and leaves that host blank. */
export function revocation(stack) {
  const old = {};
  let settings, snapshot, kubeconfigs;

  const output = async (name) =>
    JSON.parse(succeeded(await stack.pulumi("stack", "output", name, "--show-secrets", "--json")));
  const callerOf = (kubeconfig) => {
    const { user } = parse(kubeconfig).users[0];
    return { cert: atob(user["client-certificate-data"]), key: atob(user["client-key-data"]) };
  };
  const userNamed = async (name) => callerOf((await output("userKubeconfigs"))[name]);
  const kubeletOf = async (host) => ({
    cert: await stack.on(host, "cat /etc/kubernetes/pki/kubelet.crt"),
    key: await stack.on(host, "cat /etc/kubernetes/pki/kubelet.key"),
  });
  const expectAnswer = async (caller, status) =>
    expect(await apiAnswers(stack, caller)).toEqual(controlPlaneNames(stack).map(() => status));
  const kubeletAnswer = async (caller) => {
    const url = `https://${stack.settings.nodes["worker-1"].address}:10250/pods`;
    return answerTo(stack, url, { ...caller, ca: await pkiFile(stack, "ca.crt") });
  };
  const edit = (changes) => (stack.settings = { ...stack.settings, ...changes });
  const editPki = (changes) => edit({ pki: { ...settings.pki, ...changes } });
  const withWorker = (more = {}) => ({
    ...settings.nodes,
    "worker-2": { ...labNodes("worker-2")["worker-2"], ...more },
  });

  test("users, a client of etcd and a new worker are accepted", async () => {
    ({ settings } = stack);
    editPki({ users: { ann: admin, bo: admin, cy: admin }, certificates: { backup } });
    edit({ nodes: withWorker() });
    await stack.bootHosts(["worker-2"]);
    await stack.up();

    kubeconfigs = await output("userKubeconfigs");
    for (const name of ["ann", "bo", "cy"]) old[name] = callerOf(kubeconfigs[name]);
    old.node = await kubeletOf("worker-2");
    for (const caller of Object.values(old)) await expectAnswer(caller, 200);
    const { certificate, privateKey } = (await output("certificates")).backup;
    old.backup = { cert: certificate, key: privateKey };
    expect(await etcdAnswers(stack, old.backup)).toContain(200);
    const said = await stack.on("cp-1", "bash /var/lib/keelson/bin/backup/take.sh");
    snapshot = basename(/^fact\tsnapshot\t(\S+)/m.exec(said)[1]);
  });

  test("a removed admin reads no Secret, also by an open watch, and the summary says so", async () => {
    const file = join(stack.folder, "ann.conf");
    writeFileSync(file, kubeconfigs.ann);
    const kubectl = ["kubectl", `--kubeconfig=${file}`];
    const path = "/api/v1/namespaces?watch=true&timeoutSeconds=1200";
    const watch = spawnInLab(stack.lab, [...kubectl, "get", "--raw", path]);
    watch.stderr.resume();
    await once(watch.stdout, "data");
    watch.stdout.resume();
    expect(await kubeletAnswer(old.ann)).toBe(200);

    editPki({ users: { bo: { groups: ["readers"] }, cy: admin } });
    const input = succeeded(await stack.pulumi("preview", "--json"));
    const summary = succeeded(await stack.run(["keelson", "summary"], { input }));
    expect(summary).toContain("1 user, `ann`: refused from now on");
    expect(summary).toContain("1 user, `bo`: earlier certificates are refused");
    expect(summary).toContain("1 certificate, `backup`: refused from now on");
    await stack.up();

    expect((await stack.run([...kubectl, "get", "secrets"])).code).not.toBe(0);
    const { stderr } = await stack.run([...kubectl, "get", "--raw", "/api/v1/secrets"]);
    expect(stderr).toContain("this certificate was revoked");
    expect(await kubeletAnswer(old.ann)).toBe(403);
    expect(watch.exitCode).not.toBeNull();
    await expectAnswer(old.bo, 403);
    await expectAnswer(await userNamed("bo"), 200);
    await expectAnswer(old.cy, 200);
    for (const answer of await etcdAnswers(stack, old.backup)) {
      expect(answer).toMatch(refusedHandshake);
    }
  });

  test("a removed worker is refused, and nothing restarts for it", async () => {
    edit({ nodes: settings.nodes, confirmNodeRemoval: ["worker-2"] });
    const restarted = await restartedBy(stack, () => stack.up(), controlPlaneNames(stack));
    expect(restarted.filter((name) => /kube-apiserver|etcd/.test(name))).toEqual([]);
    await expectAnswer(old.node, 403);
    await stack.expectNothingToDo();
  });

  test("names that come back work with their new certificates alone", async () => {
    delete stack.settings.confirmNodeRemoval;
    editPki({ users: { ...stack.settings.pki.users, ann: admin } });
    edit({ nodes: withWorker() });
    await stack.up();
    await expectNodesReady(stack);
    await expectAnswer(await userNamed("ann"), 200);
    await expectAnswer(await kubeletOf("worker-2"), 200);
    for (const name of ["ann", "node"]) await expectAnswer(old[name], 403);
  });

  test("a state that lacks the revocations takes them from the hosts", async () => {
    const state = JSON.parse(succeeded(await stack.pulumi("stack", "export")));
    const { inputs, outputs } = state.deployment.resources.find(
      ({ type, urn }) => type === "pulumi:index:Stash" && urn.endsWith("/revocations"),
    );
    // `restarts` stays, so that no API server restarts.
    for (const { input } of [inputs, outputs]) input.revoked = [];
    const file = join(stack.folder, "forgetful.state.json");
    writeFileSync(file, JSON.stringify(state));
    succeeded(await stack.pulumi("stack", "import", "--file", file));

    const restarted = await restartedBy(stack, () => stack.up(), controlPlaneNames(stack));
    expect(restarted.filter((name) => /kube-apiserver|etcd/.test(name))).toEqual([]);
    for (const name of ["ann", "bo", "node"]) await expectAnswer(old[name], 403);
    await expectAnswer(await userNamed("ann"), 200);
    await expectAnswer(await kubeletOf("worker-2"), 200);
    for (const answer of await etcdAnswers(stack, old.backup)) {
      expect(answer).toMatch(refusedHandshake);
    }
    await stack.expectNothingToDo();
  });

  test("the certificate API can issue to a name that was revoked", async () => {
    const file = join(stack.folder, "bo.key");
    const request = succeeded(
      await stack.run([
        ...["openssl", "req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
        ...["-nodes", "-keyout", file, "-subj", "/CN=bo"],
      ]),
    );
    await stack.apply({
      apiVersion: "certificates.k8s.io/v1",
      kind: "CertificateSigningRequest",
      metadata: { name: "bo" },
      spec: {
        request: btoa(request),
        signerName: "kubernetes.io/kube-apiserver-client",
        usages: ["client auth"],
      },
    });
    await stack.kubectl("certificate", "approve", "bo");
    const key = succeeded(await stack.run(["cat", file]));
    await eventually(async () => {
      const { status } = await stack.get("csr", "bo");
      old.issued = { cert: atob(status.certificate), key };
      await expectAnswer(old.issued, 200);
    });
  });

  test("a restore of an older snapshot lets nobody back in, and locks nobody out", async () => {
    edit({ restore: { requestedAt: "before the revocations", snapshot } });
    await stack.up();
    for (const name of ["ann", "bo", "node"]) await expectAnswer(old[name], 403);
    for (const caller of [old.cy, old.issued, await userNamed("ann")]) {
      await expectAnswer(caller, 200);
    }
  });

  test("a lost worker is refused", async () => {
    const node = await kubeletOf("worker-2");
    await stopHost("worker-2");
    stack.settings = {
      ...settings,
      nodes: withWorker({ lost: true }),
      confirmNodeRemoval: ["worker-2"],
    };
    await stack.up();
    await expectAnswer(node, 403);

    stack.settings = settings;
    await wipeHost(stack.lab, "worker-2");
    await stack.up();
    await expectNodesReady(stack);
    await stack.expectNothingToDo();
  });
}
