import { delimiter, join } from "node:path";
import { agentSocket, backendFolder, kubeconfigFile, machineFolder, stateFolder } from "./paths.ts";
import type { Toolchain } from "./toolchain/index.ts";

/** A lab whose network and services are up, and the toolchain that it runs on. */
export type Lab = Readonly<Toolchain>;

/** The caller's environment, turned away from their own backend, cluster, keys and proxies. */
export function environmentOf(lab: Lab, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(inherited).filter(
    ([name]) => !/_proxy$/i.test(name) && name !== "PULUMI_STACK",
  );
  const path = [join(machineFolder, "bin"), ...lab.path, inherited.PATH];
  return {
    ...Object.fromEntries(kept),
    ...lab.environment,
    PATH: path.filter(Boolean).join(delimiter),
    SSH_AUTH_SOCK: agentSocket,
    KEELSON_KNOWN_HOSTS: "/dev/null",
    KUBECONFIG: kubeconfigFile,
    KUBECACHEDIR: join(stateFolder, "kubectl-cache"),
    NODE_COMPILE_CACHE: join(stateFolder, "node-cache"),
    PULUMI_HOME: join(stateFolder, "pulumi"),
    PULUMI_BACKEND_URL: `file://${backendFolder}`,
    PULUMI_CONFIG_PASSPHRASE: "keelson-lab",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  };
}
