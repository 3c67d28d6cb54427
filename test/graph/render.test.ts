import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import ssh2 from "ssh2";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { addRenderCommand } from "../../cli/render/command.ts";
import { filesOf } from "../../cli/render/files.ts";
import { toText } from "../../cli/render/output.ts";
import { filesIn } from "../fixtures/bundles.ts";
import { installerFor } from "../fixtures/engine.ts";
import { recoveryKey } from "../fixtures/keys.ts";
import { declareCluster } from "../fixtures/mock-cluster.ts";
import { editNode, nodeMap, nodeOf, specOf } from "../fixtures/specs.ts";

const folder = fs.mkdtempSync(join(tmpdir(), "keelson-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));
afterEach(() => void vi.unstubAllEnvs());

function stackFile(changes: object) {
  const file = join(folder, "Pulumi.test.yaml");
  const config = { kubernetesVersion: "1.34.3", nodes: nodeMap(3, 1), ...changes };
  fs.writeFileSync(file, JSON.stringify({ config }));
  return file;
}

async function run(...words: string[]) {
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  onTestFinished(() => void vi.restoreAllMocks());
  const program = new Command();
  addRenderCommand(program);
  await program.parseAsync(["render", ...words], { from: "user" });
  return log.mock.lastCall[0];
}

test("render has every file of the graph, although the stack's secrets are encrypted", async () => {
  const settingsWith = (secret: unknown) => ({
    api: { floatingAddress: "192.0.2.10", endpoint: "localhost:1" },
    images: { credentials: { "registry.example": { username: "me", password: secret } } },
    backup: {
      recoveryKey,
      s3: {
        endpoint: "https://s3.example",
        bucket: "abc",
        accessKeyId: "A",
        secretAccessKey: secret,
      },
    },
    proxy: { url: "http://proxy.example:3128", username: "me", password: secret },
    rotation: { ca: { generation: 2, stage: "trust" } },
  });
  const { commands, errors } = await declareCluster(specOf(settingsWith("hunter2")), {
    preview: true,
    visit: () => ({ problem: { path: "", message: "" }, lacksAccess: true }),
  });
  const sent = commands
    .filter(({ id, plain }) => id.startsWith("cp-2/") && typeof plain.stdin === "string")
    .filter(({ id }) => id !== "cp-2/revocations")
    .flatMap(({ id, plain }) =>
      filesIn(plain.stdin).map((file) => ({ unit: id.slice(5), ...file })),
    );
  const units = [...new Set(sent.map(({ unit }) => unit))];
  expect(errors).toEqual([]);
  expect(units).toEqual(expect.arrayContaining(["floating-address", "rotation", "scripts"]));

  const file = stackFile(settingsWith({ secure: "abc" }));
  const { files, withheld } = filesOf({ file, node: "cp-2", units });
  const byPath = (list) => Object.fromEntries(list.map((each) => [each.path, each]));
  const scripts = installerFor(nodeOf(specOf(), "cp-2")).files.map((script) => ({
    unit: "scripts",
    mode: "600",
    ...script,
  }));
  expect(byPath(files)).toEqual(byPath([...scripts, ...sent]));
  // A preview does not know the credentials.
  const up = await declareCluster(specOf(settingsWith("hunter2")));
  const secret = ["cp-2/credentials", "cp-2/revocations"]
    .flatMap((name) => filesIn(up.commands.find(({ id }) => id === name).inputs.stdin))
    .map(({ path }) => path.replace(/^.*?\/credentials\/\w+/, ""));
  const named = filesOf({ file, node: "cp-2" }).withheld.map(({ path }) => path);
  expect(named.sort()).toEqual([...new Set(secret)].sort());
  expect(byPath(withheld)).toMatchObject({
    "/etc/kubernetes/pki/ca.key": { unit: "kube-controller-manager", mode: "600" },
    "/var/lib/keelson/s3/secret": { unit: "backup" },
    "/var/lib/keelson/sealed-keys.age": { unit: "backup" },
  });
  expect(JSON.stringify({ files, withheld })).not.toMatch(/-----BEGIN PRIVATE KEY-----\\n\w/);
});

test("it fills a folder, without a secret and without dialling a host, the API or the agent", async () => {
  const dialled = vi.fn((socket) => socket.destroy());
  const host = createServer(dialled).listen(0, "127.0.0.1");
  const agent = createServer(dialled).listen(join(folder, "agent"));
  onTestFinished(() => [host, agent].forEach((server) => server.close()));
  await once(host, "listening");
  vi.stubEnv("SSH_AUTH_SOCK", agent.address());

  const privateKey = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 }).private;
  const ssh = { host: "127.0.0.1", port: host.address().port, privateKey };
  const transfer = { auth: { password: "hunter2" } };
  const file = stackFile({
    ...editNode("cp-1", { ssh: { ...ssh, bastion: ssh } }, nodeMap(1, 0)),
    api: { endpoint: `localhost:${ssh.port}` },
    containerd: { config: { plugins: { "io.containerd.transfer.v1.local": transfer } } },
  });
  const output = join(folder, "out");
  const { files } = JSON.parse(await run(file, "cp-1", "--output", output, "--json"));
  expect(dialled).not.toHaveBeenCalled();

  const written = fs
    .readdirSync(output, { recursive: true })
    .filter((path) => fs.statSync(join(output, path)).isFile());
  expect(written.map((path) => `/${path}`).sort()).toEqual(files.map(({ path }) => path).sort());
  expect(written).toContain("etc/kubernetes/manifests/etcd.yaml");
  expect(written.join()).not.toMatch(/\.key|\.sh/);
  const containerd = join(output, "etc/containerd/config.toml");
  expect(fs.readFileSync(containerd, "utf8")).toContain('password = "[secret]"');
  expect(fs.statSync(containerd).mode & 0o777).toBe(0o600);
  await expect(run(file, "cp-1", "--output", output)).rejects.toThrow("exists, and is never");
});

test("it names the nodes or the Units that there are", async () => {
  const file = stackFile(editNode("worker-2", { lost: true }, nodeMap(1, 2)));
  await expect(run(file, "cp-9")).rejects.toThrow('no node "cp-9". Name one of cp-1, worker-1.');
  await expect(run(file, "worker-2")).rejects.toThrow("is marked lost");
  await expect(run(file, "worker-1", "--unit", "kubelet,etcd")).rejects.toThrow(
    /no Unit "etcd". Its Units are balancer, .*kubelet/,
  );
});

test("as text, each file has a heading", () => {
  const file = { unit: "etcd", path: "/a", mode: "600", effect: "none", content: "x\n" };
  expect(toText([file, { ...file, path: "/b" }])).toBe(
    "==> /a (etcd, mode 600) <==\nx\n\n==> /b (etcd, mode 600) <==\nx",
  );
});
