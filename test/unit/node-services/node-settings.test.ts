import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { renderKubelet } from "../../../components/node-services/node/kubelet/render-kubelet.ts";
import { renderRoster } from "../../../components/node-services/node/render-roster.ts";
import { renderRuntimeClass } from "../../../components/node-services/node/runtime/render-runtimes.ts";
import { fileOf, yamlOf } from "../../fixtures/bundles.ts";
import { renderRuntime } from "../../fixtures/engine.ts";
import { editNode, nodeOf, specOf } from "../../fixtures/specs.ts";

function render(renderer, stack, node = "worker-1") {
  const spec = specOf(stack);
  return renderer(spec, nodeOf(spec, node));
}
const configOf = (stack, node?) => yamlOf(render(renderKubelet, stack, node), "config.yaml");

describe("the kubelet", () => {
  test("keeps the other default thresholds when one is set", () => {
    const kubelet = { eviction: { hard: { "memory.available": "1Gi" } } };
    expect(configOf({ kubelet }).evictionHard).toEqual({
      "memory.available": "1Gi",
      "nodefs.available": "10%",
      "nodefs.inodesFree": "5%",
      "imagefs.available": "15%",
      "imagefs.inodesFree": "5%",
    });
  });

  test("takes a node's keys over the cluster's, one by one", () => {
    const eviction = { soft: { "memory.available": "1Gi" }, transitionPeriod: "1m" };
    const own = { systemReserved: { cpu: 2 }, eviction: { soft: { "pid.available": 500 } } };
    const stack = {
      kubelet: {
        systemReserved: { cpu: "100m", pid: 100 },
        eviction,
        controllerAttachDetach: false,
      },
      ...editNode("worker-1", { kubelet: own }),
    };
    expect(configOf(stack)).toMatchObject({
      systemReserved: { cpu: "2", pid: "100" },
      evictionSoft: { "memory.available": "1Gi", "pid.available": "500" },
      evictionSoftGracePeriod: { "memory.available": "90s", "pid.available": "90s" },
      evictionMaxPodGracePeriod: 30,
      evictionPressureTransitionPeriod: "60s",
      enableControllerAttachDetach: false,
    });
    expect(configOf(stack, "cp-1").systemReserved.cpu).toBe("100m");
  });

  test.each([
    ["0s", "0s", []],
    ["30s", "10s", []],
    ["2m", "40s", ["[Login]\nInhibitDelayMaxSec=120\n"]],
  ])("with %s to shut down, keeps %s for critical pods", (gracePeriod, critical, logind) => {
    const unit = render(renderKubelet, { kubelet: { shutdown: { gracePeriod } } });
    expect(yamlOf(unit, "config.yaml").shutdownGracePeriodCriticalPods).toBe(critical);
    const files = unit.files.filter(({ path }) => path.includes("logind"));
    expect(files.map(({ content }) => content)).toEqual(logind);
  });

  test("gets its lock, its cloud and its provider ID", () => {
    const unit = render(renderKubelet, {
      kubelet: { lockFile: "/run/a/b.lock", exitOnLockContention: true },
      cloud: { provider: "external" },
      addons: { cloud: { files: ["cloud.yaml"], cloudController: true } },
      ...editNode("worker-1", { providerId: "hcloud://7" }),
    });
    expect(fileOf(unit, "kubelet.service").split(/\s+/)).toEqual(
      expect.arrayContaining([
        "--lock-file=/run/a/b.lock",
        "--exit-on-lock-contention=true",
        "--cloud-provider=external",
      ]),
    );
    expect(yamlOf(unit, "config.yaml").providerID).toBe("hcloud://7");
  });
});

describe("an extra runtime", () => {
  const gpu = { binary: "/usr/bin/gpu", nodes: ["worker-1"], tolerates: ["example.com/gpu"] };
  const stack = { containerd: { runtimes: { gpu, gvisor: { type: "io.containerd.runsc.v1" } } } };
  const runtimesOf = (unit) =>
    parseToml(fileOf(unit, "config.toml")).plugins["io.containerd.cri.v1.runtime"].containerd
      .runtimes;

  test("is set up, and its program required, only on its nodes", () => {
    const [worker, other] = ["worker-1", "cp-1"].map((node) => render(renderRuntime, stack, node));
    expect(runtimesOf(worker).gpu.options).toEqual({ SystemdCgroup: true, BinaryName: gpu.binary });
    expect(runtimesOf(worker).gvisor).toEqual({ runtime_type: "io.containerd.runsc.v1" });
    expect(Object.keys(runtimesOf(other))).toEqual(["runc", "gvisor"]);
    expect(worker.settings.RUNTIME_PROGRAMS).toBe("/usr/bin/gpu containerd-shim-runsc-v1");
    expect(other.settings.RUNTIME_PROGRAMS).toBe("containerd-shim-runsc-v1");
  });

  test("has a class that selects just those nodes", () => {
    const spec = specOf(stack);
    const { scheduling } = renderRuntimeClass("gpu", spec.containerd.runtimes.gpu);
    const [[label, value]] = Object.entries(scheduling.nodeSelector);
    const roster = JSON.parse(fileOf(renderRoster(spec, []), "roster.json"));
    expect(Object.keys(roster).filter((node) => roster[node].labels[label] === value)).toEqual([
      "worker-1",
    ]);
    expect(scheduling.tolerations).toEqual([{ key: "example.com/gpu", operator: "Exists" }]);
  });
});
