import { controlPlaneNodes, type Spec } from "../../components/spec/index.ts";
import type { Deployment } from "../pulumi/run.ts";
import { type Capture, fetchCaptures, type Part } from "./captures.ts";
import type { Collector } from "./collector.ts";

export interface Api {
  /** Goes through the host that answered first. */
  readonly query: (part: Part, ...words: string[]) => Promise<Capture[] | string>;
  readonly clusterCaptures: readonly Capture[];
}

/** Finds a control-plane host on which the API answers. */
export async function findApi(
  spec: Spec,
  deployment: Deployment,
  collector: Collector,
): Promise<Api | undefined> {
  for (const node of controlPlaneNodes(spec)) {
    collector.note(`Asking the API on ${node.name}.`);
    const query: Api["query"] = (part, ...words) => fetchCaptures(node, deployment, part, ...words);
    const clusterCaptures = await query("cluster");
    if (typeof clusterCaptures !== "string") return { query, clusterCaptures };
    collector.note(`${node.name}: ${clusterCaptures}`);
  }
  const reason = spec.hibernated
    ? "the cluster hibernates. Wake it to get them."
    : "the API answered on no control-plane host. Run keelson status to see why.";
  collector.addMissing("objects, events and workloads' logs", reason);
  return undefined;
}
