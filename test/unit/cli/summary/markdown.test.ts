import { parsers } from "prettier/plugins/markdown";
import { describe, expect, test } from "vitest";
import { commentLimit } from "../../../../cli/summary/fit.ts";
import { toMarkdown } from "../../../../cli/summary/markdown.ts";
import {
  commandStep,
  editStep,
  saying,
  stepOf,
  summaryOf,
  unitInputs,
} from "../../../fixtures/previews.ts";

const markdownOf = (steps, more?, limit = commentLimit) =>
  toMarkdown(summaryOf(steps, more), limit);
const object = (kind, body, name = "a") => ({ kind, metadata: { name, namespace: "ns" }, ...body });
const objectStep = (before, after, more?) =>
  stepOf("kubernetes:core/v1:Any", "any", before, after, more);

test("nodes share a diff if their changed lines agree, whatever stands around them", () => {
  const edit = (node, value, lead = "") =>
    editStep(`${node}/etcd`, `${lead}${node}\nx=1`, `${lead}${node}\nx=${value}`);
  expect(
    summaryOf([edit("cp-10", 2, "more\n"), edit("cp-2", 2), edit("cp-3", 3)]).files,
  ).toMatchObject([
    { nodes: ["cp-2", "cp-10"], diff: [" cp-2", "-x=1", "+x=2"] },
    { nodes: ["cp-3"] },
  ]);
});

test("a hidden edit of a pod template counts as new pods", () => {
  const pods = object("Deployment", { spec: { template: { checksum: "[secret]" } } });
  const more = { diffReasons: ["spec"], detailedDiff: { "spec.template.checksum": {} } };
  expect(summaryOf([objectStep(pods, pods, more)]).objects[0].restartsPods).toBe(true);
});

test("objects show their diff, their deletion and their new pods", () => {
  const pods = (image, replicas) =>
    object("Deployment", { spec: { replicas, template: { image } } });
  const { objects } = summaryOf([
    objectStep(pods("a", 1), pods("b", 1)),
    objectStep(pods("a", 1), pods("a", 2)),
    objectStep(object("Service")),
    objectStep(undefined, undefined, { oldState: { inputs: object("Crd"), retainOnDelete: true } }),
  ]);
  expect(objects.map(({ change, restartsPods }) => `${change} ${restartsPods}`)).toEqual([
    "deleted false",
    "updated true",
    "updated false",
    "released false",
  ]);
  expect(objects[1].diff.slice(-2)).toEqual(["-    image: a", "+    image: b"]);
});

test("objects that only an unknown provider lists are no changes, but a Secret may be", () => {
  const secret = object("Secret", { data: "[secret]" });
  const spelling = (key) => object("Crd", { spec: { [key]: true } });
  const respelt = objectStep(
    spelling("x-kubernetes-int-or-string"),
    spelling("x_kubernetes_int_or_string"),
  );
  expect(summaryOf([respelt, objectStep(secret, secret)])).toMatchObject({
    objects: [],
    unknown: ["Secret ns/a"],
  });
  expect(markdownOf([objectStep(secret, secret, { diffReasons: ["data"] })])).toContain(
    "`Secret ns/a` updated",
  );
});

test("no secret shows, though nobody marked it, and a changed one still shows as a change", () => {
  const pem = `-----BEGIN EC PRIVATE KEY-----\n${"hunter2\n".repeat(9)}MIDDLE\n${"hunter2\n".repeat(9)}-----END EC PRIVATE KEY-----`;
  const file = (n) =>
    `${pem.replace("MIDDLE", `hunter${n}`)}\npassword = "hunter${n}"\nurl: https://me:hunter${n}@a.example\n--token=hunter${n}\nkept: ${n}`;
  const machine = stepOf("cloud:index:Machine", "vm", undefined, { userData: "hunter2" });
  const summary = summaryOf(
    [
      editStep("cp-1/runtime", file(2), file(3)),
      commandStep("cp-1/etcd", unitInputs("etcd"), {
        ...unitInputs("etcd"),
        connection: { privateKey: "hunter2" },
      }),
      objectStep(undefined, object("Secret", { stringData: { a: "hunter2" } })),
      objectStep(undefined, object("Pod", { env: [{ name: "DB_PASSWORD", value: "hunter2" }] })),
      { ...machine, urn: machine.urn.replace("keelson:index:Cluster$", "") },
    ],
    {
      config: { "keelson:ssh": "hunter2" },
      ...saying("warning", pem, "get http://me:hunter2@a.example?token=hunter2"),
    },
  );
  const text = toMarkdown(summary, commentLimit);
  expect(JSON.stringify(summary) + text).not.toContain("hunter");
  expect(text).toContain("+password = [secret]\n");
  expect(text).toContain("+kept: 3\n");
  expect(text).toContain("`create` `cloud:index:Machine` `vm`");
});

/** All that a Markdown reader takes for something other than code. */
async function outsideCode(text) {
  const flatten = ({ type, value, url, children = [] }) =>
    /^(code|inlineCode)$/.test(type) ? [] : [value ?? url ?? "", ...children.flatMap(flatten)];
  const rest = flatten(await parsers.markdown.parse(text, {})).join("\n");
  return rest.replace(/<code>[^<>\n]*<\/code>/g, "");
}

