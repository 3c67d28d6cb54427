import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import {
  commandStep,
  editStep,
  saying,
  stepOf,
  summaryOf,
  unitInputs,
} from "../../fixtures/previews.ts";
import { github, sandbox } from "./sandbox.ts";

function onStack(script, args, { summary = summaryOf([]), status = 0, outputs = {} } = {}) {
  const box = sandbox();
  box.write("summary.json", JSON.stringify(summary));
  box.write("calls", "");
  box.write("outputs.json", JSON.stringify(outputs));
  box.fake(
    "pulumi",
    `[[ $1 != stack ]] || exec cat outputs.json; echo "$1" >>calls; echo "$*" >words; exit ${status}`,
  );
  box.fake(
    "npm",
    `if [[ $* == *--json ]]; then cat summary.json; else echo "markdown \${*:7}"; fi`,
  );
  const result = box.script(script, args, { GITHUB_STEP_SUMMARY: "page" });
  return { ...result, read: box.read, calls: box.read("calls").trim().replace("\n", " ") };
}

test.each([
  ["prod", 0, { status: 0, calls: "preview up" }],
  ["prod", 1, { status: 1, calls: "preview" }],
  ["dev", 0, { status: 1, calls: "" }],
])("deploying %s after a preview that exits %i", (stack, status, expected) => {
  expect(onStack("deploy.sh", [stack], { status })).toMatchObject(expected);
});

test("a deployment fails while the changes to a node wait", () => {
  const deploy = (pendingNodes) => onStack("deploy.sh", ["prod"], { outputs: { pendingNodes } });
  expect(deploy({})).toMatchObject({ status: 0, stdout: "" });
  expect(deploy({ "worker-1": "its clock", "worker-2": "its disk" })).toMatchObject({
    status: 1,
    calls: "preview up",
    stdout: expect.stringMatching(/^::error::prod: the changes to worker-1, worker-2 wait/),
  });
});

test("a deployment logs no diff, which would show what the summary hides", () => {
  const words = onStack("deploy.sh", ["prod"]).read("words");
  expect(words).toMatch(/^up /);
  expect(words).not.toContain("--diff");
});

test("a refused preview fails its job, and still leaves its share of the comment", () => {
  const { status, read } = onStack("preview.sh", ["prod", "out", "4"], { status: 1 });
  expect([status, read("out/prod.md")]).toEqual([1, "markdown --max-bytes 16000\n"]);
});

const renewal = stepOf(
  "tls:index/locallySignedCert:LocallySignedCert",
  "cluster/admin",
  {},
  {},
  { op: "replace" },
);
const drift = commandStep(
  "cp-1/etcd",
  unitInputs("etcd"),
  unitInputs("etcd", { reason: { code: "start", text: "etcd is not healthy" } }),
);
const objects = [
  { kind: "Deployment", name: "a", change: "deleted", fields: [], restartsPods: false },
];
const objectDrift = stepOf(
  "pulumi:index:Stash",
  "cluster/object-repairs",
  {},
  { input: { objects } },
);
const rerun = editStep("cp-1/etcd", "a", "a");
const request = (unit) =>
  commandStep(`cp-1/${unit}`, { create: "step.sh id monday" }, { create: "step.sh id friday" });
const expiring = (lead) =>
  saying(
    "warning",
    `${lead} at 2030-01-01T00:00:00.000Z, and all that it signed stops working then.`,
  );

test.each([
  ...["reboot", "restore", "restart", "sleep"].map((unit) => [
    `a renewal and a pending ${unit}`,
    summaryOf([renewal, request(unit)]),
    "preview",
    /not applied/,
  ]),
  [
    "a renewal that restarts its reader",
    summaryOf([
      renewal,
      commandStep("cp-1/etcd", unitInputs("etcd"), unitInputs("etcd", { key: "beef" })),
    ]),
    "preview up",
    /^$/,
  ],
  [
    "a CA near its end",
    summaryOf([], expiring("rotation.ca: the CA expires")),
    "preview",
    /CA nears/,
  ],
  [
    "a renewal under a user's CA near its end",
    summaryOf([renewal], expiring("pki.ca.certificate: expires")),
    "preview up",
    /CA nears/,
  ],
  ["another warning", summaryOf([], saying("warning", "a is slow")), "preview", /^$/],
  ["nothing", summaryOf([]), "preview", /^$/],
  ["a renewal", summaryOf([renewal, rerun]), "preview up", /^$/],
  [
    "a renewal and drift",
    summaryOf([renewal, drift]),
    "preview",
    /^::error::prod: hosts have drifted.*\n$/,
  ],
  [
    "a renewal and a deleted object",
    summaryOf([renewal, objectDrift]),
    "preview",
    /^::error::prod: API objects have drifted.*\n$/,
  ],
  [
    "a renewal and an edit",
    summaryOf([renewal, editStep("cp-1/etcd", "a", "b")]),
    "preview",
    /not applied/,
  ],
  ["another change", summaryOf([rerun]), "preview", /not applied/],
  [
    "no hosts",
    summaryOf([renewal], saying("warning", "Not checked for it:\nnodes.a: b")),
    "preview",
    /be checked/,
  ],
])("upkeep that finds %s", (_, summary, expected, complaint) => {
  const { status, stdout, calls } = onStack("upkeep.sh", ["prod"], { summary });
  expect(stdout).toMatch(complaint);
  expect([calls, status]).toEqual([expected, stdout ? 1 : 0]);
});

