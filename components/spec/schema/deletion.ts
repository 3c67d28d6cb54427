// The keys that guard against deleting data by mistake.
import { listOf, onOrOff } from "./fields.ts";
import { nodeName } from "./names.ts";

export const deletionFields = {
  deletionProtection: onOrOff
    .prefault(true)
    .describe("Whether `pulumi destroy` is refused. A change takes effect with `pulumi up`."),
  confirmNodeRemoval: listOf(nodeName)
    .prefault([])
    .describe(
      "Nodes that may leave with their local volumes and pods without a controller, or with most other workers.",
    ),
};
