// What processes use, as /proc tells it.
import { readFileSync } from "node:fs";
import { listIfPresent, readIfPresent } from "../../lab/machine/files.ts";

const ticksPerSecond = 100;
const sum = (numbers) => numbers.reduce((total, each) => total + Number(each), 0);

/** The seconds that all of the machine's processors have worked since it booted. */
export function machineProcessorSeconds() {
  const [, user, nice, system, , , irq, softIrq] = readFileSync("/proc/stat", "utf8").split(
    / +/,
    8,
  );
  return sum([user, nice, system, irq, softIrq]) / ticksPerSecond;
}

function treeOf(pid) {
  const children = listIfPresent(`/proc/${pid}/task`).flatMap(
    (task) => readIfPresent(`/proc/${pid}/task/${task}/children`)?.match(/\d+/g) ?? [],
  );
  return [pid, ...children.flatMap(treeOf)];
}

function usageOf(pid) {
  const [, program, rest] = /\((.*)\) (.*)/.exec(readIfPresent(`/proc/${pid}/stat`) ?? "") ?? [];
  const kilobytes = /^VmRSS:\s+(\d+)/m.exec(readIfPresent(`/proc/${pid}/status`) ?? "")?.[1];
  if (!kilobytes || !rest) return [];
  const seconds = sum(rest.split(" ").slice(11, 13)) / ticksPerSecond;
  return [{ pid, program, seconds, megabytes: (kilobytes * 1024) / 1e6 }];
}

/** What any installer has to run, by the names that the kernel gives the processes. */
export const clusterPrograms = {
  containerd: ["containerd", "containerd-shim"],
  kubelets: ["kubelet"],
  etcd: ["etcd"],
  "API servers": ["kube-apiserver"],
  "Other pods": ["kube-controller", "kube-scheduler", "kube-proxy", "coredns", "haproxy"],
};

/** The function that it returns gives their processor seconds since. Processes that ended are left out. */
export function watchClusterPrograms() {
  const all = () =>
    listIfPresent("/proc")
      .filter((name) => /^\d+$/.test(name))
      .flatMap(usageOf);
  const before = new Map(all().map(({ pid, seconds }) => [pid, seconds]));
  return () => {
    const after = all();
    const secondsOf = (names) =>
      after
        .filter(({ program }) => names.includes(program))
        .map(({ pid, seconds }) => Math.max(0, seconds - (before.get(pid) ?? 0)));
    return Object.fromEntries(
      Object.entries(clusterPrograms).map(([label, names]) => [label, sum(secondsOf(names))]),
    );
  };
}

/** Samples a process and its descendants, until the function that it returns is called. */
export function watchTree(pid) {
  const latest = new Map();
  let peakMegabytes = 0;
  const timer = setInterval(() => {
    const all = treeOf(pid).flatMap(usageOf);
    for (const each of all) latest.set(each.pid, each);
    peakMegabytes = Math.max(peakMegabytes, sum(all.map(({ megabytes }) => megabytes)));
  }, 250);
  return () => {
    clearInterval(timer);
    const processes = [...latest.values()];
    return {
      peakMegabytes,
      pulumiSeconds: sum(processes.map(({ seconds }) => seconds)),
      processes,
    };
  };
}
