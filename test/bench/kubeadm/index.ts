// Real kubeadm at its best: whatever can run side by side does, and its preflight checks are off.
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderVariables } from "../../../components/engine/unit/file-set.ts";
import {
  controlPlaneNodes,
  imagesOf,
  parseSpec,
  workerNodes,
} from "../../../components/spec/index.ts";
import { waitFor } from "../../../lab/wait.ts";
import { renderRuntime } from "../../fixtures/engine.ts";
import { endpoint, startBalancer } from "./balancer.ts";
import { initConfig } from "./config.ts";
import { filesOf, stockKubeadm } from "./release.ts";

const script = readFileSync(join(import.meta.dirname, "host.sh"), "utf8");
const bin = "/usr/local/bin";
const runtimeFiles = {
  containerd: bin,
  crictl: bin,
  runc: `${bin}/runc`,
  cniPlugins: "/opt/cni/bin",
};
const hex = (bytes) => randomBytes(bytes).toString("hex");

/** Calls a function of host.sh. `places` says which files it fetches, and where to. */
function call(stack, spec, node, line, places = {}) {
  const files = filesOf(spec);
  const kubectl = node.role === "worker" ? {} : { kubectl: `${bin}/kubectl` };
  const rendered = (suffix) =>
    renderRuntime(spec, node).files.find(({ path }) => path.endsWith(suffix)).content;
  const variables = renderVariables({
    ADDRESS: node.address,
    PEERS: spec.nodes.flatMap((peer) => (peer === node ? [] : peer.address)).join(" "),
    CONTAINERD_CONFIG: rendered("containerd/config.toml"),
    REGISTRY_CONFIG: rendered("registry.k8s.io/hosts.toml"),
    DOCKER_HUB_CONFIG: rendered("docker.io/hosts.toml"),
    DOWNLOADS: Object.entries({ ...places, ...kubectl, kubeadm: `${bin}/kubeadm` })
      .map(([name, place]) => `${files[name].url} ${files[name].checksumUrl} ${place}`)
      .join("\n"),
  });
  return stack.on(node.name, "bash -s", `${variables}${script}${line} </dev/null\n`);
}

function pull(stack, spec, node) {
  const { pause, kubeProxy, etcd, apiServer, controllerManager, scheduler } = imagesOf(spec);
  const servers = node.role === "worker" ? [] : [etcd, apiServer, controllerManager, scheduler];
  return call(stack, spec, node, `pull_all ${[pause, kubeProxy, ...servers].join(" ")}`);
}

/** An API server can cut a connection during the upgrade, and an operator would try again. */
function insist(stack, ...args) {
  return waitFor(`kubectl ${args[0]}`, 300, async () => {
    const { code, stderr } = await stack.run(["kubectl", "--request-timeout=60s", ...args]);
    return code === 0 ? undefined : stderr;
  });
}

export const kubeadm = {
  name: "kubeadm",
  /** Where a client on a node finds the API. */
  loadOptions: ["--server", `https://${endpoint}`],

  stock: (stack) => stockKubeadm(stack.lab, parseSpec(stack.settings)),

  setUp: (stack) => startBalancer(stack, parseSpec(stack.settings)),

  async create(stack, timeline) {
    const spec = parseSpec(stack.settings);
    const [first, ...others] = controlPlaneNodes(spec);
    const secrets = { token: `${hex(3)}.${hex(8)}`, certificateKey: hex(32) };
    const prepare = async (node) => {
      await call(stack, spec, node, "prepare", { ...runtimeFiles, kubelet: `${bin}/kubelet` });
      await pull(stack, spec, node);
    };
    const prepared = new Map(
      spec.nodes.map((node) => [node, timeline.during("prepare hosts", () => prepare(node))]),
    );
    const init = async () => {
      await prepared.get(first);
      const config = initConfig(spec, stack.settings, secrets);
      const line = "kubeadm init --config /dev/stdin --upload-certs --skip-phases preflight";
      await timeline.during("init", () => stack.on(first.name, line, config));
    };
    await Promise.all([init(), ...prepared.values()]);

    const joining = `kubeadm join ${endpoint} --token ${secrets.token} --discovery-token-unsafe-skip-ca-verification --skip-phases preflight`;
    const joinControlPlane = async () => {
      // etcd takes one learner at a time.
      for (const { name } of others) {
        const line = `${joining} --control-plane --certificate-key ${secrets.certificateKey}`;
        await timeline.during("join control plane", () => stack.on(name, line));
      }
    };
    await Promise.all([
      joinControlPlane(),
      ...workerNodes(spec).map(({ name }) =>
        timeline.during("join workers", () => stack.on(name, joining)),
      ),
      stack
        .on(first.name, "cat /etc/kubernetes/admin.conf")
        .then((kubeconfig) => writeFileSync(stack.kubeconfig, kubeconfig)),
    ]);
  },

  /** The documented steps, without those for etcd, DNS and certificates, which Keelson also spares. */
  async upgrade(stack, timeline) {
    const spec = parseSpec(stack.settings);
    const nodes = [...controlPlaneNodes(spec), ...workerNodes(spec)];
    const download = (node) =>
      Promise.all([
        call(stack, spec, node, "fetch_all", { kubelet: `${bin}/kubelet.new` }),
        pull(stack, spec, node),
      ]);
    await timeline.during("download", () => Promise.all(nodes.map(download)));

    const flags =
      "--etcd-upgrade=false --certificate-renewal=false --skip-phases preflight,addon/coredns";
    for (const node of nodes) {
      const verb = node === nodes[0] ? `apply v${spec.kubernetesVersion} --yes` : "node";
      await timeline.during(`kubeadm upgrade ${node.name}`, () =>
        stack.on(node.name, `kubeadm upgrade ${verb} ${flags}`),
      );
    }
    for (const node of nodes) {
      await timeline.during(`kubelet ${node.name}`, async () => {
        await insist(stack, "drain", node.name, "--ignore-daemonsets");
        await call(stack, spec, node, "restart_kubelet");
        const version = `--for=jsonpath={.status.nodeInfo.kubeletVersion}=v${spec.kubernetesVersion}`;
        await insist(stack, "wait", `node/${node.name}`, version, "--timeout=120s");
        await insist(stack, "uncordon", node.name);
      });
    }
  },
};
