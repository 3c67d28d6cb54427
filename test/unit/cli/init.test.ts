import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Command } from "commander";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { addInitCommand } from "../../../cli/init/command.ts";
import { entriesOf } from "../../../cli/init/host-list.ts";
import { init } from "../../../cli/init/init.ts";
import { readStackFile } from "../../../cli/stack-file/read.ts";

const records = {
  "a.corp.example": ["192.0.2.1"],
  "b.corp.example": ["192.0.2.2"],
  "a.lab.example": ["192.0.2.3"],
  pool: ["192.0.2.8", "192.0.2.9"],
  self: ["127.0.1.1"],
};
vi.mock("node:dns/promises", () => ({
  lookup: async (name) => records[name].map((address) => ({ address })),
}));

let folder: string, file: string, notes: string[];
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), "keelson-"));
  file = join(folder, "Pulumi.prod.yaml");
  notes = [];
  fs.writeFileSync(join(folder, "Pulumi.yaml"), "name: keelson\n");
});
afterEach(() => {
  fs.rmSync(folder, { recursive: true });
  vi.restoreAllMocks();
});

async function specFrom(list: string, options = {}) {
  const note = (text) => notes.push(text);
  const entries = entriesOf(list, "hosts");
  await init({ entries, folder, note, kubernetesVersion: "1.34.3", stack: "prod", ...options });
  return readStackFile(file);
}
const described = ({ nodes }) =>
  nodes.map(({ name, address, ssh }) => `${name} ${address} ${ssh.user}@${ssh.host}:${ssh.port}`);
const membersOf = ({ nodes }) =>
  nodes.filter(({ role }) => role === "control-plane").map(({ name }) => name);
const addresses = (count: number, start = "192.0") =>
  Array.from({ length: count }, (_, i) => `${start}.${2 + (i >> 7)}.${1 + (i % 128)}`).join("\n");
const named = (...names: string[]) => names.map((name, i) => `192.0.2.${i + 1} ${name}`).join("\n");

describe("the list", () => {
  test.each([
    "a.corp.example\nB.corp.example.",
    "```text\na.corp.example, b.corp.example\n```",
    "192.0.2.1 a.corp.example a # first\r\n\r\n192.0.2.2\tb\r\n",
    "127.0.0.1 localhost\n127.0.1.1 me\n::1 localhost\nfe00::0 ip6-localnet\nff02::1 ip6-allnodes\n192.0.2.1 a\n2001:db8::1 a\n192.0.2.2 b",
    '\ufeffsep=,\nName,IP address,Notes\n"a","192.0.2.1"\nb;192.0.2.2',
    "| Host | IP |\n|---|---|\n| a | 192.0.2.1 |\n| b | `192.0.2.2` |",
    "- a: 192.0.2.1\n- b=192.0.2.2\n- b=192.0.2.2",
    "; mine\n1. a\u00a0192.0.2.1\u200b\n2. ssh root@b.corp.example",
  ])("may be %j", async (list) => {
    expect(described(await specFrom(list))).toEqual([
      "a 192.0.2.1 root@192.0.2.1:22",
      "b 192.0.2.2 root@192.0.2.2:22",
    ]);
  });

  test("gives each host its login, over the flags", async () => {
    const list = `admin@192.0.2.4:2200\nssh://b.corp.example:23\n192.0.2.5\nc 192.0.2.6 me@gate.example:24\nd=no@192.0.2.7`;
    expect(described(await specFrom(list, { user: "ubuntu", controlPlane: "1" }))).toEqual([
      "b 192.0.2.2 ubuntu@192.0.2.2:23",
      "c 192.0.2.6 me@gate.example:24",
      "cp-1 192.0.2.4 admin@192.0.2.4:2200",
      "d 192.0.2.7 no@192.0.2.7:22",
      "worker-1 192.0.2.5 ubuntu@192.0.2.5:22",
    ]);
    expect(notes).toContain("b.corp.example is 192.0.2.2 to this machine.");
  });

  test("names stay distinct, and stay text", async () => {
    const list =
      "a.corp.example\na.lab.example\n192.0.2.4 1e3\n192.0.2.5 worker-1\n192.0.2.6\n192.0.2.7 null";
    const { nodes } = await specFrom(list);
    expect(nodes.map(({ name }) => name).join(" ")).toBe(
      "1e3 a.corp.example a.lab.example null worker-1 worker-2",
    );
  });

  test.each([
    ["# nothing", "has no hosts"],
    ["192.0.2.1\n192.0.2.256\n192.0.2.01", /line 2: .* not an IPv4 address.*\n.*line 3: /],
    ["192.0.2.0/24", "has a prefix length"],
    ["192.0.2.1-9", "is a range"],
    ["192.0.2.1 22", "Write a port as in"],
    ["192.0.2.1:99999", "is not a port"],
    ["root:hunter2@192.0.2.1", /^hosts: has a password, [^2]*$/],
    ["2001:db8::1 a", "needs an IPv4 one"],
    ["127.0.0.1", "is a loopback address"],
    ["self", "is a loopback address"],
    ["absent", "no IPv4 address was found for absent"],
    ["pool", "several addresses (192.0.2.8, 192.0.2.9)"],
    ["192.0.2.1 198.51.100.1\n192.0.2.2", "line 1: has more than one host"],
    ["192.0.2.1 x\na.corp.example", "also the address of hosts, line 1"],
    ["192.0.2.1 x\n192.0.2.2 x", "also the name of hosts, line 1"],
    [named("master-1", "master-2", "x"), "would have 2 hosts (by their names)"],
    [named("worker"), "calls every host a worker"],
    [addresses(1001), "1,000 at most"],
  ])("is refused, and nothing written: %#", async (list, message) => {
    await expect(specFrom(list)).rejects.toThrow(message);
    expect(fs.readdirSync(folder)).toEqual(["Pulumi.yaml"]);
  });
});

