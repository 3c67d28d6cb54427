import type { Feature } from "../../engine/feature.ts";

/** The stack declares `Bootstrap` itself, since its tokens are an output. */
export const bootstrap: Feature = {
  name: "bootstrap",
  isOn: ({ bootstrapTokens }) => Object.keys(bootstrapTokens).length > 0,
  reservedObjects: () => ["ConfigMap kube-public/cluster-info"],
};
