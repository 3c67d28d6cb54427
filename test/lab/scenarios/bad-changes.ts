import { expect, test } from "vitest";
import { mergeConfig } from "../../../components/spec/index.ts";
import {
  eventually,
  expectNodesReady,
  expectServiceAnswers,
  nodeNames,
  restartedBy,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { underLoad } from "../support/load.ts";
import { thorough } from "../support/tags.ts";

const wentBack = "Its last good files are back, and it is running with them.";
const objectWentBack = /The last good settings of \S+ are back, and it is running with them/;
const runc = (options) => ({
  plugins: { "io.containerd.cri.v1.runtime": { containerd: { runtimes: { runc: { options } } } } },
});

/** Each passes `keelson check`, and all but the missing image leave their process up. CI runs the first. */
const badChanges = [
  {
    what: "a resolver file that does not exist",
    edit: { kubelet: { config: { resolvConf: "/etc/no-such-resolv.conf" } } },
    says: [/A new pod does not start on cp-1/, /no-such-resolv\.conf/, wentBack],
  },
  {
    what: "an eviction threshold that is always met",
    edit: { kubelet: { eviction: { soft: { "memory.available": "99%" }, softGracePeriod: "1h" } } },
    says: [/Node cp-1 has the condition MemoryPressure=True/, wentBack],
  },
  {
    what: "a runc that does not exist",
    edit: { containerd: { config: runc({ BinaryName: "/usr/local/sbin/no-such-runc" }) } },
    says: [/A new pod does not start on cp-1/, /no-such-runc/, wentBack],
  },
  {
    what: "a registry mirror that is not there",
    edit: { mirrors: { registries: { "docker.io": "http://10.77.0.1:5999" } } },
    says: [/cp-1 cannot pull docker\.io\//, wentBack],
  },
  {
    what: "an API server that looks for kubelets by names that do not resolve",
    edit: { apiServer: { extraArgs: { "kubelet-preferred-address-types": "Hostname" } } },
    says: [/The API server on cp-1 cannot call a kubelet/, wentBack],
  },
  {
    what: "NodePorts on addresses that no node has",
    edit: { kubeProxy: { config: { nodePortAddresses: ["198.51.100.0/24"] } } },
    says: [/on cp-1 serves NodePort \d+ at none of the node's addresses/, objectWentBack],
  },
  {
    what: "a kube-proxy image that does not exist",
    edit: { images: { overrides: { kubeProxy: "registry.k8s.io/kube-proxy:v0.0.0" } } },
    says: [/on cp-1 does not start: (ErrImagePull|ImagePullBackOff)/, objectWentBack],
  },
  {
    what: "a stub domain's server that is not there",
    edit: { dns: { stubDomains: { "corp.example": ["10.77.0.1:5399"] } } },
    says: [/gets nothing from the servers of corp\.example/, "DNS was left as it was"],
  },
  {
    what: "an upstream resolver that is not there",
    edit: { dns: { upstreamNameservers: ["10.77.0.1:5399"] } },
    says: [/gets nothing from its upstream servers/, "DNS was left as it was"],
  },
];

/** Needs three control-plane nodes and worker-1. */
export function brokenEdits(stack) {
  const others = () => nodeNames(stack).filter((name) => name !== "cp-1");

  for (const [index, { what, edit, says }] of badChanges.entries()) {
    test(`${what} stops at the first node, and goes back`, index ? thorough : {}, async () => {
      const witnesses = others().map((node) => webPod(`witness-${node}`, node));
      await startPods(stack, ...witnesses);
      const nodePort = JSON.stringify({ spec: { type: "NodePort" } });
      await stack.kubectl("patch", "service", "witness-worker-1", "--patch", nodePort);
      const { settings } = stack;
      stack.settings = mergeConfig(settings, edit);
      let output;
      const fail = async () => (output = await stack.failingUp());
      const restarted = await restartedBy(
        stack,
        () => underLoad(stack, what, "worker-1", fail),
        others(),
      ).finally(() => (stack.settings = settings));

      for (const words of says) expect(output).toMatch(words);
      expect(restarted).toEqual([]);
      await stack.expectNothingToDo();
      await expectNodesReady(stack);
      const newcomer = `after-${index}`;
      await eventually(() => startPods(stack, webPod(newcomer, "cp-1")));
      await expectServiceAnswers(stack, { from: newcomer, to: "witness-worker-1" });
      const names = [newcomer, ...witnesses.map(({ metadata }) => metadata.name)];
      await stack.kubectl("delete", "pods,services", ...names);
    });
  }
}

/** Needs VPA. */
export function brokenAutoscaler(stack) {
  test.for(["metricsServer", "vpaUpdater"])(
    "a bad image of %s goes back",
    thorough,
    async (name) => {
      const { settings } = stack;
      stack.settings = {
        ...settings,
        images: { overrides: { [name]: "registry.k8s.io/none:v0" } },
      };
      let output;
      const fail = async () => (output = await stack.failingUp());
      const restarted = await restartedBy(stack, fail).finally(() => (stack.settings = settings));
      expect(output).toMatch(/does not start: (ErrImagePull|ImagePullBackOff)/);
      expect(output).toMatch(objectWentBack);
      expect(restarted).toEqual([]);
      await stack.expectNothingToDo();
    },
  );
}
