import semver from "semver";
import { type Draft, type DraftNode, livingNodes } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { kubernetesVersion } from "../schema/sources.ts";
import { findRelease, kubeletSkew, minorsBetween, supportedMinors } from "../versions.ts";

export function* checkKubeletVersions(draft: Draft): Generator<Problem> {
  const cluster = kubernetesVersion.safeParse(draft.written.kubernetesVersion).data;
  for (const node of livingNodes(draft)) {
    const message = explainPin(node, cluster);
    if (message) yield problemAt(["nodes", node.name, "kubernetesVersion"], message);
  }
}

function explainPin(node: DraftNode, cluster: string | undefined): string | undefined {
  const { role, kubernetesVersion: pin } = node;
  if (pin === undefined) return undefined;
  if (role === "control-plane") {
    return "is only for workers, since a control-plane node runs the cluster's version. Remove it.";
  }
  if (!findRelease(pin)) return `${pin} is not supported. Use ${supportedMinors}.`;
  if (cluster === undefined) return undefined;
  if (semver.gt(pin, cluster)) {
    return `${pin} is later than kubernetesVersion, ${cluster}, and a kubelet may not be ahead of the API servers. Lower it, or upgrade the cluster first.`;
  }
  const behind = minorsBetween(pin, cluster);
  return behind > kubeletSkew
    ? `${pin} is ${behind} minors behind kubernetesVersion, ${cluster}, and a kubelet may be at most ${kubeletSkew}. Raise it, or remove it.`
    : undefined;
}
