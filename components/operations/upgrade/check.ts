import semver from "semver";
import { departingMembers, nameOf } from "../../cluster/etcd-members.ts";
import { isFounded } from "../../cluster/founding.ts";
import {
  isAheadOfTheApi,
  isApiUp,
  type Running,
  runningKubelets,
  runningVersions,
} from "../../cluster/running-versions.ts";
import { type FactsByNode, isUnknown, isUp } from "../../engine/survey/facts.ts";
import {
  controlPlaneNodes,
  kubeletSkew,
  minorOf,
  minorsBetween,
  type Problem,
  type Spec,
  workerNodes,
} from "../../spec/index.ts";

/** The oldest release from which etcd's next minor version may be reached. */
const etcdStartingPoints: Record<string, string> = { "3.6": "3.6.11" };

/** Refuses versions that the running ones cannot reach in one run. */
export function* checkUpgrade(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  if (!isFounded(facts)) return;
  const at = (path: string, messages: Iterable<string>): Problem[] =>
    [...messages].map((message) => ({ path, message }));
  const servers = runningVersions(facts, "kube-apiserver");
  const members = runningVersions(facts, "etcd");
  const kubernetes = at("kubernetesVersion", [
    ...checkStep("kube-apiserver", servers, spec.kubernetesVersion),
    ...checkControlPlaneSize(spec, facts, servers, spec.kubernetesVersion),
    ...checkSkew(spec, facts),
    ...checkUnseenPrograms(spec, facts),
  ]);
  yield* kubernetes.length > 0 ? kubernetes : checkKubeletDowngrades(spec, facts);
  yield* at("versions.etcd", [
    ...checkStep("etcd", members, spec.versions.etcd),
    ...checkControlPlaneSize(spec, facts, members, spec.versions.etcd),
    ...checkEtcdStart(spec, facts, members),
  ]);
}

/** Until its last server has taken an upgrade, a cluster stores nothing that the old cannot read. */
function* checkStep(program: string, running: Running[], wanted: string): Iterable<string> {
  const sorted = running.toSorted((a, b) => semver.compare(a.version, b.version));
  const [oldest, newest] = [sorted.at(0), sorted.at(-1)];
  if (!oldest || !newest) return;
  const { version } = oldest;
  const step = minorsBetween(version, wanted);
  if (step > 1) {
    const next = `${semver.major(version)}.${semver.minor(version) + 1}`;
    yield `${program} on ${oldest.node} runs ${version}, and ${wanted} would skip a minor version. Upgrade to ${next} first.`;
  } else if (step < 0 || minorsBetween(newest.version, wanted) < -1) {
    yield `the cluster runs ${newest.version}, and cannot go back to ${minorOf(wanted)}. Stay on ${minorOf(newest.version)}.`;
  } else if (semver.prerelease(wanted) && semver.lt(wanted, version)) {
    yield `the cluster runs ${version}, and the earlier pre-release ${wanted} may not read its data. Choose a release, or a later pre-release.`;
  }
}

function* checkControlPlaneSize(
  spec: Spec,
  facts: FactsByNode,
  running: Running[],
  wanted: string,
): Iterable<string> {
  const nodes = controlPlaneNodes(spec);
  const other = running.find(({ version }) => version !== wanted)?.version;
  // A host that has the wanted version shows that the change was let through before.
  const hasBegun = [...facts.values()].some(({ versions }) =>
    [...versions.values()].includes(wanted),
  );
  if (other === undefined || hasBegun) return;
  if (nodes.some(({ name }) => facts.get(name)?.units.has("etcd") === false)) {
    yield `cannot change from ${other} while a control-plane node joins. Do one in this pulumi up, and the other in the next.`;
  } else if (nodes.length === 2) {
    yield `cannot change from ${other} with two control-plane nodes, since etcd can spare neither. Add a third first.`;
  }
}

