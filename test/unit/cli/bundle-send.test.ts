import * as fs from "node:fs";
import { Command } from "commander";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { type BundleOptions, makeBundle } from "../../../cli/bundle/bundle.ts";
import { addBundleCommand } from "../../../cli/bundle/command.ts";
import { keyFingerprint } from "../../../components/engine/ssh/known-hosts.ts";
import { newKey, startSshServer } from "../../contract/ssh-server.ts";
import { FakeHost } from "../../fixtures/hosts/fake-host.ts";
import { sha256, startUpstream } from "../../fixtures/upstream.ts";

// The host is a loopback server, whose stand-in for `sudo` moves $KEELSON to a temporary folder.
const [server, upstream] = [await startSshServer(), await startUpstream()];
const { host: address, port, privateKey, hostKey } = server.connection;
const operator = new FakeHost();
const folder = operator.path("bundle");
const kubelet = (version = "1.34.3") => `/dl.k8s.io/release/v${version}/bin/linux/arm64/kubelet`;
const blob = `keelson/bundle/blobs/${sha256(kubelet())}`;
let host: FakeHost;
let notes: string[] = [];

function writeConfig(ssh: object = {}, kubernetesVersion = "1.34.3") {
  const nodes = {
    "cp-1": { address: "192.0.2.11", role: "control-plane", ssh: { host: address, port: 1 } },
    "worker-1": { address: "192.0.2.21", ssh: { host: address, port, ...ssh } },
  };
  // With one image for all, there is less to send.
  const one = `${upstream.address}/one:1`;
  const overrides = { pause: one, haproxy: one, kubeProxy: one, coredns: one };
  const images = { registry: upstream.address, overrides };
  const settings = { ...upstream.settings, images, nodes, ssh: { user: "admin", privateKey } };
  const entries = Object.entries(settings).map(([key, value]) => [key, JSON.stringify(value)]);
  const config = [...entries, ["kubernetesVersion", kubernetesVersion]].map(([key, value]) => [
    `keelson:${key}`,
    { value },
  ]);
  host.write("config.json", JSON.stringify(Object.fromEntries(config)));
}

function pin(hostKey: string) {
  const resources = [
    { urn: "a:Hosts$pulumi:index:Stash::cluster/identity", outputs: { output: "ours" } },
    {
      urn: "a::cluster/worker-1/machine",
      type: "command:remote:Command",
      outputs: { connection: { hostKey } },
    },
  ];
  host.write("stack.json", JSON.stringify({ deployment: { resources } }));
}

const writeSudo = (input = "") =>
  host.fake("sudo", `shift\nexport KEELSON=${host.keelson} ROOT=${host.root}\n${input} "$@"`);
const run = (options: Partial<BundleOptions> = {}) =>
  makeBundle({ folder, node: ["worker-1"], ...options });
const outcome = async (options: Partial<BundleOptions> = {}) => (await run(options)).nodes[0];

/** As a run that was cut short would, and sooner. */
const copyAllBut = (left: string) => {
  fs.cpSync(`${folder}/blobs`, host.path("keelson/bundle/blobs"), { recursive: true });
  host.remove(left);
};

function newHost() {
  host = new FakeHost();
  notes = [];
  vi.spyOn(console, "error").mockImplementation((text) => notes.push(text));
  host.fake("pulumi", `cat ${host.root}/$1.json`);
  host.fake("uname", "echo aarch64");
  for (const command of ["systemctl", "ctr", "crictl"]) host.spy(command, "exit 1");
  host.write("stack.json", '{"deployment":{}}');
  writeSudo();
  writeConfig();
  vi.stubEnv("PATH", `${host.path("commands")}:/usr/bin:/bin`);
  vi.stubEnv("SSH_AUTH_SOCK", undefined);
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) {
    vi.stubEnv(name, undefined);
  }
  server.takeActivity();
  upstream.requests.length = 0;
}
function dropHost() {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  fs.rmSync(host.root, { recursive: true });
}

beforeAll(async () => {
  newHost();
  await run({ fetchOnly: true });
  dropHost();
});
beforeEach(newHost);
afterEach(dropHost);
afterAll(() => {
  server.stop();
  upstream.stop();
  fs.rmSync(operator.root, { recursive: true });
});

test("feeds a blank host with no network, and leaves it unclaimed", async () => {
  expect(await outcome({ sendOnly: true })).toMatchObject({ architecture: "arm64" });
  expect(notes).toContain(
    `worker-1 has no pinned host key yet, and showed ${keyFingerprint(hostKey.trim())}.`,
  );
  expect(fs.readdirSync(host.keelson)).toEqual(["bundle"]);
  expect([host.mode("keelson"), host.lines("calls")]).toEqual(["700", []]);

  const settings = { KUBELET_URL: upstream.url + kubelet(), KUBELET_CHECKSUM_URL: upstream.url };
  await host.call("host/download.sh", "download kubelet", settings);
  expect(host.read("keelson/downloads/kubelet/kubelet")).toBe(kubelet());
  expect(upstream.requests).toEqual([]);
});

