import { describe, expect } from "vitest";
import { renderKubelet } from "../../../../components/node-services/node/kubelet/render-kubelet.ts";
import {
  getsNewResourcePolicy,
  isNewResourcePolicy,
} from "../../../../components/node-services/node/kubelet/resource-policy.ts";
import { renderRuntime } from "../../../fixtures/engine.ts";
import { pod, test } from "../../../fixtures/hosts/fake-api.ts";
import type { FakeHost } from "../../../fixtures/hosts/fake-host.ts";
import { nodeOf, specOf } from "../../../fixtures/specs.ts";

const reserved = { kubeReserved: { cpu: "500m" } };
const pinning = { ...reserved, config: { cpuManagerPolicy: "static" } };
const pinningWith = (config: object) => ({ ...pinning, config: { ...pinning.config, ...config } });
const memory = (size: string) => ({
  config: {
    memoryManagerPolicy: "Static",
    reservedMemory: [{ numaNode: 0, limits: { memory: size } }],
  },
});
const checkpoint = (manager: string) => `var/lib/kubelet/${manager}_manager_state`;

function filesOf(kubelet: object) {
  const spec = specOf({ kubelet });
  const node = nodeOf(spec, "worker-1");
  const files = new Map(
    renderKubelet(spec, node).files.map(({ path, content }) => [path, content]),
  );
  return { node, files };
}

/** Puts a kubelet's files into a set, or in place. */
function place(host: FakeHost, set: "good" | "next" | "live", kubelet: object) {
  const root = set === "live" ? "" : `keelson/units/kubelet/${set}/files${host.root}`;
  for (const [path, content] of filesOf(kubelet).files) host.write(root + path, content);
  if (set !== "live") {
    host.write(`${root}/keelson/settings/kubelet.env`, "DRIVER=node/kubelet.sh\nVERSION=1.34.3\n");
  }
}

function stage(host: FakeHost, before: object, after: object) {
  place(host, "good", before);
  place(host, "live", before);
  place(host, "next", after);
  host.spy("systemctl");
  host.write(checkpoint("cpu"), "{}");
  host.write(checkpoint("memory"), "{}");
}

const change = (host: FakeHost, hooks: string) =>
  host.drive("kubelet", `use_driver kubelet next; ${hooks}`);
const cleared = (host: FakeHost) => ["cpu", "memory"].filter((each) => !host.has(checkpoint(each)));

describe("an edit of the kubelet", () => {
  test.for([
    ["turns the CPU manager on", reserved, pinning, ["cpu"]],
    ["turns it off", pinning, reserved, ["cpu"]],
    [
      "turns it on by a flag",
      reserved,
      { ...reserved, extraArgs: { "cpu-manager-policy": "static" } },
      ["cpu"],
    ],
    [
      "gives it an option",
      pinning,
      pinningWith({ cpuManagerPolicyOptions: { "full-pcpus-only": "true" } }),
      ["cpu"],
    ],
    ["reserves other CPUs", pinning, pinningWith({ reservedSystemCPUs: "0,1" }), ["cpu"]],
    ["reserves more cores", pinning, { ...pinning, systemReserved: { cpu: "1" } }, ["cpu"]],
    [
      "reserves them by a flag",
      pinning,
      { ...pinning, extraArgs: { "system-reserved": "memory=1Gi,cpu=1" } },
      ["cpu"],
    ],
    ["turns the memory manager on", {}, memory("100Mi"), ["memory"]],
    ["reserves other memory", memory("100Mi"), memory("200Mi"), ["memory"]],
    ["aligns pods", {}, { config: { topologyManagerPolicy: "restricted" } }, []],
    ["has the kubelet attach volumes", {}, { controllerAttachDetach: false }, []],
    ["reserves cores under no policy", {}, reserved, undefined],
    [
      "reserves memory under the CPU manager",
      pinning,
      { ...pinning, systemReserved: { memory: "1Gi" } },
      undefined,
    ],
    [
      "spells the defaults out",
      {},
      { config: { cpuManagerPolicy: "none", memoryManagerPolicy: "None" } },
      undefined,
    ],
    [
      "moves the policy to a flag",
      pinning,
      { ...reserved, extraArgs: { "cpu-manager-policy": "static" } },
      undefined,
    ],
    [
      "changes something else",
      pinning,
      pinningWith({ maxPods: 50, cpuManagerPolicyOptions: {} }),
      undefined,
    ],
  ] as const)("that %s drains as foretold", async ([, before, after, managers], { host, api }) => {
    stage(host, before, after);
    api.addPods(pod("web", "ReplicaSet"));
    expect(await change(host, "drain_if_needed; before_swap")).toEqual({ status: 0, output: "" });

    const drains = managers !== undefined;
    expect(host.lines("calls")).toEqual([
      ...(drains ? ["cordon", "evict web"] : []),
      ...(managers?.length ? ["systemctl stop kubelet"] : []),
    ]);
    expect(cleared(host)).toEqual(managers ?? []);
    expect(isNewResourcePolicy(filesOf(before).files, filesOf(after).files)).toBe(drains);
    expect(getsNewResourcePolicy(filesOf(after).node, filesOf(before).files)).toBe(drains);
    expect(getsNewResourcePolicy(filesOf(after).node, filesOf(after).files)).toBe(false);
  });

  test("that goes back clears the failed policy's checkpoint", async ({ host, api }) => {
    stage(host, reserved, pinning);
    place(host, "live", pinning);
    expect((await host.drive("kubelet", "before_swap")).status).toBe(0);
    expect([cleared(host), api.isCordoned]).toEqual([["cpu"], false]);
  });

  test("that only brings a deleted file back keeps the checkpoint", async ({ host, api }) => {
    stage(host, pinning, pinning);
    host.remove("var/lib/kubelet/config.yaml");
    expect((await change(host, "drain_if_needed; before_swap")).status).toBe(0);
    expect([cleared(host), api.isCordoned]).toEqual([[], false]);
  });

  test("on the only node stops the pinned containers instead", async ({ host, api }) => {
    stage(host, pinning, reserved);
    api.setRollout({ IS_ONLY_NODE: "true" });
    host.write(checkpoint("cpu"), JSON.stringify({ entries: { "uid-1": { db: "1" } } }));
    host.spy("crictl", '[ "$1" = stop ] || echo container-1');
    expect((await change(host, "drain_if_needed; before_swap")).status).toBe(0);
    expect(host.lines("calls")).toEqual([
      "systemctl stop kubelet",
      "crictl ps --quiet --label io.kubernetes.pod.uid=uid-1",
      "crictl stop --timeout 30 container-1",
    ]);
    expect(cleared(host)).toEqual(["cpu"]);
  });
});

