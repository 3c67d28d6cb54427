import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { readStackFile } from "../../../cli/stack-file/read.ts";
import { readAddons } from "../../fixtures/engine.ts";
import { linesThrownBy, specWith } from "../spec/stacks.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-"));
afterAll(() => rmSync(folder, { recursive: true }));

const clean = `config:
  keelson:kubernetesVersion: "1.34.3"
  keelson:nodes:
    cp-1: { address: 192.0.2.11, role: control-plane }
`;
const plus = (line: string) => `${clean}  ${line}\n`;
const flag = (value: string) => plus(`etcd: { extraArgs: { a: ${value} } }`);
const utf16 = Buffer.from(`\ufeff${clean}`, "utf16le");

function read(content: string | Buffer, note?: (text: string) => void) {
  const path = join(folder, "Pulumi.test.yaml");
  writeFileSync(path, content);
  return readStackFile(path, note);
}

test.each<[string, string | Buffer]>([
  ["a byte order mark and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
  ["no namespace", clean.replaceAll("keelson:", "")],
  ["the old config: infix", clean.replaceAll("keelson:", "keelson:config:")],
  ["an empty section", plus("keelson:dns:")],
  ["a section as JSON text", plus(`keelson:ssh: '{"port": 22}'`)],
  ["other namespaces and keys", `encryptionsalt: v1:a\n${plus("aws:zone: 010")}`],
  ["an emoji of several characters", plus("other:team: 👩\u200d💻")],
  ["document markers and comments", `---\n# “Lab”\n${clean}---\n`],
  [
    "merge keys",
    `a: &a { port: 22, user: 010 }\nb: &b { port: 1 }\n${plus("ssh: { user: root, <<: [*a, *b] }")}`,
  ],
  [
    "a merge key with the tag that Go's YAML library writes",
    `a: &a { port: 22 }\n${plus("ssh:\n    !!merge <<: *a")}`,
  ],
])("reads a file with %s", (_, content) => {
  expect(read(content)).toEqual(specWith({}));
});

test("types scalars as Pulumi does", () => {
  const config =
    "{ a: yes, b: True, c: 0644, d: 0x1f, e: 1_000, f: 0.50, g: 1:30, i: !!str 010, j: 08 }";
  const plugin = "io.containerd.nri.v1.nri";
  const { containerd } = read(
    plus(`containerd: { config: { plugins: { ${plugin}: ${config} } } }`),
  );
  expect(read(plus("kubeProxy: { config: { logging: ~ } }")).kubeProxy.config).toEqual({
    logging: null,
  });
  expect(containerd.config.plugins[plugin]).toEqual({
    a: "yes",
    b: true,
    c: 420,
    d: 31,
    e: 1000,
    f: 0.5,
    g: "1:30",
    i: "010",
    j: 8,
  });
  expect(read(flag('[FALSE, 0.001, "010"]')).etcd.extraArgs).toEqual({ a: "false,0.001,010" });
});

test.each<[string | Buffer, string]>([
  [flag("010"), "etcd.extraArgs.a: Pulumi reads 010 as 8. Put it in quotes."],
  [flag("1.30"), "Pulumi reads 1.30 as 1.3"],
  [flag("2026-12-25"), "is a date"],
  [flag(".inf"), "is not a finite number"],
  [flag("!a b"), "reads as a tag"],
  [flag("“a”"), "line 5: has curly quotes"],
  [clean.replace("role", "labels: { a: True }, role"), "Pulumi reads True as true"],
  [clean.replace("cp-1", "010"), 'line 4: has the key "010", which Pulumi would respell'],
  [plus("ssh: { port: 022 }"), "Pulumi reads 022 as 18. Remove the leading zero."],
  [plus("ssh: { port: 1, port: 2 }"), "Pulumi.test.yaml, line 5: repeats a key"],
  [plus("ssh: { <<: { port: 1 }, <<: { user: a } }"), "line 5: repeats a key"],
  [plus("ssh: { user: {{ user }} }"), "line 5: has a map, a list or an alias as a key"],
  [plus("ssh: { &a user: *a }"), "line 5: has an anchor on a key"],
  [clean.replace("cp-1", "cp\u200d-1"), "line 4: has an invisible character"],
  [plus("ssh: *login"), "line 5: has an alias with no anchor above it"],
  [plus("ssh: { <<: *login }"), "line 5: has an alias with no anchor above it"],
  [`a: &a [{ port: 1 }]\n${plus("ssh: { <<: *a }")}`, "line 6: merges something that is not a map"],
  [`a: &a { port: 022 }\n${plus("ssh: { <<: *a }")}`, "ssh.port: Pulumi reads 022 as 18"],
  [plus('ssh: { "<<": { port: 1 } }'), "unknown key"],
  [plus("kubernetesVersion: 1.34.3"), 'with and without "keelson:"'],
  [plus("ssh: { <<: 1 }"), "line 5: merges something that is not a map"],
  [
    plus("ssh: { privatekey: { secure: a }, privateKeyPassword: { secure: a } }"),
    "Did you mean privateKey?",
  ],
  [plus("sshKey: { secure: a }"), "sshKey: unknown key"],
  [clean.replace("192.0.2.11", "{ secure: a }"), "nodes.cp-1.address: is encrypted"],
  [`${clean}keelson:dns: {}`, 'keelson:dns: is outside "config:"'],
  [`${clean}---\nconfig: {}`, "line 5: starts a second document"],
  [clean.replace("    cp-1", "\tcp-1"), "line 4: is indented with a tab"],
  [clean.replace("config:", "config:\u00a0"), "line 1: has a non-breaking"],
  [clean.replace("config:", "config\u00a0:"), "line 1: has a non-breaking"],
  [`\`\`\`yaml\n${clean}`, "line 1: is a Markdown code fence"],
  ["", 'has no settings under "config:"'],
  [utf16, "Pulumi.test.yaml: is not UTF-8 text. Save it as UTF-8"],
  [Buffer.from(utf16).swap16(), "Pulumi.test.yaml: is not UTF-8 text. Save it as UTF-8"],
  [utf16.subarray(2), "UTF-16 without a byte order mark"],
  [Buffer.from(`# café\n${clean}`, "latin1"), "is not UTF-8"],
  [clean + "#".repeat(5 * 2 ** 20), "limit of 5 MB"],
  [plus("dns: &a { a: *a }"), "line 5: has an alias inside its own anchor"],
  [plus("dns: &a { <<: *a }"), "line 5: has an alias inside its own anchor"],
])("names the cause in case %#", (content, message) => {
  expect(linesThrownBy(() => read(content))).toEqual([expect.stringContaining(message)]);
});

test.each(["*271828", "!271828", '"271828', "|271828", "@271828", "0271828", "a: 271828"])(
  "does not quote the password %s",
  (password) => {
    const lines = linesThrownBy(() => read(plus(`ssh:\n    privateKeyPassword: ${password}`)));
    expect(lines).toEqual([expect.not.stringContaining("271828")]);
  },
);

// The second column is what Pulumi 3.277 made of the first, with TZ=Europe/Berlin.
test.each<[string, string | number, string]>([
  ["2026-1-5", "2026-01-05 00:00:00 +0000 UTC", "2026-01-05"],
  ["2026-12-25t10:00:00Z", "2026-12-25 10:00:00 +0000 UTC", "2026-12-25T10:00:00Z"],
  ["2026-12-25   1:2:3", "2026-12-25 01:02:03 +0000 UTC", "2026-12-25T01:02:03Z"],
  ["2026-12-25T10:00:00+01:00", "2026-12-25 10:00:00 +0100 CET", "2026-12-25T09:00:00Z"],
  [
    "2026-12-25T10:00:00.120+02:00",
    "2026-12-25 10:00:00.12 +0200 +0200",
    "2026-12-25T08:00:00.12Z",
  ],
  [
    "2026-12-25T23:00:00.1234567891-05:30",
    "2026-12-25 23:00:00.123456789 -0530 -0530",
    "2026-12-26T04:30:00.123456789Z",
  ],
  ["2026-02-30", "2026-02-30", "2026-02-30"],
  ["2026-12-25 10:00", "2026-12-25 10:00", "2026-12-25 10:00"],
  ["20261225", 20261225, "20261225"],
])("rebootedAt: %s is one value, quoted or not, here and in Pulumi", (typed, handed, resolved) => {
  const specs = [
    read(plus(`maintenance:\n    rebootedAt: ${typed}`)),
    read(plus(`maintenance:\n    rebootedAt: "${typed}"`)),
    specWith({ maintenance: { rebootedAt: handed } }),
  ];
  for (const { maintenance } of specs) expect(maintenance.rebootedAt).toBe(resolved);
});

test("leaves out encrypted values, and says so", () => {
  const notes: string[] = [];
  const spec = read(plus("ssh: { privateKey: { secure: v1:a } }"), (note) => notes.push(note));
  expect(spec).toEqual(specWith({}));
  expect(notes).toEqual(["ssh.privateKey is encrypted, so it was left out and not checked."]);
});

test("refuses an alias bomb, but takes one anchor shared by 1,000 nodes", () => {
  const levels = Array.from(
    { length: 12 },
    (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`,
  );
  const bomb = `a0: &a0 []\n${levels.join("\n")}\n${plus("dns: *a12")}`;
  const merges = bomb.replace("[]", "{}").replace(/\[.*\]/g, "{ <<: $& }");
  for (const text of [bomb, merges]) {
    expect(linesThrownBy(() => read(text))).toEqual([
      expect.stringContaining("5 MB once its aliases are expanded"),
    ]);
  }

  const workers = Array.from(
    { length: 999 },
    (_, n) => `    w${n}: { <<: *w, address: 172.16.${n >> 8}.${n & 255} }\n`,
  );
  const large = `w: &w { labels: { a: b } }\n${clean}${workers.join("")}  network: { podCidr: 10.0.0.0/14 }`;
  expect(read(large).nodes.filter(({ labels }) => labels.a === "b")).toHaveLength(999);
});

test("takes pools of nodes whose anchors build on each other", () => {
  const pools = ["&a { labels: { a: b } }", "&b { <<: *a }", "&c { <<: *b }"];
  const workers = pools.flatMap((pool, p) =>
    Array.from({ length: 250 }, (_, n) => {
      const source = n === 0 ? pool : `*${"abc"[p]}`;
      return `    w${p}-${n}: { <<: ${source}, address: 172.16.${p}.${n + 1} }\n`;
    }),
  );
  const { nodes } = read(`${clean}${workers.join("")}  network: { podCidr: 10.0.0.0/14 }`);
  expect(nodes.filter(({ labels }) => labels.a === "b")).toHaveLength(750);
});

test("the reference's example is valid", () => {
  const reference = readFileSync(
    new URL("../../../docs/configuration.md", import.meta.url),
    "utf8",
  );
  expect(read(reference.split(/```(?:yaml)?/)[1]).nodes).toHaveLength(2);
});

