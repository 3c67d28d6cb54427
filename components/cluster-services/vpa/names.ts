import { featureLabel } from "../../workload/workload.ts";

export const feature = "vpa";
export const labels = { [featureLabel]: feature };
export const group = "autoscaling.k8s.io";
export const autoscalers = "verticalpodautoscalers";
export const checkpoints = "verticalpodautoscalercheckpoints";
export const webhookService = "vpa-webhook";

/** The webhook and the programs must agree, or pods there would be evicted but never resized. */
export const systemNamespaces = ["kube-node-lease", "kube-public", "kube-system"];
