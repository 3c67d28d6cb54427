import { remote } from "@pulumi/command";
import type { Resource } from "@pulumi/pulumi";
import type { NodeSpec } from "../spec/index.ts";
import { connectionTo } from "./machine.ts";

/**
 * Stands in for a lost host's command that had a `delete` script. With no script at all it never
 * dials, so a later run can delete it.
 */
export function declareWithoutTeardown(name: string, node: NodeSpec, parent: Resource): Resource {
  return new remote.Command(
    name,
    { connection: connectionTo(node, ""), addPreviousOutputInEnv: false },
    // The pinned key stays, in case the mark was a mistake.
    { parent, ignoreChanges: ["connection"] },
  );
}
