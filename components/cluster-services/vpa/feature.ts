import type { Feature } from "../../engine/feature.ts";
import { imagesOf } from "../../spec/index.ts";
import { reservedPolicies, reservedWorkload } from "../../workload/reserved.ts";
import { VpaCrdRemoval } from "./crd-removal.ts";
import { Vpa } from "./index.ts";

const crds =
  "CustomResourceDefinition verticalpodautoscaler(checkpoint)?s\\.autoscaling\\.k8s\\.io";

export const vpa: Feature = {
  name: "vpa",
  isOn: (spec) => spec.vpa.enabled,
  scripts: { folder: import.meta.dirname, nodes: "control-plane" },
  stage: "pods",
  images: (spec) => {
    const { vpaRecommender, vpaUpdater, vpaAdmissionController } = imagesOf(spec);
    return [vpaRecommender, vpaUpdater, vpaAdmissionController].map((name) => ({
      name,
      nodes: "all",
    }));
  },
  reservedObjects: () => [
    reservedWorkload("vpa-.*"),
    reservedPolicies("vpa"),
    "MutatingWebhookConfiguration vpa-webhook-config",
    crds,
  ],
  declare: ({ name, options, servingCertificate, ...wiring }) =>
    new Vpa(name, { ...wiring, certificate: servingCertificate("vpa-webhook") }, options),
};

export const vpaCrdRemoval: Feature = {
  name: "vpa-crd-removal",
  isOn: (spec) => !spec.vpa.enabled && spec.vpa.removeCrds,
  stage: "objects",
  reservedObjects: () => [crds],
  declare: ({ name, options: { parent }, ...wiring }) =>
    new VpaCrdRemoval(name, wiring, { parent }),

  events: [
    {
      kind: "delete-vpa-crds",
      text: "**VPA's CRDs are deleted**, with every VerticalPodAutoscaler",
      gravity: "loses-data",
      isShownBy: ({ name, op }) => name === "vpa-crd-removal" && op === "create",
    },
  ],
};