const chart = (values: string) =>
  `addons: { a: { chart: { repository: "oci://a.example", name: a, version: 1.0.0, values: ${values} } } }`;
const secrets = (written: string) => `${chart("{}")}\n  addonSecrets: { a: ${written} }`;

test("an add-on's file modes are octal, and only text can be encrypted", () => {
  const { addons } = read(plus(chart("{ defaultMode: 0400, cookie: { secure: true } }")));
  expect(addons.a.chart.values).toEqual({ defaultMode: 256, cookie: { secure: true } });
});

test.each([
  chart("{ tag: 27.10 }"),
  secrets("{ values: { password: 27.10 } }"),
  secrets("{ values: { labels: { pin: 02710 } } }"),
])("names a number that Pulumi would respell, without quoting it, in %s", (line) => {
  const lines = linesThrownBy(() => read(plus(line)));
  expect(lines).toEqual([expect.stringContaining("is a number that Pulumi would respell")]);
  expect(lines[0]).not.toContain("27");
});

const secret =
  "{ apiVersion: v1, kind: Secret, metadata: { name: a }, data: { b: { secure: a } } }";
test.each([
  "addons: { a: {} }\n  addonSecrets: { secure: a }",
  secrets(`{ objects: [${secret}] }`),
  secrets("{ username: { secure: a }, password: { secure: a } }"),
  "images: { credentials: { a.example: { username: { secure: a }, password: { secure: a } } } }",
])("accepts %s", (line) => {
  expect(linesThrownBy(() => readAddons(read(plus(line)), folder))).toEqual([]);
});

test.each([
  ["images: { credentials: { a.example: { username: a } } }", "password: is missing"],
  [secrets("{ password: { secure: a } }"), "username: is missing"],
])("refuses half a login in %s", (line, message) => {
  expect(linesThrownBy(() => read(plus(line)))).toEqual([expect.stringContaining(message)]);
});

test("the example of bootstrap tokens is valid", () => {
  const page = readFileSync(new URL("../../../docs/bootstrap-tokens.md", import.meta.url), "utf8");
  const example = page.split(/```(?:yaml)?/)[1].replaceAll("\n", "\n  ");
  expect(read(clean + example).bootstrapTokens).toHaveProperty("pool-a");
});