describe("the control plane", () => {
  test.each([
    [named("a", "b"), undefined, "a"],
    [named("d", "c", "b", "a"), undefined, "b c d"],
    [named("worker-1", "worker-2", "a"), undefined, "a"],
    [named("a", "b", "k8s-master01"), undefined, "k8s-master01"],
    [named("cp-1 worker", "b Control Plane", "c"), undefined, "b"],
    [named("worker", "worker", "master"), undefined, "master"],
    [named("a", "b", "cp-1"), "1", "cp-1"],
    [named("a", "b", "c", "d", "e", "f"), "5", "a b c d e"],
    [named("cp-1", "b.example", "c", "d"), "B, 192.0.2.3,d", "b c d"],
  ])("of %j, given %s, is %s", async (list, controlPlane, expected) => {
    expect(membersOf(await specFrom(list, { controlPlane })).join(" ")).toBe(expected);
    expect(notes.join().includes("--control-plane names others")).toBe(!controlPlane);
  });

  test.each([
    ["x", '"x" is not in the list'],
    ["a,b", "would have 2 hosts"],
    ["5", "the list has 3"],
  ])("cannot be %s", async (controlPlane, message) => {
    await expect(specFrom(named("a", "b", "c"), { controlPlane })).rejects.toThrow(message);
  });
});

test("the version comes from the user or Pulumi.yaml, and from nowhere else", async () => {
  const unset = { kubernetesVersion: undefined };
  await expect(specFrom("192.0.2.1", unset)).rejects.toThrow("Choose a version");
  await expect(specFrom("192.0.2.1", { kubernetesVersion: "1.34" })).rejects.toThrow("not a full");
  fs.appendFileSync(join(folder, "Pulumi.yaml"), "config: { kubernetesVersion: 1.33.4 }\n");
  expect((await specFrom("192.0.2.1", unset)).kubernetesVersion).toBe("1.33.4");
  expect(notes.join()).toContain("Pulumi.yaml: kubernetesVersion");
});

test.each([
  ["hosts among the Services", addresses(1, "10.100"), "10.244.0.0/16", "172.24.0.0/16"],
  ["hosts among the pods", addresses(1, "10.244"), "172.20.0.0/16", "10.96.0.0/12"],
  ["257 hosts", addresses(257), "10.244.0.0/14", "10.96.0.0/12"],
])("the ranges make room for %s", async (_, list, podCidr, serviceCidr) => {
  expect((await specFrom(list)).network).toMatchObject({ podCidr, serviceCidr });
  expect(notes.join()).toContain("the default ranges do not fit");
});

describe("a file that exists", () => {
  const keys = "secretsprovider: awskms://alias/k?region=x\nencryptedkey: AQ==\n";
  test.each([
    ["encryptionsalt: v1:a=:v1:b:c==", "encryptionsalt: v1:a=:v1:b:c==\n"],
    [`# mine\n${keys}`, `# mine\n${keys}`],
    [`# mine\nconfig: {}\n${keys}`, `# mine\n${keys}`],
    ["environment:\n  - a\nconfig:\n", "environment:\n  - a\n"],
    ["{}\n", ""],
    ["", ""],
  ])("keeps what Pulumi put there: %j", async (before, kept) => {
    fs.writeFileSync(file, before, { mode: 0o640 });
    expect((await specFrom("192.0.2.1")).nodes).toHaveLength(1);
    expect(fs.readFileSync(file, "utf8").split("config:\n")[0]).toBe(kept);
    expect(fs.statSync(file).mode & 0o777).toBe(0o640);
  });

  test.each(["config:\n  aws:region: x\n", "name: keelson\n", "192.0.2.1\n", "a: [\n"])(
    "is left alone if it has more: %j",
    async (before) => {
      fs.writeFileSync(file, before);
      await expect(specFrom("192.0.2.1")).rejects.toThrow("never replaced");
      expect(fs.readFileSync(file, "utf8")).toBe(before);
    },
  );
});

test("the command takes arguments, a file and standard input, and prints or writes", async () => {
  const log = vi.spyOn(console, "log").mockImplementation(() => undefined);
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  const run = async (...words: string[]) => {
    const program = new Command();
    addInitCommand(program);
    await program.parseAsync(["init", "--kubernetes-version=v1.34.3", ...words], { from: "user" });
    return log.mock.lastCall[0];
  };
  const list = join(folder, "hosts.txt");
  fs.writeFileSync(list, Buffer.from("\ufeff192.0.2.2 b\r\n", "utf16le"));
  await expect(run("--from", list)).rejects.toThrow("hosts.txt: is not UTF-8 text");
  fs.writeFileSync(list, "\ufeff192.0.2.2 b\r\n");
  expect(await run("a=192.0.2.1", "--from", list, "--output", file)).toBe(file);
  expect(readStackFile(file).nodes.map(({ name }) => name)).toEqual(["a", "b"]);

  const stdin = Readable.from([Buffer.from("192.0.2.1 a\n192.0.2.2 b\n")]);
  vi.spyOn(process, "stdin", "get").mockReturnValue(stdin);
  expect(JSON.parse(await run("--json")).text).toBe(fs.readFileSync(file, "utf8"));
  await expect(run("192.0.2.1", "--stack", "../x")).rejects.toThrow("is not a stack's name");
});
