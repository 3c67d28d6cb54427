import { checkFields, type Program } from "../config-files/check-fields.ts";
import { kubeletConfig } from "../config-files/kubelet-fields.ts";
import { type Draft, livingNodes, mapAt, versionOf } from "../draft.ts";
import { firstAtEachPath, formatPath, type Problem } from "../problems.ts";
import { findRelease } from "../versions.ts";
import { kubeletCombinations } from "./kubelet-combinations.ts";

export function checkKubeletConfig(draft: Draft): Problem[] {
  return firstAtEachPath([...fieldsAndTypes(draft), ...kubeletCombinations(draft)]);
}

function* fieldsAndTypes(draft: Draft): Generator<Problem> {
  const { written } = draft;
  const shared = mapAt(written, "kubelet", "config");
  const cluster = { name: "kubelet", version: versionOf(draft), versionKey: "kubernetesVersion" };
  yield* checkFields(kubeletConfig, shared, ["kubelet", "config"], cluster);

  for (const { name, kubernetesVersion: pin } of livingNodes(draft)) {
    const path = ["nodes", name, "kubelet", "config"];
    const config = mapAt(written, ...path);
    const versionKey = formatPath(["nodes", name, "kubernetesVersion"]);
    const program: Program =
      pin && findRelease(pin) ? { ...cluster, version: pin, versionKey } : cluster;
    yield* checkFields(kubeletConfig, config, path, program);
    if (program === cluster) continue;
    const inherited = Object.fromEntries(
      Object.entries(shared).filter(([key]) => config[key] !== null),
    );
    yield* checkFields(kubeletConfig, inherited, ["kubelet", "config"], program);
  }
}
