import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { Command } from "commander";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { addKubeconfigCommand } from "../../../cli/kubeconfig/command.ts";
import { merge } from "../../../cli/kubeconfig/merge.ts";
import { readPulumiJson } from "../../../cli/pulumi/spawn.ts";
import { renderKubeconfig } from "../../../components/pki/render.ts";

vi.mock("../../../cli/pulumi/spawn.ts", () => ({ readPulumiJson: vi.fn() }));
vi.mock("../../../cli/pulumi/run.ts", () => ({
  readDeployment: () => ({ identity: "11111111-a" }),
}));

const outputOf = (changes = {}) =>
  renderKubeconfig({
    ...{ cluster: "prod", user: "admin", server: "https://192.0.2.11:6443" },
    ...{ authority: "ca", certificate: "certificate", key: "key", ...changes },
  });
const prod = { text: outputOf(), identity: "11111111-a" };
const existing = `# Mine.
apiVersion: v1
clusters:
- cluster:
    insecure-skip-tls-verify: yes
    server: https://192.0.2.99
  name: work
contexts:
- context: { cluster: work, user: me }
  name: work
current-context: work
kind: Config
preferences:
users:
- name: me
  user:
    token: "0123"
    username: 010
`;

let folder: string, path: string;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), "keelson-"));
  path = join(folder, "config");
  vi.stubEnv("HOME", folder);
  vi.stubEnv("KUBECONFIG", "");
});
afterEach(() => {
  fs.rmSync(folder, { recursive: true });
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const textAt = (file = path) => fs.readFileSync(file, "utf8");
const namesIn = (file = path) => {
  const { clusters, users, contexts } = parse(textAt(file));
  return [clusters, users, contexts].map((list) => list.map(({ name }) => name).join());
};

async function run(...words: string[]) {
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  const program = new Command();
  addKubeconfigCommand(program);
  await program.parseAsync(["kubeconfig", ...words], { from: "user" });
  return log.mock.lastCall[0];
}
const outputs = { kubeconfig: prod.text, userKubeconfigs: { ann: outputOf({ user: "ann" }) } };

test("prints the admin's or a user's, and writes nothing", async () => {
  vi.mocked(readPulumiJson).mockReturnValue(outputs);
  expect(`${await run("--stack", "prod")}\n`).toBe(prod.text);
  expect(readPulumiJson).toHaveBeenLastCalledWith(["stack", "output", "--json"], "prod");
  expect(JSON.parse(await run("--user", "ann", "--json"))["current-context"]).toBe("ann@prod");
  await expect(run("--user", "constructor")).rejects.toThrow("It has ann.");
  await expect(run("--use")).rejects.toThrow("Add --merge");
  vi.mocked(readPulumiJson).mockReturnValue({});
  await expect(run("--merge")).rejects.toThrow("run pulumi up first");
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("makes ~/.kube/config for the user alone, where users of one cluster share its entry", async () => {
  vi.mocked(readPulumiJson).mockReturnValue(outputs);
  expect(await run("--merge")).toBe("admin@prod");
  expect(await run("--merge", "--user", "ann")).toBe("ann@prod");
  const file = join(folder, ".kube/config");
  expect(namesIn(file)).toEqual(["prod", "admin@prod,ann@prod", "admin@prod,ann@prod"]);
  expect(parse(textAt(file))).toMatchObject({ kind: "Config", "current-context": "admin@prod" });
  expect(parse(textAt(file)).users[0]).toMatchObject(parse(prod.text).users[0]);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(fs.readdirSync(join(folder, ".kube"))).toEqual(["config"]);
});

test("only adds lines to a file, and switches the context only when asked", async () => {
  fs.writeFileSync(path, existing, { mode: 0o644 });
  expect(await merge(prod, [path])).toMatchObject({ isCurrent: false, changed: [path] });
  const old = existing.split("\n");
  const rest = textAt()
    .split("\n")
    .reduce((left, line) => left.slice(Number(line === left[0])), old);
  expect(rest).toEqual([]);
  expect(fs.statSync(path).mode & 0o777).toBe(0o600);
  expect((await merge(prod, [path])).changed).toEqual([]);
  await merge({ ...prod, use: true }, [path]);
  expect(parse(textAt())["current-context"]).toBe("admin@prod");
});

test("a later merge follows a new CA and address, and keeps the name and the namespace", async () => {
  await merge({ ...prod, name: "010" }, [path]);
  fs.writeFileSync(path, textAt().replace(/^( +)cluster: "010"$/m, "$&\n$1namespace: shop"));
  const text = outputOf({ authority: "new", server: "https://192.0.2.10:6443" });
  expect((await merge({ ...prod, text }, [path])).context).toBe("admin@010");
  expect(parse(textAt())).toMatchObject({
    clusters: [{ name: "010", cluster: parse(text).clusters[0].cluster }],
    contexts: [{ context: { cluster: "010", user: "admin@010", namespace: "shop" } }],
  });
});

test("keeps all of other entries, also what kubectl does not know", async () => {
  const extensions = [{ name: "tool", extension: { since: 3 } }];
  const exec = { command: "./bin/login", args: ["--as", "007"], env: null };
  const before = {
    preferences: { colors: true },
    unknown: [1],
    extensions,
    clusters: [{ name: "work", cluster: { "certificate-authority": "../ca.crt", extensions } }],
    users: [{ name: "me", user: { exec, tokenFile: "token", unknown: true } }],
    contexts: [{ name: "work", context: { cluster: "work", user: "me", extensions } }],
    "current-context": "work",
  };
  fs.writeFileSync(path, stringify(before, { aliasDuplicateObjects: false }));
  await merge(prod, [path]);
  expect(parse(textAt())).toEqual({
    ...before,
    clusters: [...before.clusters, expect.anything()],
    users: [...before.users, expect.anything()],
    contexts: [...before.contexts, expect.anything()],
  });
});

test("a later merge keeps the fields that a user added, unless kubectl would refuse them", async () => {
  await merge(prod, [path]);
  const config = parse(textAt());
  const [{ cluster }, { user }] = [config.clusters[0], config.users[0]];
  Object.assign(cluster, { "disable-compression": true, unknown: 1 });
  Object.assign(user, { as: "viewer" });
  const expected = structuredClone(config);
  Object.assign(cluster, { "insecure-skip-tls-verify": true, "certificate-authority": "ca.crt" });
  Object.assign(user, { "client-certificate": "my.crt", "client-key": "my.key" });
  fs.writeFileSync(path, stringify(config));
  await merge(prod, [path]);
  expect(parse(textAt())).toEqual(expected);
});

test("another cluster with the same name and address gets a name of its own", async () => {
  const twin = { text: outputOf({ key: "other" }), identity: "22222222-b" };
  for (const source of [prod, twin, prod, twin]) await merge(source, [path]);
  expect(namesIn()[0]).toBe("prod,prod-22222222");
  expect(parse(textAt()).users[0]).toMatchObject(parse(prod.text).users[0]);
});

test.each([
  ["cluster", "prod"],
  ["user", "admin@prod"],
  ["context", "admin@prod"],
])("another tool's %s keeps its name, in any file of the list", async (kind, name) => {
  const other = join(folder, "other");
  const text = `${kind}s:\n- name: ${name}\n  ${kind}: { a: b }\n`;
  fs.writeFileSync(path, "");
  fs.writeFileSync(other, text);
  await expect(merge({ ...prod, name: "prod" }, [path, other])).rejects.toThrow(`${kind} ${name}`);
  expect((await merge(prod, [path, other])).context).toBe("admin@prod-11111111");
  expect(textAt(other)).toBe(text);
});

test("a copy of the output is taken over", async () => {
  fs.writeFileSync(path, prod.text);
  await merge(prod, [path]);
  await merge({ ...prod, text: outputOf({ certificate: "renewed" }) }, [path]);
  expect(namesIn()).toEqual(["prod", "admin@prod", "admin@prod"]);
});

test("a copy of the output keeps the extensions of other tools", async () => {
  const config = parse(prod.text);
  config.contexts[0].context.extensions = [{ name: "tool", extension: { since: 3 } }];
  fs.writeFileSync(path, stringify(config));
  expect((await merge(prod, [path])).context).toBe("admin@prod");
  const { extensions } = parse(textAt()).contexts[0].context;
  expect(extensions.map(({ name }) => name)).toEqual(["tool", "keelson.io/cluster"]);
});

test("in a list, new entries go to the first file that exists, and old ones stay put", async () => {
  const [absent, second] = [join(folder, "absent"), join(folder, "second")];
  vi.mocked(readPulumiJson).mockReturnValue(outputs);
  vi.stubEnv("KUBECONFIG", ["", "/dev/null", path, second].join(delimiter));
  await run("--merge");
  expect(fs.readdirSync(folder)).toEqual(["second"]);

  fs.writeFileSync(path, existing);
  const renewed = { ...prod, text: outputOf({ key: "new" }) };
  expect((await merge(renewed, [absent, path, second])).changed).toEqual([second]);
  await merge({ text: outputOf({ cluster: "test" }), identity: "3" }, [absent, path, second]);
  expect([namesIn()[0], namesIn(second)[0]]).toEqual(["work,test", "prod"]);
});

test.each([existing, undefined])("a link stays a link %#", async (text) => {
  const target = join(folder, "target");
  if (text) fs.writeFileSync(target, text);
  fs.symlinkSync("target", path);
  await merge(prod, [path, target].slice(0, text ? 2 : 1));
  expect(fs.readlinkSync(path)).toBe("target");
  expect(namesIn(target)[0]).toMatch(/prod$/);
});

test.each([
  "# Nothing yet.\n",
  "{}\n",
  "\ufeffapiVersion: v1\r\nclusters: null\r\nusers: []\r\ncontexts:\r\ncurrent-context: ''\r\n",
])("fills %j", async (text) => {
  fs.writeFileSync(path, text);
  expect((await merge(prod, [path])).isCurrent).toBe(true);
  expect(namesIn()).toEqual(["prod", "admin@prod", "admin@prod"]);
});

test.each(["# Mine.\n", "# Mine.\n---\n", "---\n# Mine.\n"])(
  "keeps the comment of %j",
  async (text) => {
    fs.writeFileSync(path, text);
    await merge(prod, [path]);
    expect(textAt()).toContain("# Mine.\n");
    expect(namesIn()[0]).toBe("prod");
  },
);

test("JSON stays JSON", async () => {
  const before = parse(existing);
  fs.writeFileSync(path, JSON.stringify(before));
  await merge(prod, [path]);
  expect(JSON.parse(textAt()).users).toEqual([...before.users, expect.anything()]);
});

test.each(["users: [ token: hunter2", "kind: Pod\n", "users: hunter2\n", "a: 1\n---\nb: 2\n"])(
  "refuses %j without quoting or changing it",
  async (text) => {
    fs.writeFileSync(path, text);
    const error = await merge(prod, [path]).catch((error) => error);
    expect(error.message).toMatch(/is not a valid kubeconfig/);
    expect(error.message).not.toContain("hunter2");
    expect(textAt()).toBe(text);
  },
);

test("waits for kubectl's lock, and keeps what kubectl wrote meanwhile", async () => {
  fs.writeFileSync(`${path}.lock`, "");
  await expect(merge(prod, [path], 0)).rejects.toThrow(`remove ${path}.lock`);
  const merged = merge(prod, [path]);
  fs.writeFileSync(path, existing);
  fs.rmSync(`${path}.lock`);
  await merged;
  expect(namesIn()[0]).toBe("work,prod");
  expect(fs.readdirSync(folder)).toEqual(["config"]);
});
