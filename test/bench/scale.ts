// Large clusters with one real control-plane node: of light workers, and of real ones.
import { globSync, statSync } from "node:fs";
import { ports } from "../../components/spec/index.ts";
import { backendFolder } from "../../lab/paths.ts";
import { leanSettings } from "../lab/support/stack.ts";
import { crossFinishLine } from "./finish-line.ts";
import { freshLab } from "./fresh-lab.ts";
import { keelson, preview, up } from "./keelson.ts";
import { lightWorkers, startLightHosts } from "./light-hosts/index.ts";
import { measure } from "./measure.ts";

const realWorker = (number) => ({ [`worker-${number}`]: { address: `10.77.0.${20 + number}` } });

const realWorkers = (count) =>
  Object.assign({}, ...Array.from({ length: count }, (_, index) => realWorker(index + 1)));

function stateMegabytes({ name }) {
  const [file] = globSync(`${backendFolder}/.pulumi/stacks/*/${name}.json`);
  return statSync(file).size / 1e6;
}

async function addReal(stack, nodes) {
  Object.assign(stack.settings.nodes, nodes);
  await stack.bootHosts(Object.keys(nodes));
}

/** What is left when the backend writes the state only once, at the end. Never do this for real. */
async function withoutCheckpoints(stack, action) {
  const { environment } = stack;
  stack.environment = { ...environment, PULUMI_SKIP_CHECKPOINTS: "true" };
  const result = await action();
  stack.environment = environment;
  return result;
}

function recorder(stack, record, more = () => ({})) {
  return async (label, command) => {
    const run = await measure(label, (timeline) => command(stack, timeline));
    record(label, { ...run, stateMegabytes: stateMegabytes(stack), ...(await more()) });
  };
}

/** `sizes` are numbers of workers. One is real, and runs DNS. */
export async function lightCluster({ rounds, sizes }, record) {
  const stack = await freshLab(leanSettings("cp-1", "worker-1"));
  const { nodes } = stack.settings;
  const hosts = await startLightHosts(stack.lab, `https://${nodes["cp-1"].address}:${ports.api}`);
  const run = recorder(stack, record, hosts.stats);
  await stack.up();

  for (const size of sizes) {
    const growTo = (workers) => Object.assign(nodes, lightWorkers(workers - 1));
    growTo(size - 1);
    await withoutCheckpoints(stack, () => run(`growth towards ${size}`, up));
    growTo(size);
    await withoutCheckpoints(stack, () => run(`one more to reach ${size}, no checkpoints`, up));
    for (let round = 0; round < rounds; round++) await run(`preview at ${size}`, preview);
    growTo(size + 1);
    await run(`one more beyond ${size}`, up);
  }
  await hosts.stop();
}

/** Adds a worker to one, and to `workers` real ones. */
export async function realCluster({ rounds, workers }, record) {
  const stack = await freshLab(leanSettings("cp-1", "worker-1"));
  const run = recorder(stack, record);
  await stack.up();

  for (let round = 0; round < rounds; round++) {
    await addReal(stack, realWorker(2 + round));
    await run("add a worker to 1", up);
    Reflect.deleteProperty(stack.settings.nodes, `worker-${2 + round}`);
    await stack.up();
  }

  await addReal(stack, realWorkers(workers));
  await run(`growth to ${workers} real workers`, keelson.create);
  await crossFinishLine(stack);
  // Each round leaves its worker, so the later ones have more to do.
  for (let round = 1; round <= rounds; round++) {
    await addReal(stack, realWorker(workers + round));
    await run(`add a worker to ${workers}`, up);
  }
  await crossFinishLine(stack);
  // Last, since it fails if a controller ails, as on two cores, and would cost the other figures.
  await run(`preview at ${workers + rounds} real workers`, preview);
}
