import { globSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { github, sandbox } from "./sandbox.ts";

const read = (path) => parse(readFileSync(`${github}/${path}`, "utf8"));

test.each([
  ["", "run test:lab"],
  ["2/6", "run test:lab:all -- --shard 2/6"],
])("with the shard %j, npm does %s, and the lab goes down after a failure", (shard, call) => {
  const box = sandbox();
  for (const program of ["jq", "pulumi", "node", "modprobe"]) box.fake(program, "");
  box.fake("npm", 'echo "$*" >>calls; [[ $2 == lab ]]');
  expect(box.script("lab.sh", [shard]).status).toBe(1);
  expect(box.read("calls")).toBe(`${call}\nrun lab -- down\n`);
});

test("the schedule runs every shard to its end, with the history that a scenario needs", () => {
  const { on, jobs } = read("workflows/test.yml");
  const { if: condition, strategy, steps } = jobs["lab-all"];
  expect(on.schedule).toHaveLength(1);
  expect(condition).toContain("'schedule'");
  expect(strategy["fail-fast"]).toBe(false);
  expect(strategy.matrix).toEqual({ shard: strategy.matrix.shard.map((_, index) => index + 1) });
  expect(steps.map((step) => step.with)).toMatchObject([
    { "fetch-depth": 0 },
    { shard: "${{ matrix.shard }}/${{ strategy.job-total }}" },
  ]);
});

test("each pattern in the toolchain's key names files that exist", () => {
  const { env } = read("actions/lab/action.yml").runs.steps.find(({ id }) => id === "key");
  const patterns = /hashFiles\((.*)\)/.exec(env.PREFIX)[1].replaceAll("'", "").split(", ");
  expect(patterns).toContain("lab/toolchain/**");
  for (const pattern of patterns)
    expect(globSync(`${github}/../${pattern}`), pattern).not.toEqual([]);
});

test("the repository's own actions pin what they use, and no expression reaches their shells", () => {
  const steps = ["setup", "lab"].flatMap((name) => read(`actions/${name}/action.yml`).runs.steps);
  for (const { run = "", uses = "./" } of steps) {
    expect(run).not.toContain("${{");
    expect(uses).toMatch(/^\.\/|@[\da-f]{40}$/);
  }
});

const items = ".cache/keelson/items";

function archiver() {
  const box = sandbox();
  const archive = (verb, ...rest) => {
    const { status, stdout, stderr } = box.script("toolchain-archive.sh", [verb, "a.tar", ...rest]);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  return { ...box, archive };
}

test("the toolchain comes back with its modes, and without the lab's state", () => {
  const box = archiver();
  box.write(`${items}/host-system-13-abc/sudo`, "program");
  box.write(".cache/keelson/lab/ssh-key", "key");
  box.run("chmod", ["4777", `${items}/host-system-13-abc/sudo`]);
  box.archive("pack", "");
  box.run("rm", ["-r", ".cache"]);

  box.archive("unpack");
  expect(box.run("find", [".", "-type", "f", "-printf", "%m %P\n"]).stdout).toBe(
    `4777 ${items}/host-system-13-abc/sudo\n`,
  );
});

test("a new key is given only when the items are not those that were restored", () => {
  const box = archiver();
  expect(box.archive("unpack") + box.archive("pack", "")).toBe("");
  box.write(`${items}/etcd-3.6.14-abc/etcd`, "");
  const [, digest] = /^digest=(\w+)\n$/.exec(box.archive("pack", ""));
  expect(box.archive("pack", `toolchain-${digest}`)).toBe("");

  box.write(`${items}/etcd-3.7.1-def/etcd`, "");
  expect(box.archive("pack", `toolchain-${digest}`)).toMatch(/^digest=\w+\n$/);
});
