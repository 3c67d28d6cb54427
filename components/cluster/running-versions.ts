import { type Facts, type FactsByNode, isUp } from "../engine/survey/facts.ts";
import { minorsBetween, type Spec } from "../spec/index.ts";

export type Program =
  "etcd" | "kube-apiserver" | "kube-controller-manager" | "kube-scheduler" | "kubelet";

export interface Running {
  readonly node: string;
  readonly version: string;
}

function versionOn({ versions, units }: Facts, program: Program): string | undefined {
  if (!units.has(program)) return undefined;
  // A health check that fails and then times out reports no version, so the kubelet's setting stands in.
  return versions.get(program) ?? (program === "etcd" ? undefined : versions.get("kubernetes"));
}

/** What runs on the surveyed hosts. For a program that is down, what would start. */
export function runningVersions(facts: FactsByNode, program: Program): Running[] {
  return [...facts].flatMap(([node, host]) => {
    const version = versionOn(host, program);
    return version === undefined ? [] : [{ node, version }];
  });
}

/** Also those that only the API knows: on hosts that are away, or that joined by themselves. */
export function runningKubelets({ lostNodes }: Spec, facts: FactsByNode): Running[] {
  const registered = new Map([...facts.values()].flatMap(({ kubelets }) => [...kubelets]));
  const others = [...registered]
    .filter(([node]) => !facts.has(node) && !lostNodes.some(({ name }) => name === node))
    .map(([node, version]) => ({ node, version }));
  return [...runningVersions(facts, "kubelet"), ...others];
}

/** Whether a program of this version would be newer than an API server, which nothing may be. */
export function isAheadOfTheApi(facts: FactsByNode, version: string): boolean {
  return runningVersions(facts, "kube-apiserver").some(
    (server) => minorsBetween(server.version, version) > 0,
  );
}

export const isApiUp = (facts: FactsByNode): boolean =>
  [...facts.values()].some((host) => isUp(host, "kube-apiserver"));
