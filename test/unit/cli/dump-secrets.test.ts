import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { parse } from "yaml";
import {
  secretsOfCluster,
  secretsOfSettings,
  secretsOfSpec,
} from "../../../cli/dump/known-secrets.ts";
import { redactedManifest, redactedYaml } from "../../../cli/dump/redact-objects.ts";
import { Redactor } from "../../../cli/dump/redactor.ts";
import { specOf } from "../../fixtures/specs.ts";

const base64 = (text: string) => Buffer.from(text).toString("base64");
const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
const pem = String(privateKey.export({ type: "sec1", format: "pem" }));
const stamped = pem
  .trim()
  .split("\n")
  .map((line) => `2030-01-31T06:00:00.1Z ${line}`);

function redact(text: string, ...known: string[]) {
  const redactor = new Redactor();
  redactor.addSecrets(known);
  return redactor.redact(text);
}

// What must be hidden stands between « and ».
test.each([
  "starting with DB_PASSWORD=«hunter2» on port 80",
  'level=info password=«"two words"» user=ada',
  '{"user":"ada","apiKey":«"a\\"b"»,"port":80}',
  'body="{\\"client_secret\\":«\\"hunter2\\"»}"',
  "password: «two words»\nuser: ada",
  "db:\n  password: «|\n    first\n\n    second»\n  user: ada",
  "aws_secret_access_key = «wJalr/K7MDENG»",
  "run --password «hunter2» --verbose",
  "- --token\n- «hunter2»\n- --verbose",
  "- name: DB_PASS\n  value: «hunter2»",
  "EnvVar{Name:ANY,Value:«a,b»,ValueFrom:nil,}",
  "dial postgres://ada:«p@ss»@db:5432/shop",
  "sent Authorization: «Basic YWRhOnB3» to db",
  'got {"auths":«{"r.example":{"auth":» «"YWRhOnB3"»}}}',
  "<dbPassword>«hunter2»</dbPassword>",
  "curl -s -u ada:«hunter2» https://db",
  "mysql -h db -p«hunter2» shop",
  "saw «eyJhbGciOiJFUzI1NiJ9.eyJzdWIiOiJhIn0.c2ln-_x» today",
  "joins with abcdef.«0123456789abcdef» now",
  "as «AKIAIOSFODNN7EXAMPLE» in eu",
  `keys [{g1 «${base64("k".repeat(32))}»}]`,
  `copy «${base64(pem)}» ends`,
])("hides %s", (marked) => {
  expect(redact(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«[^»]*»/g, "[secret]"));
});

test.each([
  "--service-account-signing-key-file=/etc/kubernetes/pki/sa.key",
  "--kubelet-client-key=/etc/kubernetes/pki/apiserver-kubelet-client.key",
  "--enable-bootstrap-token-auth=true --authorization-mode=Node,RBAC",
  "secretName: shop\ntopologyKey: kubernetes.io/hostname",
  `pulled registry.k8s.io/pause@sha256:${"0a".repeat(32)}`,
  'E0131 06:00:00.1 sync.go:12] "Failed" key="kube-system/coredns" err="Get https://127.0.0.1:6444/api: EOF"',
])("keeps %s", (text) => {
  expect(redact(text)).toBe(text);
});

test.each([
  ["whole", stamped.join("\n")],
  ["in JSON", JSON.stringify({ pem })],
  ["without its start", stamped.slice(2).join("\n")],
  ["without its end", stamped.slice(0, 3).join("\n")],
])("hides a private key %s", (_, text) => {
  const result = redact(`before\n${text}\nand after`);
  for (const line of pem.split("\n").slice(1, -2)) expect(result).not.toContain(line);
  expect(result).toMatch(/^before\n.*\nand after$/s);
});

