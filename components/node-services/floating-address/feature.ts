import type { Feature } from "../../engine/feature.ts";
import { unitIds } from "../../engine/rollout/unit-id.ts";
import { controlPlaneInTurn } from "../../engine/rollout/waves.ts";
import { controlPlaneNodes } from "../../spec/index.ts";
import { checkSubnet, severalHolders } from "./check.ts";
import { renderFloatingAddress } from "./render.ts";

const name = "floating-address";

/** An address that one control-plane node with a ready API server holds at a time. */
export const floatingAddress: Feature = {
  name,
  isOn: ({ api }) => api.floatingAddress !== undefined,
  scripts: { folder: import.meta.dirname, nodes: "control-plane" },
  units: [
    {
      name,
      nodes: "control-plane",
      phase: "api-address",
      render: (spec, node) => renderFloatingAddress(spec, node, spec.api.floatingAddress ?? ""),
      process: { reloads: true },
    },
  ],
  ports: () => [{ protocol: "vrrp", nodes: "control-plane" }],
  packages: (_, { role }) => (role === "control-plane" ? ["keepalived"] : []),
  turns: {
    // A newcomer that the holder does not yet send adverts to would take the address as well.
    "api-address": (rollout) => [
      ...controlPlaneInTurn(rollout, name)
        .filter((node) => rollout.isUp(node, name))
        .map((node) => unitIds([node], name)),
      unitIds(controlPlaneNodes(rollout.spec), name),
    ],
  },

  preflight: checkSubnet,
  warn: severalHolders,
};