const marker = "<!-- keelson-preview -->";
const said = (id, login, body = marker) => ({ id, user: { login }, body });

function comment(stacks, pages, text = "all is well\n") {
  const box = sandbox();
  box.write("pages", pages.map((page) => JSON.stringify(page)).join(""));
  for (const name of stacks.filter((name) => name !== "broken")) box.write(`in/${name}.md`, text);
  box.write("sent", "{}");
  box.fake("gh", `if [[ $2 == --paginate ]]; then cat pages; else echo "\${*: -2}"; cat >sent; fi`);
  const { status, stdout, stderr } = box.script("comment.sh", ["in"], {
    ...{ GITHUB_REPOSITORY: "a/b", GITHUB_SERVER_URL: "https://a.example", GITHUB_RUN_ID: "1" },
    ...{ STACKS: JSON.stringify(stacks), PULL_REQUEST: "7", COMMIT: "abc" },
  });
  expect(status, stderr).toBe(0);
  return { request: stdout.trim(), body: JSON.parse(box.read("sent")).body };
}

test("the first run posts one comment for all stacks, with those that gave no summary", () => {
  const { request, body } = comment(["broken", "prod"], [[said(1, "somebody")]]);
  expect(request).toBe("POST repos/a/b/issues/7/comments");
  expect(body).toMatch(
    /^<!-- keelson-preview -->\n.*`broken`.*did not run.*all is well.*commit abc/s,
  );
});

test("later runs edit it, also when no stack is affected any more", () => {
  const pages = [[said(1, "github-actions[bot]", "other")], [said(2, "github-actions[bot]")]];
  expect(comment([], pages)).toEqual({
    request: "PATCH repos/a/b/issues/comments/2",
    body: expect.stringContaining("affects no stack"),
  });
  expect(comment([], [[]]).request).toBe("");
});

test("the comment stays within GitHub's limit", () => {
  const { body } = comment(["a", "b", "c"], [[]], "x".repeat(30_000));
  expect(body.length).toBeLessThan(65_536);
  expect(body).toContain("left out for length: 1");
});

test("the SSH key is in an agent, and not in the command's environment", () => {
  const box = sandbox();
  const env = { SSH_PRIVATE_KEY: "key", PULUMI_ACCESS_TOKEN: "" };
  box.fake("ssh-agent", `sleep 60 >/dev/null 2>&1 & echo "export SSH_AGENT_PID=$!"`);
  box.fake("ssh-add", "cat >added");
  const { stdout } = box.script("with-agent.sh", ["env"], env);
  expect(box.read("added")).toBe("key\n");
  expect(stdout.match(/^(SSH|PULUMI)\w+/gm)).toEqual(["SSH_AGENT_PID"]);
});

test("no expression reaches a shell, actions are pinned, and no job with secrets may write", () => {
  const files = globSync(`${github}/workflows/*.yml`).map((path) =>
    parse(readFileSync(path, "utf8")),
  );
  expect(files).toHaveLength(4);
  for (const { on, permissions, jobs } of files) {
    expect(JSON.stringify(on)).not.toContain("pull_request_target");
    expect(Object.values(permissions)).not.toContain("write");
    for (const job of Object.values(jobs)) {
      if (JSON.stringify(job).includes("secrets.")) {
        expect(job).toMatchObject({ environment: expect.any(String), needs: "stacks" });
        expect(job.permissions).toEqual({ contents: "read" });
      }
      for (const { run = "", uses = "./" } of job.steps) {
        expect(run).not.toContain("${{");
        expect(uses).toMatch(/^\.\/|@[\da-f]{40}$/);
      }
    }
  }
});