function* checkSkew(spec: Spec, facts: FactsByNode): Iterable<string> {
  const wanted = spec.kubernetesVersion;
  if (!isAheadOfTheApi(facts, wanted)) return;
  for (const program of ["kube-controller-manager", "kube-scheduler"] as const) {
    for (const { node, version } of runningVersions(facts, program)) {
      if (minorsBetween(version, wanted) <= 1) continue;
      yield `${program} on ${node} still runs ${version}, and may be only one minor version behind the API servers. Finish the earlier upgrade first.`;
    }
  }
  for (const { node, version } of runningKubelets(spec, facts)) {
    if (minorsBetween(version, wanted) <= kubeletSkew) continue;
    yield `the kubelet on ${node} runs ${version}, and may be only ${kubeletSkew} minor versions behind the API servers. Upgrade or remove that node first.`;
  }
  for (const { name } of controlPlaneNodes(spec)) {
    const host = facts.get(name);
    if (host === undefined || isUp(host, "kubelet")) continue;
    const state = isUnknown(host, "kubelet") ? "may be down" : "is down";
    yield `the kubelet on ${name} ${state}, and one of ${minorOf(wanted)} may not start before every API server has that version. Set the earlier version, let pulumi up repair it, and upgrade then.`;
  }
}

/** The survey visits neither nodes that leave nor those that are away. */
function* checkUnseenPrograms(spec: Spec, facts: FactsByNode): Iterable<string> {
  const wanted = spec.kubernetesVersion;
  const others = (["kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const)
    .flatMap((program) => runningVersions(facts, program))
    .filter(({ version }) => minorsBetween(version, wanted) !== 0);
  const leaving = departingMembers(spec, facts).filter(({ health }) => health === "ready");
  if (others.length > 0 && leaving.length > 0) {
    yield `cannot change the minor version while ${leaving.map(nameOf).join(", ")} leaves, whose API server would keep its own until the end. Do one in this pulumi up, and the other in the next.`;
  }
  const away = workerNodes(spec).filter(({ name }) => !facts.has(name));
  if (isAheadOfTheApi(facts, wanted) && !isApiUp(facts) && away.length > 0) {
    yield `no API server is up to say which kubelet ${away.map(({ name }) => name).join(", ")} runs. Set the earlier version, let pulumi up repair the API, and upgrade then.`;
  }
}

/** Compares with the version that Keelson applied: a newer binary put there by hand is drift, and gets repaired. */
function* checkKubeletDowngrades(spec: Spec, facts: FactsByNode): Iterable<Problem> {
  for (const { name, kubernetesVersion: wanted } of spec.nodes) {
    const applied = facts.get(name)?.versions.get("kubernetes");
    if (applied === undefined || minorsBetween(applied, wanted) >= 0) continue;
    const message = `its kubelet runs ${applied}, and cannot go back to ${minorOf(wanted)}. Stay on ${minorOf(applied)}, or remove the node and add it anew.`;
    yield { path: `nodes.${name}.kubernetesVersion`, message };
  }
}

function* checkEtcdStart(spec: Spec, facts: FactsByNode, members: Running[]): Iterable<string> {
  const behind = members.filter(({ version }) => minorsBetween(version, spec.versions.etcd) === 1);
  for (const { node, version } of behind) {
    const least = etcdStartingPoints[minorOf(version)];
    const host = facts.get(node);
    if (least !== undefined && semver.lt(version, least)) {
      yield `etcd on ${node} runs ${version}, and ${minorOf(spec.versions.etcd)} needs every member on ${least} or later. Upgrade to such a patch version first.`;
    } else if (behind.length === members.length && host && !isUp(host, "etcd")) {
      const state = isUnknown(host, "etcd") ? "is not known to be healthy" : "is not healthy";
      yield `etcd on ${node} ${state}, and only a healthy cluster may change its minor version. Set ${version}, let pulumi up repair it, and upgrade then.`;
    }
  }
}
