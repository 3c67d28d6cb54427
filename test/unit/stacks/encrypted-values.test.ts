import { expect, test, vi } from "vitest";
import { parseStackFile } from "../../../cli/stack-file/read.ts";
import { formatPath, toYaml } from "../../../components/spec/index.ts";
import { checkEncryptedValues } from "../../../stacks/encrypted-values.ts";
import { parseListing } from "../../../stacks/masked-config.ts";

const nest = ([key, ...rest], value) => {
  if (key === undefined) return value;
  return typeof key === "number" ? [nest(rest, value)] : { [key]: nest(rest, value) };
};

function check(key, section, masked) {
  const list = vi.fn(() => ({ values: new Map([[key, masked]]) }));
  const config = { [`keelson:${key}`]: JSON.stringify(section) };
  return { problems: checkEncryptedValues(config, [`keelson:${key}`, "aws:token"], list), list };
}

function refusedByCheck(path) {
  const nodes = { a: { address: "192.0.2.1", role: "control-plane" } };
  const config = { kubernetesVersion: "1.34.3", nodes, ...nest(path, { secure: "abc" }) };
  try {
    parseStackFile(toYaml({ config }), "Pulumi.test.yaml", {});
    return [];
  } catch (error) {
    return error.problems.filter(({ message }) => message.includes("hold it as plain text"));
  }
}

test.each([
  [["containerd", "config", "plugins", "auth"]],
  [["kubernetesVersion"]],
  [["nodes", "a", "labels", "password"]],
  [["nodes", "a", "ssh", "host"]],
  [["backup", "s3", "accessKeyId"]],
  [["images", "certificateAuthorities", "a.example"]],
  [["pki", "ca", "certificate"]],
  [["pki", "users", "privateKey"]],
  [["dns", "stubDomains", "auth", 0]],
  [["proxy", "url"]],
  [["addons", "a", "chart", "values", "password"]],
  [["addonSecrets", "a", "objects", 0, "metadata", "annotations", "token"]],
])("the program and check both refuse an encrypted %j", (path) => {
  const [key, ...rest] = path;
  const { problems } = check(key, nest(rest, "hush"), nest(rest, "[secret]"));
  expect(problems.map((problem) => problem.path)).toEqual([formatPath(path)]);
  expect(problems[0].message).not.toContain("hush");
  expect(refusedByCheck(path)).toEqual(problems);
});

test.each([
  [["ssh", "bastion", "privateKey"]],
  [["nodes", "a", "ssh", "bastion", "privateKeyPassword"]],
  [["backup", "recoveryKey"]],
  [["backup", "s3", "secretAccessKey"]],
  [["images", "credentials", "a.example", "username"]],
  [["pki", "etcdCa", "privateKey"]],
  [["proxy", "password"]],
  [["addonSecrets", "a", "values", "metadata"]],
  [["addonSecrets", "a", "objects", 0, "data", "kind"]],
])("both accept an encrypted %j, and Pulumi is not asked", (path) => {
  const { problems, list } = check(path[0], nest(path.slice(1), "hush"), undefined);
  expect([problems, refusedByCheck(path), list.mock.calls]).toEqual([[], [], []]);
});

const backup = { keep: 3, s3: { bucket: "b", pathStyle: true, secretAccessKey: "hush" } };
const masked = (more) => ({
  ...backup,
  s3: { ...backup.s3, secretAccessKey: "[secret]", ...more },
});

test("a misplaced secret is found beside a rightful one", () => {
  expect(check("backup", backup, masked()).problems).toEqual([]);
  const { problems } = check("backup", backup, masked({ bucket: "[secret]" }));
  expect(problems).toMatchObject([{ path: "backup.s3.bucket" }]);
});

test("a section that is encrypted whole passes only if it stays secret", () => {
  expect(check("backup", backup, "[secret]").problems).toMatchObject([{ path: "backup" }]);
  const addonSecrets = { a: { objects: [{ kind: "Secret" }] } };
  expect(check("addonSecrets", addonSecrets, "[secret]").problems).toEqual([]);
});

test.each([undefined, masked({ bucket: "other" })])("a listing of %j proves nothing", (listed) => {
  const { problems } = check("backup", backup, listed);
  expect(problems).toEqual([{ path: "backup", message: expect.stringContaining("cannot tell") }]);
});

test("the listing is read in a project of any name", () => {
  const table = 'KEY  VALUE\naws:ssh  x\nkeelson:ssh  {"user":"a  b"}  \nproxy   [secret]\n';
  expect([...parseListing(table, "other")]).toEqual([["ssh", { user: "a  b" }]]);
  expect(parseListing(table, "keelson").get("proxy")).toBe("[secret]");
});
