import { remote } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import type { NodeSpec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import type { Host } from "../host.ts";
import { asRoot } from "./scripts.ts";

export const removalName = (name: string, node: NodeSpec, unit: string): string =>
  `${name}/${node.name}/${unit}-removal`;

/**
 * Takes an optional Unit off its host once the stack no longer declares it. The Unit cannot do so
 * itself, as each repair replaces it. It should depend on this, so that a failed start goes too.
 */
export function declareRemoval(
  name: string,
  { node, machine, scripts }: Host,
  unit: string,
  parent: pulumi.Resource,
): pulumi.Resource {
  const script = `${paths.scripts}/host/remove-unit.sh`;
  return new remote.Command(
    removalName(name, node, unit),
    {
      connection: machine.connection,
      // The host may have been reinstalled since.
      delete: machine.claim.apply((claim) =>
        asRoot(node, "sh", "-c", `test ! -e ${script} || bash ${script} ${claim} ${unit}`),
      ),
      addPreviousOutputInEnv: false,
    },
    { parent, dependsOn: [scripts] },
  );
}