describe("a node with pods that request 1500m and 3Gi of its 4 cores and 8Gi", () => {
  test.for([
    [{ kubeReserved: { cpu: "2500m", memory: "4Gi" } }, ""],
    [
      { kubeReserved: { cpu: "2" }, systemReserved: { cpu: "600m" } },
      "cpu: 1500m in use, 1400m allowed",
    ],
    [{ config: { reservedSystemCPUs: "0-1,3" } }, "cpu: 1500m in use, 1000m allowed"],
    [{ systemReserved: { memory: "5Gi" } }, "memory: 3072Mi in use, 2972Mi allowed"],
    [
      { eviction: { hard: { "memory.available": "75%" } } },
      "memory: 3072Mi in use, 2048Mi allowed",
    ],
    [
      { extraArgs: { "eviction-hard": "memory.available<75%" } },
      "memory: 3072Mi in use, 2048Mi allowed",
    ],
    [{ config: { maxPods: 2 } }, ""],
    [{ config: { maxPods: 1 } }, "pods: 2 in use, 1 allowed"],
  ] as const)("under %j lacks '%s'", async ([kubelet, lack], { host, api }) => {
    stage(host, {}, kubelet);
    const capacity = { cpu: "4", memory: "8388608Ki", pods: "110", "ephemeral-storage": "50Gi" };
    host.write("api/node", JSON.stringify({ status: { capacity, allocatable: capacity } }));
    const asking = (cpu: string, memory: string) => ({ resources: { requests: { cpu, memory } } });
    const pods = [
      { ...pod("web"), spec: { containers: [asking("250m", "1Gi"), asking("250m", "1Gi"), {}] } },
      {
        ...pod("db"),
        spec: { initContainers: [asking("1", "1Mi")], containers: [asking("100m", "1Gi")] },
      },
      { ...pod("done", "Job", {}, "Succeeded"), spec: { containers: [asking("3", "6Gi")] } },
    ];
    api.addPods(...pods);
    const { status, output } = await change(host, "require_pods_to_fit");
    if (lack) expect(output).toContain(`no longer fit (${lack}).`);
    else expect(output).toBe("");
    expect(status).toBe(lack ? 1 : 0);
  });
});

test.for([
  ["crun", 1, /^Pod shop\/web runs with crun\.\nnode-1 would lose a runtime/],
  ["", 0, /^$/],
] as const)(
  "a runtime leaves a node whose pod uses '%s'",
  async ([runtimeHandler, status, said], { host }) => {
    host.copyScripts("node");
    host.hurry();
    for (const [set, runtimes] of Object.entries({
      good: { crun: { binary: "/bin/crun" } },
      next: {},
    })) {
      const spec = specOf({ containerd: { runtimes } });
      for (const { path, content } of renderRuntime(spec, nodeOf(spec, "worker-1")).files) {
        host.write(`keelson/units/runtime/${set}/files${host.root}${path}`, content);
      }
    }
    host.settle("runtime", { DRIVER: "node/runtimes-in-use.sh" });
    const items = [{ metadata: { namespace: "shop", name: "web" }, runtimeHandler }];
    host.fake("crictl", `echo '${JSON.stringify({ items })}'`);
    const outcome = await host.drive(
      "runtime",
      "SET=${SET%/*}/next; require_leaving_runtimes_unused",
    );
    expect(outcome).toEqual({ status, output: expect.stringMatching(said) });
  },
);
