import { readdirSync } from "node:fs";
import { describe, expect } from "vitest";
import { features } from "../../../../stacks/features.ts";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const manifests = "etc/kubernetes/manifests";
const manifest = (name: string, namespace = "kube-system") =>
  `metadata:\n  name: ${name}\n  namespace: ${namespace}\n`;

async function survey(host: FakeHost, key: string): Promise<string[]> {
  const { status, output } = await host.survey(...features.flatMap(({ survey = [] }) => survey));
  expect(status, output).toBe(0);
  const facts = output.split("\n").map((line) => line.split("\t"));
  return facts.filter((fact) => fact[1] === key).map((fact) => fact.slice(2).join(" "));
}

async function record(host: FakeHost, unit: string, ...sets: string[]): Promise<void> {
  const stage = `mkdir -p "$folder/next"; : >"$folder/next/index"`;
  const steps = sets.map((words) => `${stage}; record "$folder" ${words}`).join("; ");
  const outcome = await host.call("host/file-set.sh", `folder=$KEELSON/units/${unit}; ${steps}`);
  expect(outcome).toEqual({ status: 0, output: "" });
}

describe("stray manifests", () => {
  const strays = { "copy of etcd": manifest('"etcd"'), "etcd.yaml.bak": "" };
  const others = {
    ".etcd.yaml.swp": manifest("etcd"),
    "etcd-backup.yaml": manifest("etcd-backup"),
    "etcd.yaml": manifest("etcd"),
    "shop.yaml": manifest("etcd", "shop"),
  };

  function litter(host: FakeHost, files: Record<string, string>): void {
    host.copyScripts();
    for (const [name, content] of Object.entries(files))
      host.write(`${manifests}/${name}`, content);
  }
  const setAside = (host: FakeHost) =>
    host.call("host/strays.sh", "set_strays_aside etcd", { MANIFESTS: host.path(manifests) });

  test("are moved to the backups, and other files stay", async ({ host }) => {
    litter(host, { ...strays, ...others });
    expect(await setAside(host)).toEqual({ status: 0, output: "" });
    expect(readdirSync(host.path(manifests))).toEqual(Object.keys(others));
    const [folder] = readdirSync(host.path("backups"));
    expect(readdirSync(host.path(`backups/${folder}`))).toEqual(Object.keys(strays));
  });

  test("leave no backup folder when there are none", async ({ host }) => {
    litter(host, others);
    expect(await setAside(host)).toEqual({ status: 0, output: "" });
    expect(host.has("backups")).toBe(false);
  });

  test("show in the survey by name", async ({ host }) => {
    litter(host, { ...strays, ...others });
    await record(host, "etcd", "d1");
    host.write(`keelson/units/etcd/good/files${host.path(manifests)}/etcd.yaml`);
    const names = (await survey(host, "drift")).map((line) => line.split(" is a second")[0]);
    expect(names).toEqual(["etcd copy of etcd", "etcd etcd.yaml.bak"]);
  });
});

describe("the survey", () => {
  test.for([
    { check: "exit 0", unknown: [] },
    { check: "exit 124", unknown: ["app gave no answer to its health check"] },
    { check: "exit 2", unknown: [expect.stringContaining("app could not be checked")] },
    { check: "printf 'fact\\tailment\\tapp\\tis down\\n'; exit 1", unknown: [] },
  ])("takes a health check that does $check for $unknown", async ({ check, unknown }, { host }) => {
    host.copyScripts();
    await record(host, "app", "d1");
    host.settle("app", {});
    host.fake("timeout", 'shift; exec "$@"');
    host.write("keelson/bin/host/unit-health.sh", check);
    expect(await survey(host, "unknown")).toEqual(unknown);
  });

  test("lists each digest and fingerprint once, the latest last", async ({ host }) => {
    host.copyScripts();
    await record(host, "app", "d1 f1", "d1 f2", "d2 f2", "d1 f1");
    expect(await survey(host, "unit")).toEqual(["app d1 d2 f2 d1 f1"]);
    expect(await survey(host, "fingerprint")).toEqual(["app f1"]);
  });

  test("reads a set that was recorded without a fingerprint file", async ({ host }) => {
    host.copyScripts();
    await record(host, "app", "d1", "d2");
    host.remove("keelson/units/app/good/fingerprint");
    expect(await survey(host, "unit")).toEqual(["app d2 d1 d2"]);
  });

  test("lists the last hundred of a long history", async ({ host }) => {
    host.copyScripts();
    await record(host, "app", "d1");
    const digests = Array.from({ length: 130 }, (_, index) => `d${index}`);
    host.write("keelson/units/app/history", `${digests.join("\n")}\n`);
    expect(await survey(host, "unit")).toEqual([`app d1 ${digests.slice(30).join(" ")}`]);
  });

  test.for([
    ["POD_MTU=''\n", ""],
    ["API_URL=https://api?a=b\nPOD_MTU=1400\n", "1400"],
  ])("reads the MTU from %j", async ([settings, mtu], { host }) => {
    host.copyScripts();
    host.write("keelson/settings/pod-network.env", settings);
    expect(await survey(host, "pod-mtu")).toEqual([mtu]);
  });

  test("names what uses a containerd that is not Keelson's", async ({ host }) => {
    host.copyScripts();
    host.remove("keelson/claim");
    host.fake(
      "systemctl",
      'case $* in "cat containerd" | *"is-enabled docker"*) ;; *) exit 1 ;; esac',
    );
    host.write("run/containerd/io.containerd.runtime.v2.task/moby/web/init.pid");
    expect(await survey(host, "containerd-user")).toEqual(["moby/web", "Docker"]);
  });

  test("lists the roster's nodes, however its JSON is laid out", async ({ host }) => {
    host.copyScripts();
    const roster = JSON.stringify({ b: { labels: { x: "y" } }, a: {} }, null, 2);
    host.write(`keelson/units/roster/good/files${host.keelson}/roster.json`, roster);
    expect(await survey(host, "rostered")).toEqual(["b", "a"]);
  });

  test("finds a cordon that a power cut left", async ({ host }) => {
    host.copyScripts();
    await record(host, "kubelet", "d1");
    host.write("keelson/vacated");
    expect(await survey(host, "drift")).toEqual(["kubelet the node was left cordoned none"]);
  });

  test("gives a changed file the effect that its Unit noted for it", async ({ host }) => {
    host.copyScripts();
    await record(host, "app", "d1");
    const effects = ["restart", "reload", "none"];
    host.write(
      "keelson/units/app/good/index",
      effects.map((each) => `${host.path(each)} 600 ${each}\n`).join(""),
    );
    host.write("reload", "edited");
    expect(await survey(host, "drift")).toEqual([
      "app restart was deleted from the host restart",
      "app reload was edited on the host reload",
      "app none was deleted from the host none",
    ]);
  });
});
