import { readStackFile } from "../cli/stack-file/read.ts";
import { checkHostAddress } from "./addresses.ts";
import { refreshKubeconfig, releaseStaleLocks, selectDevStack } from "./dev-stack.ts";
import { addHost } from "./hosts.ts";
import { startLab } from "./lifecycle.ts";
import { devStackFile } from "./paths.ts";
import { proveCluster } from "./proof.ts";
import { runAttached } from "./run.ts";
import { finishAll } from "./wait.ts";

const nextSteps = (host: string): string => `
The cluster works. Things to try:
  npm run lab -- exec kubectl get pods --all-namespaces
  npm run lab -- exec pulumi preview --diff    (after an edit to Pulumi.dev.yaml)
  npm run lab -- ssh ${host} crictl ps
  npm run lab -- host stop ${host}
  npm run lab -- down`;

/** From nothing, or from any earlier state, to a proven cluster. Returns the exit code. */
export async function up(): Promise<number> {
  const spec = readStackFile(devStackFile);
  // Before the toolchain, which can take a long time.
  for (const { address } of spec.nodes) checkHostAddress(address);
  const lab = await startLab(spec);

  const names = spec.nodes.map(({ name }) => name);
  console.log(`Booting ${names.join(", ")}`);
  await finishAll(spec.nodes.map(({ name, address }) => addHost(lab, name, address)));

  releaseStaleLocks();
  await selectDevStack(lab);
  const code = await runAttached(lab, ["pulumi", "up", "--yes", "--skip-preview", "--stack=dev"]);
  if (code !== 0) {
    console.error("pulumi up did not finish. The hosts are still up; `npm run lab` tries again.");
    return code;
  }

  await refreshKubeconfig(lab);
  await proveCluster(lab, spec);
  console.log(nextSteps(names[0] ?? "NAME"));
  return 0;
}
