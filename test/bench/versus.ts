// Keelson and kubeadm in turns, each on a lab of its own.
import { startLoad, startLoadTarget } from "../lab/support/load.ts";
import { leanSettings } from "../lab/support/stack.ts";
import { emptyStack } from "./empty-program.ts";
import { crossFinishLine } from "./finish-line.ts";
import { freshLab } from "./fresh-lab.ts";
import { keelson, preview } from "./keelson.ts";
import { kubeadm } from "./kubeadm/index.ts";
import { measure } from "./measure.ts";
import { previewFloors } from "./preview-floor.ts";

const [oldVersion, newVersion] = ["1.33.4", "1.34.3"];

function toFinishLine(tool, work, stack) {
  return measure(`${tool.name}, ${work}`, async (timeline) => {
    const figures = await tool[work](stack, timeline);
    await timeline.during("final check", () => crossFinishLine(stack));
    return figures;
  });
}

async function previews(stack, record) {
  const empty = await emptyStack(stack);
  for (let turn = 0; turn < 2; turn++) {
    record("preview", await measure("Keelson, preview", (timeline) => preview(stack, timeline)));
    record("empty preview", await measure("Empty preview", (timeline) => preview(empty, timeline)));
    await previewFloors(stack, record);
  }
}

async function upgrade(tool, stack) {
  stack.settings.kubernetesVersion = newVersion;
  await stack.stockMirror();
  await tool.stock?.(stack);
  await startLoadTarget(stack);
  const stopLoad = await startLoad(stack, "worker-1", tool.loadOptions);
  const run = await toFinishLine(tool, "upgrade", stack);
  const { requests, serviceRequests, failures } = await stopLoad();
  return { ...run, requests: requests + serviceRequests, failures };
}

/** `works` chooses among create, preview and upgrade. */
export async function versusKubeadm({ rounds, works }, record) {
  const tools =
    works.includes("create") || works.includes("upgrade") ? [kubeadm, keelson] : [keelson];
  for (let round = 0; round < rounds; round++) {
    for (const tool of round % 2 === 0 ? tools : tools.toReversed()) {
      const stack = await freshLab({ ...leanSettings(), kubernetesVersion: oldVersion });
      await tool.stock?.(stack);
      tool.setUp?.(stack);
      record(`${tool.name} create`, await toFinishLine(tool, "create", stack));
      if (tool === keelson && works.includes("preview")) await previews(stack, record);
      if (works.includes("upgrade")) record(`${tool.name} upgrade`, await upgrade(tool, stack));
    }
  }
}
