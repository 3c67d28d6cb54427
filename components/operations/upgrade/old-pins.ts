import { runningVersions } from "../../cluster/running-versions.ts";
import type { FactsByNode } from "../../engine/survey/facts.ts";
import { type Problem, problemAt, type Spec } from "../../spec/index.ts";
import { defaultVersions, minorsBetween } from "../../spec/versions.ts";

/** Pinned versions do not follow Kubernetes, so a run that changes its minor names those left behind. */
export function oldPinWarnings(spec: Spec, facts: FactsByNode): Problem[] {
  const isUpgrade = runningVersions(facts, "kube-apiserver").some(
    ({ version }) => minorsBetween(version, spec.kubernetesVersion) > 0,
  );
  const behind = (Object.keys(defaultVersions) as (keyof typeof defaultVersions)[]).filter(
    (name) => minorsBetween(spec.versions[name], defaultVersions[name]) > 0,
  );
  if (!isUpgrade || behind.length === 0) return [];
  const current = behind.map((name) => `${name}: "${defaultVersions[name]}"`).join(", ");
  const message = `some stay at an earlier minor version than this release of Keelson uses with Kubernetes ${spec.kubernetesVersion}. Raise them, in this edit or the next, towards ${current}.`;
  return [problemAt(["versions"], message)];
}
