import { readdirSync } from "node:fs";
import { describe } from "vitest";
import { claim, type FakeHost, test as base } from "../../../fixtures/hosts/fake-host.ts";
import { applyRuntime, equip } from "../../../fixtures/hosts/fake-runtime.ts";

const theirs = [
  "etc/containerd/config.toml",
  "etc/containerd/conf.d/gpu.toml",
  "etc/crictl.yaml",
  "etc/systemd/system/containerd.service.d/override.conf",
  "usr/local/bin/containerd",
  "var/lib/containerd/content/blob",
  "var/lib/containerd/.hidden",
];

const test = base.extend<{ host: FakeHost }>({
  host: async ({ host }, use) => {
    equip(host);
    for (const path of theirs) host.write(path, "theirs");
    for (const state of ["installed", "enabled", "active"])
      host.write(`services/containerd.${state}`);
    await use(host);
  },
});

const takeOver = { containerd: { takeOver: true } };
const tearDown = (host: FakeHost) => host.run("host/teardown.sh", [claim]);

/** Every file outside Keelson's folder with its content, and the state of the services. */
function stateOf(host: FakeHost): string[] {
  return ["etc", "opt", "usr", "var", "services"]
    .filter((folder) => host.has(folder))
    .flatMap((folder) => readdirSync(host.path(folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${parentPath}/${name}`.slice(host.root.length + 1))
    .map((path) => `${path} ${host.read(path)}`)
    .sort();
}

describe.concurrent("a containerd that the host already has", () => {
  test("is set aside, and a teardown puts it back as it was", async ({ host, expect }) => {
    const before = stateOf(host);
    expect(await applyRuntime(host, takeOver)).toEqual({ status: 0, output: "" });
    expect(host.read("usr/local/bin/containerd")).toBe("Keelson's");
    expect(readdirSync(host.path("etc/containerd"))).toEqual(["config.toml"]);
    expect(host.has("etc/systemd/system/containerd.service.d")).toBe(false);
    expect(readdirSync(host.path("var/lib/containerd"))).toEqual([".before-keelson"]);

    host.write("var/lib/containerd/content/image-of-a-pod");
    host.write("etc/containerd/notes", "added since");
    // The key is needed only for the first step.
    expect((await applyRuntime(host, {})).status).toBe(0);
    const { status, output } = await tearDown(host);
    expect(status, output).toBe(0);
    expect(stateOf(host)).toEqual(before);
    const [copy] = readdirSync(host.path("backups"));
    expect(host.read(`backups/${copy}/containerd/notes`)).toBe("added since");
  });

  test("stays off if it was off, though a run ended halfway", async ({ host, expect }) => {
    for (const state of ["enabled", "active"]) host.remove(`services/containerd.${state}`);
    const before = stateOf(host);
    host.fake("mv", 'case $* in */content) exit 1 ;; esac; PATH=${PATH#*:} exec mv "$@"');
    expect((await applyRuntime(host, takeOver)).status).toBe(1);
    expect(host.has("etc/containerd")).toBe(false);
    host.remove("commands/mv");
    expect(await applyRuntime(host, takeOver)).toEqual({ status: 0, output: "" });
    expect(await tearDown(host)).toEqual({ status: 0, output: "" });
    expect(stateOf(host)).toEqual(before);
  });

  test.for([
    { when: "the stack does not allow it", stack: {}, says: "Set containerd.takeOver to true" },
    {
      when: "it has a container",
      file: "run/containerd/io.containerd.runtime.v2.task/default/web/init.pid",
      says: "in use by default/web.",
    },
    { when: "ctr lists one", ctr: "echo shop", says: "in use by shop/shop." },
    { when: "Docker is enabled", file: "services/docker.enabled", says: "in use by Docker." },
    {
      when: "an older copy is in the way",
      file: "etc/crictl.yaml.before-keelson",
      says: "crictl.yaml.before-keelson is left from an earlier node",
    },
  ])("is not touched, by a teardown either, if $when", async (row, { host, expect }) => {
    if (row.file) host.write(row.file);
    if (row.ctr) host.fake("ctr", row.ctr);
    const before = stateOf(host);
    const { status, output } = await applyRuntime(host, row.stack ?? takeOver);
    expect(output).toContain(row.says);
    expect(status).toBe(1);
    expect(await tearDown(host)).toEqual({ status: 0, output: "" });
    expect(stateOf(host)).toEqual(before);
  });
});