test.each([
  "@team #1 **MARK** [MARK](http://a.example) <img src=MARK>",
  "` @MARK `` @MARK",
  "a\n```\n@MARK\n````\n# MARK\n~~~",
  "</code></summary></details>\n\n<h1>MARK</h1> <!--",
  "a\r```\r@MARK\u2028\u202e\u001b[31m",
])("users' text stays text: %j", async (text) => {
  const steps = [
    editStep("cp-1/etcd", "a", text),
    commandStep(
      "cp-2/etcd",
      unitInputs("etcd"),
      unitInputs("etcd", { reason: { code: "restart", text } }),
    ),
    objectStep(undefined, object("ConfigMap", { data: { text } }, text)),
    objectStep(object("ConfigMap", {}, text)),
  ];
  for (const more of [
    saying("warning", text),
    saying("error", text),
    saying("error", `Refused;\n${text}`),
  ]) {
    const markdown = markdownOf(steps, more);
    expect(markdown).toContain("MARK");
    expect(await outsideCode(markdown)).not.toMatch(/MARK|@/);
    expect(markdown).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}\p{Zl}]/u);
  }
});

const names = Array.from({ length: 1000 }, (_, index) => `worker-${index + 1}`);
const large = summaryOf(
  names.map((name, index) =>
    editStep(`${name}/kubelet`, "a", `${name} ${"☃".repeat(200)}`, [`worker-${index}/balancer`]),
  ),
  saying("warning", names.map((name) => `nodes.${name}: ${"is odd ".repeat(20)}`).join("\n")),
);

test.each([commentLimit, 5000, 1000])(
  "a thousand nodes fit in %i bytes, restarts first",
  (limit) => {
    const text = toMarkdown(large, limit);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(limit);
    expect(text).toContain("`worker-4` → … → `worker-1000`: 1000 nodes in 1000 turns");
    expect(text).toMatch(/left out for length\*\* \(Warnings: \d+, Files: \d+\)/);
    expect(text.split("<details>").length).toBe(text.split("</details>").length);
    expect(text.includes("```diff")).toBe(limit === commentLimit);
  },
);

test("one huge diff is cut, and leaves room for the next", () => {
  const huge = Array.from({ length: 20_000 }, (_, index) => `line ${index}`).join("\n");
  const text = markdownOf([
    editStep("cp-1/etcd", "a", huge),
    editStep("cp-1/kubelet", "a", "small"),
  ]);
  expect(text).toMatch(/… and \d+ more lines\n```/);
  expect(text).toContain("+small");
});

test("an unchanged stack takes two lines", () => {
  expect(markdownOf([{ ...editStep("cp-1/etcd", "a", "a"), op: "same" }])).toBe(
    "### Preview of `prod`\n\n**No changes**",
  );
});

test("a crash shows the program's standard error, which a success does not", () => {
  const stderr = { severity: "info#err", message: "error: the SDK is not installed\n\n" };
  const { diagnostics } = saying("error", "error reading from server: EOF");
  expect(markdownOf([], { diagnostics: [stderr, ...diagnostics] })).toContain(
    "SDK is not installed",
  );
  expect(summaryOf([], { diagnostics: [stderr] }).outcome).toBe("unchanged");
});

describe("deletions", () => {
  function removal(kind: string, name: string, retainOnDelete = false) {
    const oldState = { inputs: { kind, metadata: { name } }, retainOnDelete };
    return stepOf(`kubernetes:core/v1:${kind}`, name, {}, undefined, { oldState });
  }
  const stash = (name: string, before, after) =>
    stepOf("pulumi:index:Stash", `cluster/${name}`, { input: before }, { input: after });
  const linesOf = (steps) => markdownOf(steps).split("\n").filter(Boolean);
  const leaving = commandStep("worker-2/machine", { delete: "teardown" });

  test("whatever is deleted leads the headline, the body and the JSON", () => {
    const steps = [
      editStep("cp-1/etcd", "a", "b"),
      leaving,
      removal("ConfigMap", "settings"),
      removal("Namespace", "shop", true),
      removal("Namespace", "blog", true),
      stash("object-deletions", {}, { objects: [{ kind: "Namespace", name: "shop" }] }),
      stash(
        "revocations",
        {},
        { revoked: [{ entry: "user:ann", since: "now", reason: "removed" }] },
      ),
    ];
    const lines = linesOf(steps);
    expect(lines.slice(1, 7)).toEqual([
      "**Deletes 2 Kubernetes objects** · **Removes 1 node, 1 user** · **Restarts on 1 node** · **1 drain** · 1 revocation · 1 file · 1 Kubernetes object kept",
      "#### Deleted",
      "- 1 node: `worker-2`",
      "- The access of the user `ann`",
      "- `Namespace shop`",
      "- `ConfigMap settings`",
    ]);
    expect(lines.filter((line) => line.includes("is kept"))).toEqual([
      expect.stringContaining("Namespace blog"),
    ]);
    expect(Object.keys(summaryOf(steps)).slice(0, 3)).toEqual(["stack", "outcome", "deletions"]);
  });

  test("an object that only leaves the state is no deletion, unless its cluster goes", () => {
    const steps = [removal("Namespace", "shop", true)];
    expect(linesOf(steps)[1]).toBe("**Nothing restarts** · 1 Kubernetes object kept");
    expect(linesOf([...steps, leaving, stepOf("keelson:index:Hosts", "cluster", {})])[1]).toBe(
      "**Destroys the cluster** · **Deletes 1 Kubernetes object** · **Removes 1 node**",
    );
  });

  test("the end of deletion protection is in the headline, and its start is not", () => {
    expect(linesOf([stash("deletionProtection", true, false)])[1]).toMatch(/^\*\*Ends deletion/);
    expect(linesOf([stash("deletionProtection", false, true)])[1]).toBe("**Nothing restarts**");
  });
});
