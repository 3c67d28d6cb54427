import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "vitest";
import { previewSchema } from "../../cli/summary/preview.ts";
import { summarize } from "../../cli/summary/summarize.ts";
import { stopHost } from "../../lab/index.ts";
import { checkoutFolder } from "../../lab/paths.ts";
import { expectBlank } from "./scenarios/destruction.ts";
import { expectNodesReady, labNodes, restartedBy } from "./support/cluster.ts";
import { shareCluster } from "./support/shared-cluster.ts";
import { leanSettings, Stack, succeeded } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

const release = "027799f";

function useRelease(stack) {
  // That release refuses a key that it does not know.
  delete stack.settings.deletionProtection;
  stack.program = join(stack.folder, "release");
  mkdirSync(stack.program);
  const archive = join(stack.folder, "release.tar");
  execFileSync("git", ["-C", checkoutFolder, "archive", "--output", archive, release]);
  execFileSync("tar", ["--extract", "--file", archive, "--directory", stack.program]);
  symlinkSync(join(checkoutFolder, "node_modules"), join(stack.program, "node_modules"));
}

/** The processes that the summary says restart, and the containers of workloads with a new pod template. */
async function restartsInPreview(stack) {
  const preview = JSON.parse(succeeded(await stack.pulumi("preview", "--json")));
  const units = summarize(previewSchema.parse(preview)).restarts.flatMap(({ units }) => units);
  // With the only API server away, these lose their leases and exit.
  const leaders = units.includes("kube-apiserver")
    ? ["kube-controller-manager", "kube-scheduler"]
    : [];
  const processes = units.map((unit) => (unit === "runtime" ? "containerd" : unit));
  return [...processes, ...leaders, ...containersRolledBy(preview.steps)];
}

function containersRolledBy(steps) {
  const templateOf = (state) => state?.inputs?.spec?.template;
  return steps
    .filter(
      ({ op, oldState, newState }) =>
        op !== "same" && !isDeepStrictEqual(templateOf(oldState), templateOf(newState)),
    )
    .flatMap(({ newState }) => templateOf(newState)?.spec?.containers ?? [])
    .map(({ name }) => name);
}

describe(`a cluster that release ${release} built`, thorough, () => {
  const stack = new Stack("earlier-release", {
    ...leanSettings(),
    nodes: labNodes("cp-1", "worker-1"),
    api: { floatingAddress: "10.77.0.100" },
  });
  const scripts = () => stack.on("cp-1", "cat /var/lib/keelson/bin/host/*.sh | sha256sum");
  shareCluster(stack, [useRelease]);

  test("takes this one with no new key, and restarts only what the preview shows", async () => {
    const oldScripts = await scripts();
    stack.program = undefined;
    stack.settings.deletionProtection = false;
    const shown = await restartsInPreview(stack);
    let output;
    const restarted = await restartedBy(stack, async () => (output = await stack.up()));
    expect(restarted.filter((name) => !shown.includes(name.split(" ")[1]))).toEqual([]);
    // The pod network gives up the certificate that all hosts shared.
    const changedKeys = new Set(output.match(/(?<=tls:\S+ )\S+ (creat|updat|replac|delet)/g));
    expect([...changedKeys]).toEqual(["cluster/pod-network delet"]);
    expect(await scripts()).not.toBe(oldScripts);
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
