import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateIdentity } from "age-encryption";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { wipeHost } from "../../../lab/index.ts";
import { recoveryKey } from "../../fixtures/keys.ts";
import { pkiFile } from "../support/callers.ts";
import { etcdctl, eventually, expectNodesReady, restartedBy, webPod } from "../support/cluster.ts";
import { keelson } from "../support/keelson.ts";
import { bucketObjects, identityOn } from "../support/object-store.ts";
import { expectOnlyNewCaPublished } from "../support/rotation-checks.ts";
import { succeeded } from "../support/stack.ts";
import { backUp, takeOn } from "./restore.ts";

const createSecret = (stack, name) =>
  stack.kubectl("create", "secret", "generic", name, "--from-literal=word=swordfish");

async function outputsOf(stack) {
  return JSON.parse(succeeded(await stack.pulumi("stack", "output", "--json", "--show-secrets")));
}

function getSecret(stack, name, kubeconfig) {
  const file = join(stack.folder, "earlier-kubeconfig");
  writeFileSync(file, kubeconfig);
  const flags = [`--kubeconfig=${file}`, "--request-timeout=60s", "--output=jsonpath={.data.word}"];
  return stack.run(["kubectl", "get", "secret", name, ...flags]);
}

async function expectReadable(stack, name, kubeconfig) {
  expect(atob(succeeded(await getSecret(stack, name, kubeconfig)))).toBe("swordfish");
}

/**
 * Needs cp-1 and worker-1, and keys of the first generation. Leaves three of them at the second,
 * and a recovery key.
 */
export function restoreAcrossRotation(stack) {
  const keys = ["ca", "serviceAccountKey", "encryptionKey"];
  const state = (name) => join(stack.folder, `${name}.state.json`);
  const exportAs = async (name) =>
    succeeded(await stack.pulumi("stack", "export", "--file", state(name)));
  const importFrom = async (name) =>
    succeeded(await stack.pulumi("stack", "import", "--file", state(name)));
  const old = {};

  beforeAll(async () => {
    if (!stack.settings.backup?.recoveryKey) {
      stack.settings.backup = { ...stack.settings.backup, recoveryKey };
      await stack.up();
    }
    await createSecret(stack, "antique");
    old.snapshot = await takeOn(stack, "cp-1");
    old.kubeconfig = readFileSync(stack.kubeconfig, "utf8");
    old.authority = await pkiFile(stack, "ca.crt");
    await exportAs("before");
    for (const stage of ["trust", "switch", "retire"]) {
      const steps = Object.fromEntries(keys.map((key) => [key, { generation: 2, stage }]));
      stack.settings.rotation = { ...stack.settings.rotation, ...steps };
      await stack.up();
    }
  });

  test("a state from before a rotation is refused at preview, and its up delivers nothing", async () => {
    const staged = () => stack.on("cp-1", "ls /var/lib/keelson/credentials");
    const credentials = await staged();
    await exportAs("after");
    await importFrom("before");
    try {
      const said = await stack.refusalOf({});
      for (const key of keys) {
        expect(said).toContain(`rotation.${key}: this stack's state lacks the key of generation 2`);
      }
      expect(await stack.failingUp()).toContain("this stack's state lacks the key");
      expect(await staged()).toBe(credentials);
    } finally {
      await importFrom("after");
    }
    await stack.expectNothingToDo();
  });

  test("a snapshot from before the retirement is refused with another recovery key", async () => {
    const { settings } = stack;
    stack.settings = {
      ...settings,
      backup: { ...settings.backup, recoveryKey: await generateIdentity() },
      restore: { requestedAt: "before the rotation", snapshot: old.snapshot },
    };
    let said;
    const restarted = await restartedBy(stack, async () => {
      said = await stack.failingUp().finally(() => (stack.settings = settings));
    });
    expect(said).toContain("backup.recoveryKey: does not open the keys in this snapshot");
    expect(restarted).toEqual([]);
  });

  test("it restores with the right one, and no retired key is trusted again", async () => {
    await stack.kubectl("delete", "secret", "antique");
    const { restore } = stack.settings;
    stack.settings.restore = { requestedAt: "before the rotation", snapshot: old.snapshot };
    await stack.up();

    await expectReadable(stack, "antique", readFileSync(stack.kubeconfig, "utf8"));
    expect(await stack.on("cp-1", `${etcdctl} get /registry/secrets/default/antique`)).toContain(
      "k8s:enc:secretbox:v1:g2-",
    );
    const names = await stack.on("cp-1", "grep name: /etc/kubernetes/apiserver/encryption.yaml");
    expect(names.match(/\bg\d+/g)).toEqual(["g2"]);
    expect((await getSecret(stack, "antique", old.kubeconfig)).stderr).toContain(
      "must be logged in",
    );
    await expectOnlyNewCaPublished(stack, "client-ca-file", "ca.crt", old.authority);
    await eventually(() => stack.expectNothingToDo());
    stack.settings.restore = restore;
  });
}

