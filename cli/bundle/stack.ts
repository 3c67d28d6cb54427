import type { Spec } from "../../components/spec/index.ts";
import type { StackChoice } from "../conventions.ts";
import { type Deployment, NoCluster, readDeployment, readSpec } from "../pulumi/run.ts";
import { readStackFile } from "../stack-file/read.ts";

/** The machine outside an air gap may have the stack file, but no access to Pulumi's backend. */
export function readSpecOffline(choice: StackChoice): Spec {
  if (choice.stack !== undefined || choice.configFile === undefined) return readSpec(choice);
  const spec = readStackFile(choice.configFile);
  // Only Pulumi can decrypt a password.
  return Object.keys(spec.images.credentials).length === 0 ? spec : readSpec(choice);
}

export function readDeploymentIfAny(choice: StackChoice): Deployment | undefined {
  try {
    return readDeployment(choice);
  } catch (error) {
    // After any other failure there may be pinned keys, which must not be ignored.
    if (error instanceof NoCluster) return undefined;
    throw error;
  }
}
