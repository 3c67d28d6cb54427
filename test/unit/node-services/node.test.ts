import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { endpointsOf } from "../../../cli/bundle/endpoints.ts";
import { Repository } from "../../../components/download/registry.ts";
import { renderKubelet } from "../../../components/node-services/node/kubelet/render-kubelet.ts";
import { renderBalancer } from "../../../components/node-services/node/render-balancer.ts";
import { renderRoster } from "../../../components/node-services/node/render-roster.ts";
import { awkwardText } from "../../fixtures/awkward-text.ts";
import { fileOf, yamlOf } from "../../fixtures/bundles.ts";
import { renderRuntime } from "../../fixtures/engine.ts";
import { editNode, nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

function render(renderer: typeof renderKubelet, stack: object, node = "worker-1") {
  const spec = specOf(stack);
  return renderer(spec, nodeOf(spec, node));
}
const rosterOf = (stack: object) =>
  JSON.parse(fileOf(renderRoster(specOf(stack), []), "roster.json"));

describe("the kubelet", () => {
  test.each([
    ["a,b=c:/d", "--tag=a,b=c:/d"],
    ["two words", '"--tag=two words"'],
    ['say "hi"', String.raw`"--tag=say \"hi\""`],
    ["it's", `"--tag=it's"`],
    ["ends\\", String.raw`"--tag=ends\\"`],
    ["memory.available<5%", '"--tag=memory.available<5%%"'],
    ["$HOME ${HOME}", '"--tag=$$HOME $${HOME}"'],
    ["a ; b", '"--tag=a ; b"'],
  ])("gets the flag value %s from systemd as written", (tag, word) => {
    const unit = render(renderKubelet, { kubelet: { extraArgs: { tag } } });
    expect(fileOf(unit, "kubelet.service")).toContain(` \\\n  ${word}\nRestart=`);
  });

  test("gets text in its configuration as written", () => {
    const config = { allowedUnsafeSysctls: [...awkwardText, "two\n==> lines <==\n"] };
    const unit = render(renderKubelet, { kubelet: { config } });
    expect(yamlOf(unit, "config.yaml")).toMatchObject(config);
  });

  test("takes a node's settings over the cluster's, and those over Keelson's", () => {
    const stack = {
      kubelet: { config: { maxPods: 50, authentication: { webhook: { cacheTTL: "1m" } } } },
      ...editNode("worker-1", { kubelet: { config: { maxPods: 200, memorySwap: null } } }),
    };
    const [own, other] = ["worker-1", "cp-1"].map((node) =>
      yamlOf(render(renderKubelet, stack, node), "config.yaml"),
    );
    expect([own.maxPods, other.maxPods]).toEqual([200, 50]);
    expect([own.memorySwap, other.memorySwap]).toEqual([undefined, { swapBehavior: "NoSwap" }]);
    expect(own.authentication.webhook).toEqual({ enabled: true, cacheTTL: "1m" });
  });

  test("follows the cluster's network and feature gates", () => {
    const network = { serviceCidr: "10.100.0.0/16", clusterDomain: "cluster.example" };
    const unit = render(renderKubelet, { network, featureGates: { Example: true } });
    expect(yamlOf(unit, "config.yaml")).toMatchObject({
      clusterDNS: ["10.100.0.10"],
      clusterDomain: "cluster.example",
      featureGates: { Example: true },
    });
  });
});

describe("labels and taints", () => {
  const role = "node-role.kubernetes.io/control-plane";

  test.each(["true", "010", "1e3", "no", "null"])("keep %j as text", (value) => {
    const stack = editNode("worker-1", { labels: { a: value }, taints: [`a=${value}:NoExecute`] });
    const taints = [{ key: "a", value, effect: "NoExecute" }];
    expect(rosterOf(stack)["worker-1"]).toEqual({ labels: { a: value }, taints });
    const registration = yamlOf(render(renderKubelet, stack), "registration.conf");
    expect(registration.registerWithTaints).toEqual(taints);
  });

  test("reserve the control plane only while there is a worker", () => {
    expect(rosterOf({ nodes: nodeMap(1, 0) })).toEqual({
      "cp-1": { labels: { [role]: "" }, taints: [] },
    });
    expect(rosterOf({ nodes: nodeMap(1, 1) })).toEqual({
      "cp-1": { labels: { [role]: "" }, taints: [{ key: role, effect: "NoSchedule" }] },
      "worker-1": { labels: {}, taints: [] },
    });
  });

  test("do not repeat the reservation, which Kubernetes would refuse", () => {
    const stack = editNode("cp-1", { taints: [`${role}=mine:NoSchedule`] });
    expect(rosterOf(stack)["cp-1"].taints).toEqual([
      { key: role, value: "mine", effect: "NoSchedule" },
    ]);
  });
});

describe("containerd", () => {
  test("gets the user's settings as written, beside Keelson's", () => {
    const cri = "io.containerd.cri.v1.runtime";
    const runtimes = {
      other: { runtime_type: "io.containerd.runsc.v1", pod_annotations: awkwardText },
    };
    const config = { plugins: { [cri]: { containerd: { runtimes } } } };
    const unit = render(renderRuntime, { containerd: { config } });
    expect(parseToml(fileOf(unit, "config.toml")).plugins[cri].containerd.runtimes).toMatchObject({
      ...runtimes,
      runc: { options: { SystemdCgroup: true } },
    });
  });

  test.each([
    ["https://cache.example/v2/hub", true, "https://cache.example/v2/hub/library/a/tags"],
    ["https://cache.example/v2/", undefined, "https://cache.example/v2/library/a/tags"],
    ["https://cache.example/hub", undefined, "https://cache.example/hub/v2/library/a/tags"],
    ["http://v2/hub", undefined, "http://v2/hub/v2/library/a/tags"],
  ])("and the bundle both find images at the mirror %s", (url, overridePath, asked) => {
    const stack = { mirrors: { registries: { "docker.io": url } } };
    const { host } = parseToml(fileOf(render(renderRuntime, stack), "docker.io/hosts.toml"));
    expect(Object.values(host).map((entry) => entry.override_path)).toEqual([overridePath]);
    const [mirror] = endpointsOf(specOf(stack), { registry: "docker.io", repository: "library/a" });
    expect(new Repository(mirror).url("tags")).toBe(asked);
  });

  test.each([
    { config: { protectKernelDefaults: true } },
    { extraArgs: { "protect-kernel-defaults": true } },
  ])("sets the kubelet's sysctls on the node that has %j", (kubelet) => {
    const sysctlsOf = (node: string) =>
      fileOf(
        render(renderRuntime, editNode("worker-1", { kubelet }), node),
        "sysctl.d/99-keelson.conf",
      );
    expect(sysctlsOf("worker-1")).toContain("\nvm.overcommit_memory = 1\n");
    expect(sysctlsOf("cp-1")).not.toContain("vm.");
  });

  test("takes a registry mirror without a restart", () => {
    const url = "http://192.0.2.5:5000";
    const unit = render(renderRuntime, { mirrors: { registries: { "registry.k8s.io": url } } });
    const hosts = parseToml(fileOf(unit, "/etc/containerd/certs.d/registry.k8s.io/hosts.toml"));
    expect(hosts).toEqual({ host: { [url]: { capabilities: ["pull", "resolve"] } } });
    const restarting = ({ files }) => files.filter(({ effect }) => effect !== "none");
    expect(restarting(unit)).toEqual(restarting(render(renderRuntime, {})));
  });
});

test.each([1, 3, 5])("the balancer lists all of %i API servers, and no worker", (count) => {
  const config = fileOf(renderBalancer(specOf({ nodes: nodeMap(count, 2) })), "haproxy.cfg");
  expect(config.match(/(?<=^ +server ).*/gm)).toEqual(
    Array.from({ length: count }, (_, index) => `cp-${index + 1} 192.0.2.${11 + index}:6443`),
  );
});