/**
 * Needs cp-1, worker-1 and `startObjectStore`. It comes last: the hosts end as the nodes new-cp-1
 * and new-worker-1, of a new stack.
 */
export function restoreIntoNewStack(stack) {
  const old = {};

  beforeAll(async () => {
    // As a user has it: made by the command, and encrypted with the passphrase.
    succeeded(await keelson(stack, "recovery-key", "--replace"));
    const written = parse(readFileSync(stack.file, "utf8")).config["keelson:backup"].recoveryKey;
    expect(Object.keys(written)).toEqual(["secure"]);
    stack.settings.backup.recoveryKey = written;
    stack.settings.pki = {
      ...stack.settings.pki,
      users: { ada: { groups: ["keelson:cluster-admins"] } },
    };
    await stack.up();

    await createSecret(stack, "treasure");
    const { spec, metadata } = webPod("survivor");
    await stack.apply({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: metadata.labels }, template: { metadata, spec } },
    });
    await stack.kubectl("rollout", "status", "deployment/survivor");
    old.outputs = await outputsOf(stack);
    old.identity = await identityOn(stack, "cp-1");
    // This covers the period in the old folder.
    await stack.on("cp-1", "systemctl start keelson-backup");
    old.snapshot = await takeOn(stack, "cp-1");
  });

  async function expectOldKubeconfigsWork() {
    await expectReadable(stack, "treasure", old.outputs.kubeconfig);
    await expectReadable(stack, "treasure", old.outputs.userKubeconfigs.ada);
  }

  test("no host has the recovery key, and an unchanged stack seals nothing anew", async () => {
    const search =
      "grep -rl AGE-SECRET-KEY /var/lib/keelson/units /var/lib/keelson/credentials || true";
    expect(await stack.on("cp-1", search)).toBe("");
    await stack.expectNothingToDo();
  });

  test("a new stack does not take over hosts that run the cluster", async () => {
    succeeded(await stack.pulumi("stack", "rm", "--yes", "--force", "--preserve-config"));
    succeeded(await stack.run(["pulumi", "stack", "init", stack.name], { cwd: stack.folder }));
    stack.settings.restore = { requestedAt: "the worst day", snapshot: old.snapshot };
    expect(await stack.refusalOf({})).toContain("a new stack restores only onto blank hosts");
  });

  test("with every host wiped, it brings everything back from the bucket, under other names", async () => {
    const hosts = Object.entries(stack.settings.nodes);
    await Promise.all(hosts.map(([name]) => wipeHost(stack.lab, name)));
    old.objects = bucketObjects(stack);
    stack.settings.nodes = Object.fromEntries(
      hosts.map(([name, { address, role = "worker" }]) => [`new-${name}`, { address, role }]),
    );
    const backup = { ...stack.settings.backup, recoveryKey: await generateIdentity() };
    expect(await stack.refusalOf({ backup })).toContain("backup.recoveryKey: does not open");
    expect(await stack.preview()).toContain(`takes over the keys of the cluster ${old.identity}`);

    await stack.up();
    await expectOldKubeconfigsWork();
    expect((await outputsOf(stack)).caCertificate).toBe(old.outputs.caCertificate);
    await eventually(async () => {
      await expectNodesReady(stack);
      const { items } = await stack.get("pods", "--selector=app=survivor");
      expect(items.map(({ spec, status }) => [spec.nodeName, status.phase])).toEqual([
        [expect.stringMatching(/^new-/), "Running"],
      ]);
    });
    await eventually(() => stack.expectNothingToDo());
  });

  test("it claims hosts under its own identity, and writes and prunes only its own folder", async () => {
    const identity = await identityOn(stack, "cp-1");
    expect(identity).toMatch(/^restored-/);
    expect(identity).not.toBe(old.identity);
    await stack.on("cp-1", "systemctl start keelson-backup");
    const objects = bucketObjects(stack);
    expect(objects.filter((path) => !path.startsWith(`${identity}/`))).toEqual(old.objects);
    expect(objects).toContainEqual(expect.stringMatching(`^${identity}/.*-scheduled.db$`));
  });

  test("the keys stay without the restore entry, and can be rotated and backed up", async () => {
    delete stack.settings.restore;
    const generation = (stack.settings.rotation?.ca?.generation ?? 1) + 1;
    stack.settings.rotation = { ...stack.settings.rotation, ca: { generation, stage: "trust" } };
    await stack.up();
    await expectOldKubeconfigsWork();
    expect((await outputsOf(stack)).caCertificate).toContain(old.outputs.caCertificate);
    expect(readFileSync(await backUp(stack, "recovered.db")).includes("BEGIN AGE")).toBe(true);
  });
}
