import { describe, expect } from "vitest";
import { parse } from "yaml";
import { staticPodUnit } from "../../../../components/cluster/static-pod.ts";
import { renderKubelet } from "../../../../components/node-services/node/kubelet/render-kubelet.ts";
import { renderReservation } from "../../../../components/node-services/node/kubelet/render-reservation.ts";
import { pod, test } from "../../../fixtures/hosts/fake-api.ts";
import type { FakeHost } from "../../../fixtures/hosts/fake-host.ts";
import { nodeOf, specOf } from "../../../fixtures/specs.ts";

const dropIn = "/etc/kubernetes/kubelet.conf.d/05-reserved.conf";
const filesIn = (host: FakeHost, unit: string, set: string) =>
  `keelson/units/${unit}/${set}/files${host.root}`;

function setSize(host: FakeHost, cores: number, mebibytes: number) {
  for (const script of ["host-size.sh", "allocatable.sh"]) {
    const path = `keelson/bin/node/${script}`;
    host.write(path, host.read(path).replace(/(?<=[< ])\/(proc|sys)\//g, `${host.root}$&`));
  }
  host.fake("getconf", `echo ${cores}`);
  host.write("proc/meminfo", `MemTotal:       ${mebibytes * 1024} kB\nMemFree: 1 kB\n`);
  host.write("proc/sys/kernel/pid_max", "4194304\n");
  host.write("proc/sys/kernel/threads-max", `${mebibytes * 8}\n`);
  const capacity = { cpu: String(cores), memory: `${mebibytes}Mi`, "ephemeral-storage": "50Gi" };
  host.write("api/node", JSON.stringify({ status: { capacity, allocatable: capacity } }));
}

const asking = (cpu: string, memory: string) => ({
  ...pod("big"),
  spec: { containers: [{ resources: { requests: { cpu, memory } } }] },
});

/** `earlier` leaves the drop-in out, as releases without it did. */
function placeKubelet(host: FakeHost, set: string, { earlier = false } = {}) {
  const [spec, root] = [specOf(), filesIn(host, "kubelet", set)];
  for (const { path, content } of renderKubelet(spec, nodeOf(spec, "worker-1")).files) {
    if (!earlier || path !== dropIn) host.write(root + path, content);
  }
  host.write(`${root}/keelson/settings/kubelet.env`, "DRIVER=node/kubelet.sh\nVERSION=1.34.3\n");
}

async function inKubelet(host: FakeHost, set: string, command: string) {
  const program = `source "$KEELSON/bin/host/library.sh"; use_driver kubelet ${set}; ${command}`;
  const { status, output } = await host.start(["-c", program]).outcome;
  expect(status, output).toBe(0);
  return output;
}

async function reserve(host: FakeHost) {
  placeKubelet(host, "next");
  const accept = 'rm -rf "${SET%/*}/good"; mv "$SET" "${SET%/*}/good"';
  expect(await inKubelet(host, "next", `size_reservation; require_pods_to_fit; ${accept}`)).toBe(
    "",
  );
  return parse(host.read(filesIn(host, "kubelet", "good") + dropIn));
}
const report = (host: FakeHost) => inKubelet(host, "good", "report_reservation");

describe("the kubelet's reservation", () => {
  test.for([
    [2, 1910, { cpu: "100m", memory: "224Mi", pid: "2000" }, 6500],
    [8, 32_700, { cpu: "220m", memory: "1821Mi", pid: "20000" }, 120_500],
  ])("with %i cores and %i MiB", async ([cores, size, kubeReserved, limit], { host, api }) => {
    setSize(host, cores, size);
    api.addPods(asking("100", "100Gi"));
    expect(await reserve(host)).toMatchObject({ kubeReserved, podPidsLimit: limit });
    expect(await report(host)).toBe("");
  });

  test("grows on a running node only as its pods leave room", async ({ host, api }) => {
    setSize(host, 4, 8000);
    placeKubelet(host, "good", { earlier: true });
    api.addPods(asking("4", "7400Mi"));
    expect((await reserve(host)).kubeReserved).toMatchObject({ cpu: "0m", memory: "419Mi" });
    expect(await report(host)).toMatch(/^(fact\twarning\t.* only (0|50)% .*\n){2}$/);
    expect((await reserve(host)).kubeReserved).toMatchObject({ cpu: "0m", memory: "419Mi" });

    api.addPods(asking("1", "1Gi"));
    expect(await report(host)).toMatch(/^(fact\tdrift\tkubelet\tthe reservation of .*\n){2}$/);
    expect((await reserve(host)).kubeReserved).toMatchObject({ cpu: "140m", memory: "838Mi" });
    expect(await report(host)).toBe("");
  });

  test("takes no memory that pods use beyond their requests", async ({ host, api }) => {
    setSize(host, 4, 8000);
    placeKubelet(host, "good", { earlier: true });
    api.addPods(asking("1", "1Gi"));
    host.write("sys/fs/cgroup/kubepods.slice/memory.current", `${7900 * 2 ** 20}\n`);
    host.write("sys/fs/cgroup/kubepods.slice/memory.stat", `inactive_file ${300 * 2 ** 20}\n`);
    expect((await reserve(host)).kubeReserved.memory).toBe("209Mi");
  });

  test("does not grow while the API is silent", async ({ host, api }) => {
    setSize(host, 4, 8000);
    placeKubelet(host, "good", { earlier: true });
    api.addPods(asking("1", "1Gi"));
    host.fake("curl", "exit 7");
    expect((await reserve(host)).kubeReserved).toMatchObject({ cpu: "0m", memory: "0Mi" });
  });

  const reservedMemory = [{ numaNode: 0, limits: { memory: "100Mi" } }];
  test.for([
    [{}, "cpu memory pid podPidsLimit"],
    [{ systemReserved: { memory: "0" }, kubeReserved: { pid: 0 } }, "cpu podPidsLimit"],
    [{ config: { kubeReserved: { cpu: "1" }, podPidsLimit: -1 } }, "memory pid"],
    [{ extraArgs: { "system-reserved": "memory=1Gi", "pod-max-pids": 9 } }, "cpu pid"],
    [{ extraArgs: { "kube-reserved": "cpu=1" } }, "podPidsLimit"],
    [
      { config: { cpuManagerPolicy: "static", reservedSystemCPUs: "0" } },
      "memory pid podPidsLimit",
    ],
    [{ config: { memoryManagerPolicy: "Static", reservedMemory } }, "cpu pid podPidsLimit"],
    [
      { config: { enforceNodeAllocatable: ["kube-reserved"], kubeReservedCgroup: "/k.slice" } },
      "podPidsLimit",
    ],
  ])("under %j leaves %s to the host", ([kubelet, open]) => {
    const { kubeReserved, ...rest } = renderReservation(nodeOf(specOf({ kubelet }), "worker-1"));
    expect(Object.keys({ ...kubeReserved, ...rest }).join(" ")).toBe(open);
  });
});

describe("a static pod's requests", () => {
  async function apply(host: FakeHost, name: string, requests = {}, image = "image:1") {
    const url = "https://192.0.2.11/";
    const [{ path, content }] = staticPodUnit({
      ...{ name, image, requests, command: [name], volumes: [], graceSeconds: 1 },
      ...{ livenessUrl: url, readinessUrl: url },
    }).files;
    host.write(filesIn(host, name, "next") + path, content);
    const outcome = await host.run("node/size-requests.sh", [name]);
    expect(outcome).toEqual({ status: 0, output: "" });
    const text = host.read(filesIn(host, name, "next") + path);
    host.write(filesIn(host, name, "good") + path, text);
    return parse(text).spec.containers[0].resources.requests;
  }

  test("follow the host's size, unless they are given", async ({ host, api }) => {
    setSize(host, 2, 1910);
    api.addPods(asking("100", "100Gi"));
    expect(await apply(host, "kube-apiserver")).toEqual({ cpu: "400m", memory: "384Mi" });
    expect(await apply(host, "etcd", { memory: "1Gi" })).toEqual({ cpu: "200m", memory: "1Gi" });
  });

  test("grow only into free room, and only in a restart that is due", async ({ host, api }) => {
    setSize(host, 8, 32_700);
    placeKubelet(host, "good", { earlier: true });
    await apply(host, "etcd", { cpu: "100m", memory: "128Mi" });
    api.addPods(asking("8", "1Gi"));
    expect(await apply(host, "etcd")).toEqual({ cpu: "100m", memory: "1024Mi" });
    api.addPods(asking("1", "1Gi"));
    expect((await apply(host, "etcd")).cpu).toBe("100m");
    expect((await apply(host, "etcd", {}, "image:2")).cpu).toBe("500m");
  });
});
