import type { Feature } from "../../engine/feature.ts";

/** The stack declares `Addons` itself, since they go between the stages. */
export const addons: Feature = {
  name: "addons",
  reservedObjects: () => [
    "\\w+ (.*/)?keelson:.*",
    "ConfigMap kube-system/keelson-(objects|nodes)",
    "Secret kube-system/keelson\\.chart\\..*",
  ],
};
