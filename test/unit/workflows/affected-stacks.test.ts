import { expect, test } from "vitest";
import { sandbox } from "./sandbox.ts";

function repository() {
  const box = sandbox();
  const git = (...args) =>
    expect(
      box.run("git", ["-c", "user.name=a", "-c", "user.email=a@example.com", ...args]).status,
    ).toBe(0);
  const commit = (...paths) => {
    for (const path of paths) box.write(path, `${path} ${Math.random()}`);
    git("add", "--all");
    git("commit", "--allow-empty", "--message=edit");
  };
  git("init");
  commit(
    "Pulumi.yaml",
    "Pulumi.dev.yaml",
    "Pulumi.prod.yaml",
    "Pulumi.eu.staging.yaml",
    "Pulumi.prod.deploy.yaml",
  );
  const ask = (...args) => box.script("affected-stacks.sh", args);
  return {
    git,
    commit,
    ask,
    stacks: (...args) => JSON.parse(ask(...args).stdout.replace(/^names=/, "")),
  };
}

const all = ["eu.staging", "prod"];

test.each([
  [["Pulumi.prod.yaml", "README.md"], ["prod"]],
  [["Pulumi.new.yaml"], ["new"]],
  [["Pulumi.dev.yaml", "docs/examples/Pulumi.prod.yaml", "lab/up.ts", "test/a.ts"], []],
  [[], []],
  [["Pulumi.yaml"], all],
  [["package-lock.json", "components/engine/scripts/unit.sh"], all],
  [['addons/ü "$(x)"\n.md'], all],
])("a change to %j affects %j", (paths, expected) => {
  const { commit, stacks } = repository();
  commit(...paths);
  expect(stacks("HEAD^1")).toEqual(expected);
});

test("a file that moves into docs still counts, and a deleted stack is not run", () => {
  const { git, commit, stacks } = repository();
  commit("addon.yaml", "docs/a.md");
  git("mv", "addon.yaml", "docs");
  git("rm", "Pulumi.prod.yaml");
  commit();
  expect(stacks("HEAD^1")).toEqual(["eu.staging"]);
});

test("without a base that is known, every stack but the lab's is affected", () => {
  const { stacks } = repository();
  for (const base of [[], [""], ["0".repeat(40)], ["--help"]]) expect(stacks(...base)).toEqual(all);
});

test("a stack can be named, but not the lab's or an unknown one", () => {
  const { ask, stacks } = repository();
  expect(stacks("", "prod")).toEqual(["prod"]);
  for (const name of ["dev", "*", "absent"]) {
    expect(ask("", name)).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("from: eu.staging prod."),
    });
  }
});

test("a file name that is no stack's name is refused", () => {
  const { commit, ask } = repository();
  commit("Pulumi.a b;c.yaml");
  expect(ask("HEAD^1")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("names no stack"),
  });
});
