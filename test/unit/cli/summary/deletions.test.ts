import { expect, test } from "vitest";
import { toMarkdown } from "../../../../cli/summary/markdown.ts";
import { commandStep, editStep, stepOf, summaryOf } from "../../../fixtures/previews.ts";

function removal(kind: string, name: string, retainOnDelete = false) {
  const oldState = { inputs: { kind, metadata: { name } }, retainOnDelete };
  return stepOf(`kubernetes:core/v1:${kind}`, name, {}, undefined, { oldState });
}
const stash = (name: string, before, after) =>
  stepOf("pulumi:index:Stash", `cluster/${name}`, { input: before }, { input: after });
const linesOf = (steps) => toMarkdown(summaryOf(steps), 65_000).split("\n").filter(Boolean);
const leaving = commandStep("worker-2/machine", { delete: "teardown" });

test("whatever is deleted leads the headline, the body and the JSON", () => {
  const steps = [
    editStep("cp-1/etcd", "a", "b"),
    leaving,
    removal("ConfigMap", "settings"),
    removal("Namespace", "shop", true),
    removal("Namespace", "blog", true),
    stash("object-deletions", {}, { objects: [{ kind: "Namespace", name: "shop" }] }),
    stash("revocations", {}, { revoked: [{ entry: "user:ann", since: "now", reason: "removed" }] }),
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