test("hides a known value in each form, and a short one only as a word", () => {
  const secret = 'p(a)"ss w/rd';
  const forms = [
    secret,
    JSON.stringify(secret),
    encodeURIComponent(secret),
    base64(secret),
    secret.replace("ss", "\u001b[1mss"),
  ];
  expect(redact(forms.join(" "), secret)).toBe('[secret] "[secret]" [secret] [secret] [secret]');
  expect(redact("mint, not minted", "mint")).toBe("[secret], not minted");
  const long = "long secret ".repeat(4000).trim();
  expect(redact(`(${long})`, long)).toBe("([secret])");
});

test("a known value that is also a name does not uncover what follows it", () => {
  expect(redact("with password=hunter2", "password")).toBe("with [secret]=[secret]");
});

test("knows the encrypted parts of the configuration, or else all of a key", () => {
  const objectValue = { user: "ubuntu", deep: [{ word: "first" }] };
  const settings = {
    "keelson:part": { secret: true, objectValue },
    "other:whole": { secret: true, value: "second" },
    "keelson:open": { value: "shown" },
  };
  const listing =
    'KEY  VALUE\npart  {"deep":[{"word":"[secret]"}],"user":"ubuntu"}\nother:whole  [secret]\n';
  expect(secretsOfSettings(settings, listing)).toEqual(["first", "second"]);
  expect(secretsOfSettings(settings, "")).toEqual(["ubuntu", "first", "second"]);
});

test("knows the stack's credentials even if they are not encrypted", () => {
  const s3 = {
    endpoint: "https://s3.example",
    region: "eu",
    bucket: "backups",
    accessKeyId: "key-id",
    secretAccessKey: "s3-secret",
  };
  const object = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "shop" },
    data: { a: "add-on's" },
  };
  const spec = specOf({
    backup: { s3, recoveryKey: "" },
    images: { credentials: { "r.example": { username: "ada", password: "registry's" } } },
    addons: { shop: { files: ["shop.yaml"] } },
    addonSecrets: { shop: { objects: [object] } },
  });
  expect(secretsOfSpec(spec).sort()).toEqual(["add-on's", "key-id", "registry's", "s3-secret"]);
});

test("knows the values of Secrets, and the passwords inside them", () => {
  const logins = '{"auths":{"r":{"username":"ada","password":"inner"}}}';
  const data = {
    any: "long enough",
    port: "5432",
    password: "short",
    namespace: "kube-system",
    logins,
  };
  const encoded = Object.entries(data).map(([key, text]) => ({ [key]: base64(text) }));
  expect(secretsOfCluster(encoded)).toEqual(["long enough", "short", logins, "inner"]);
});

const redacted = (object: object) => parse(redactedYaml([object], new Redactor()));

test("hides a pod's variables, its secret arguments and copies of it", () => {
  const reference = { name: "A", valueFrom: { secretKeyRef: { name: "shop", key: "password" } } };
  const pod = (hidden: string, annotations: object) => ({
    metadata: { annotations: { note: "stays", ...annotations } },
    env: [{ name: "ANY", value: hidden }, { name: "PORT", value: "80" }, reference],
    args: ["--db-password", hidden, `--token=${hidden}`, "--port", "80"],
  });
  const copy = { "kubectl.kubernetes.io/last-applied-configuration": "{}" };
  expect(redacted(pod("two words", copy))).toEqual(pod("[secret]", {}));
});

test("hides a ConfigMap's credentials, binary data and Helm release", () => {
  const data = { password: "a", key: "b", "tls.key": "c", mode: "fast" };
  expect(redacted({ data, binaryData: { a: "YQ==" } })).toEqual({
    data: { password: "[secret]", key: "[secret]", "tls.key": "[secret]", mode: "fast" },
    binaryData: "[secret]",
  });
  expect(redacted({ metadata: { labels: { owner: "helm" } }, data }).data).toBe("[secret]");
});

test.each(["", "broken: [\n", "broken: *alias\n"])(
  "hides a manifest's variables, with %j",
  (rest) => {
    const text = redactedManifest(
      `env:\n  - name: ANY\n    value: hunter2\n${rest}`,
      new Redactor(),
    );
    expect(text).toContain("name: ANY");
    expect(text).not.toContain("hunter2");
  },
);