test("sends only what is damaged or new, and removes what is old", async () => {
  copyAllBut(blob);
  host.write(blob, "damaged");
  expect(await outcome()).toMatchObject({ sent: { blobs: 1, bytes: kubelet().length } });
  writeConfig({}, "1.34.4");
  expect(await outcome()).toMatchObject({ sent: { blobs: 1 } });
  expect(host.read("keelson/bundle/list")).toContain(kubelet("1.34.4"));
  expect(host.has(blob)).toBe(false);
});

test.each([
  ["cut off", "head -c -1"],
  ["changed", "tr k K"],
])("keeps the earlier bundle when a blob arrives %s", async (_, filter) => {
  copyAllBut(blob);
  host.write("keelson/bundle/list", "earlier");
  const before = fs.readdirSync(host.path("keelson/bundle/blobs"));
  writeSudo(`if [ $2 = -c ]; then ${filter}; else cat; fi |`);
  expect((await outcome()).error).toContain("it arrived cut off or changed, and was discarded");
  expect(fs.readdirSync(host.path("keelson/bundle/blobs"))).toEqual(before);
  expect(host.read("keelson/bundle/list")).toBe("earlier");
});

test("loads the images into a running node's containerd, or says why not", async () => {
  copyAllBut(blob);
  pin(hostKey);
  host.write("keelson/claim", "ours/worker-1\n");
  host.settle("runtime", {});
  host.fake("systemctl", "");
  host.fake("ctr", '[ $4 = list ] || { echo "disk full"; exit 1; }');
  expect((await outcome()).error).toMatch(/did not load .*one:1 from the bundle: disk full/);
  host.spy("ctr", "[ $4 != import ] || cat >/dev/null");
  host.fake("crictl", "");
  expect(await outcome()).toMatchObject({ sent: { blobs: 0 } });
  expect(host.read("calls")).toContain("one:1 io.cri-containerd.pinned=pinned");
});

test.each([
  ["state", () => pin(newKey().public)],
  ["stack file", () => (pin(hostKey), writeConfig({ hostKey: newKey().public }))],
])("runs nothing on a host whose key is not the %s's", async (_, arrange) => {
  arrange();
  expect((await outcome()).error).toContain("the host's SSH key is not the pinned one");
  expect(server.takeActivity().scripts).toEqual([]);
});

test("does not take a state that it cannot read for an empty one", async () => {
  host.write("stack.json", "");
  await expect(run()).rejects.toThrow("did not print JSON");
  expect(server.takeActivity().dials).toBe(0);
});

test.each([
  ["belongs to another cluster", () => host.write("keelson/claim", "theirs/worker-1\n")],
  ["riscv64 architecture is not supported", () => host.fake("uname", "echo riscv64")],
  ["has 0.0 MB free", () => host.fake("df", "echo 0")],
  ["could not be inspected: no sudo", () => host.fake("sudo", "echo no sudo >&2; exit 1")],
])("sends nothing, and says: %s", async (words, arrange) => {
  arrange();
  expect((await outcome()).error).toContain(words);
  expect(host.has("keelson/bundle")).toBe(false);
});

test("with --send-only, names all that the folder lacks", async () => {
  writeConfig({}, "1.34.5");
  await expect(run({ sendOnly: true, image: [`${upstream.address}/a:1`] })).rejects.toThrow(
    /nothing was sent.*\n.*v1\.34\.5.*kubelet \(arm64\)\n.*\/a:1 \(arm64\)$/,
  );
  expect([upstream.requests, host.has("keelson")]).toEqual([[], false]);
});

test("feeds the others past a dead host, names missing packages, and fails", async () => {
  copyAllBut(blob);
  // Stands in for `command -v`, to which only nft is unknown.
  host.write("without-nft", 'command() { [ "$2" != nft ]; }');
  writeSudo(`BASH_ENV=${host.path("without-nft")}`);
  const log = vi.spyOn(console, "log").mockReturnValue();
  const program = new Command();
  addBundleCommand(program);
  await expect(
    program.parseAsync(["bundle", "--folder", folder], { from: "user" }),
  ).rejects.toThrow("The bundle is not complete for cp-1.");
  expect(log.mock.calls[0][0].split("\n")).toEqual([
    `${folder}: 5 files and 1 images, 0.0 MB downloaded`,
    expect.stringContaining("worker-1 (arm64): 0.1 MB sent. It lacks the packages nftables,"),
    expect.stringMatching(/^cp-1: .* is unreachable over SSH/),
  ]);
});
