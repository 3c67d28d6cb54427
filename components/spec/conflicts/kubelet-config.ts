import { checkFields, type Program } from "../config-files/check-fields.ts";
import { kubeletConfig } from "../config-files/kubelet-fields.ts";
import { asMap, type Check, type Draft, livingNodes, versionOf } from "../draft.ts";
import { isMap } from "../json.ts";
import { firstAtEachPath, formatPath, type Problem } from "../problems.ts";
import { findRelease } from "../versions.ts";
import { kubeletCombinations } from "./kubelet-combinations.ts";

export const kubeletConfigChecks: Check[] = [
  (draft) => firstAtEachPath([...fieldsAndTypes(draft), ...kubeletCombinations(draft)]),
];

function* fieldsAndTypes(draft: Draft): Generator<Problem> {
  const { written } = draft;
  const shared = asMap(asMap(written.kubelet).config);
  const cluster = { name: "kubelet", version: versionOf(draft), versionKey: "kubernetesVersion" };
  yield* checkFields(kubeletConfig, shared, ["kubelet", "config"], cluster);

  for (const { name, kubernetesVersion: pin } of livingNodes(draft)) {
    const { config } = asMap(asMap(asMap(written.nodes)[name]).kubelet);
    const versionKey = formatPath(["nodes", name, "kubernetesVersion"]);
    const program: Program =
      pin && findRelease(pin) ? { ...cluster, version: pin, versionKey } : cluster;
    if (isMap(config)) {
      yield* checkFields(kubeletConfig, config, ["nodes", name, "kubelet", "config"], program);
    }
    if (program === cluster) continue;
    const inherited = Object.entries(shared).filter(([key]) => asMap(config)[key] !== null);
    yield* checkFields(
      kubeletConfig,
      Object.fromEntries(inherited),
      ["kubelet", "config"],
      program,
    );
  }
}
