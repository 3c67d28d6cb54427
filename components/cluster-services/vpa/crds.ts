import type { apiextensions, types } from "@pulumi/kubernetes";
import { autoscalers, checkpoints, group, labels } from "./names.ts";
import { autoscalerSchema, checkpointSchema } from "./schemas.ts";

type Crd = apiextensions.v1.CustomResourceDefinitionArgs;
type Version = Partial<types.input.apiextensions.v1.CustomResourceDefinitionVersion>;

const annotations = {
  // A group under k8s.io is refused without the review that approved it.
  "api-approved.kubernetes.io": "https://github.com/kubernetes/kubernetes/pull/63797",
  "pulumi.com/waitFor": "condition=Established",
  // The fields of a CRD that was left behind belong to an earlier field manager.
  "pulumi.com/patchForce": "true",
};

function crd(kind: string, plural: string, shortName: string, version: Version): Crd {
  return {
    metadata: { name: `${plural}.${group}`, labels, annotations },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: [shortName] },
      versions: [{ ...version, name: "v1", served: true, storage: true }],
    },
  };
}

const target = ".status.recommendation.containerRecommendations[0].target";
const provided = ".status.conditions[?(@.type=='RecommendationProvided')].status";

export const crds: Record<string, Crd> = {
  [autoscalers]: crd("VerticalPodAutoscaler", autoscalers, "vpa", {
    schema: { openAPIV3Schema: autoscalerSchema },
    subresources: { status: {} },
    additionalPrinterColumns: [
      { name: "Mode", type: "string", jsonPath: ".spec.updatePolicy.updateMode" },
      { name: "CPU", type: "string", jsonPath: `${target}.cpu` },
      { name: "Mem", type: "string", jsonPath: `${target}.memory` },
      { name: "Provided", type: "string", jsonPath: provided },
      { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
    ],
  }),
  // No status subresource: the recommender writes a checkpoint whole.
  [checkpoints]: crd("VerticalPodAutoscalerCheckpoint", checkpoints, "vpacheckpoint", {
    schema: { openAPIV3Schema: checkpointSchema },
  }),
};
