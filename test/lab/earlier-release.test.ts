import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stopHost } from "../../lab/index.ts";
import { checkoutFolder } from "../../lab/paths.ts";
import { expectBlank } from "./scenarios/destruction.ts";
import { expectNodesReady, labNodes, restartedBy } from "./support/cluster.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack, succeeded } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

/** The first release, and the latest. */
const releases = ["d52cd69", "1a63ceb"];
const newerScript = "running-pods.sh";

function useRelease(stack, release) {
  stack.program = join(stack.folder, "release");
  mkdirSync(stack.program);
  const archive = join(stack.folder, "release.tar");
  execFileSync("git", ["-C", checkoutFolder, "archive", "--output", archive, release]);
  execFileSync("tar", ["--extract", "--file", archive, "--directory", stack.program]);
  symlinkSync(join(checkoutFolder, "node_modules"), join(stack.program, "node_modules"));
}

describe.for(releases)("a cluster that release %s built", thorough, (release) => {
  const stack = new Stack("earlier-release", {
    ...leanSettings(),
    nodes: labNodes("cp-1", "worker-1"),
    api: { floatingAddress: "10.77.0.100" },
  });
  const scripts = () => stack.on("cp-1", "ls /var/lib/keelson/bin/host");
  shareCluster(stack, [() => useRelease(stack, release)]);

  test("takes this one with no restart and no new key", async () => {
    expect(await scripts()).not.toContain(newerScript);
    stack.program = undefined;
    let output;
    expect(await restartedBy(stack, async () => (output = await stack.up()))).toEqual([]);
    expect(output).not.toMatch(/tls:\S+ \S+ (creat|updat|replac|delet)/);
    expect(await scripts()).toContain(newerScript);
    await expectNodesReady(stack);
    await stack.expectNothingToDo();
  });

  test("is destroyed past a host whose death took the quorum", async () => {
    await stopHost("cp-1");
    const exclusions = ["--exclude=**/cp-1/machine", "--exclude=**/cp-1/*-removal"];
    succeeded(await stack.pulumi("destroy", "--yes", "--skip-preview", ...exclusions));
    await expectBlank(stack, "worker-1");
    succeeded(await stack.pulumi("stack", "rm", "--yes", "--force", "--preserve-config"));
  });
});
