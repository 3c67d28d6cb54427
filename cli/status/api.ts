import type { Observation } from "./observation.ts";
import type { Finding, Status } from "./status.ts";

const badConditions = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];

export function describeApi({ apiNodes, isAsleep, controlPlane }: Observation): Status["api"] {
  if (apiNodes) return "up";
  if (isAsleep) return "stopped";
  return controlPlane.length > 0 ? "down" : "unknown";
}

/** What the API says of Nodes, and of the pods in kube-system. */
export function* checkApi(seen: Observation): Iterable<Finding> {
  if (describeApi(seen) === "down") {
    const message =
      "the API does not answer the admin on any control-plane host, so Nodes and pods were not checked. Repair what is named here; if nothing is, the ClusterRoleBinding keelson:cluster-admins may be gone or edited, which pulumi up repairs.";
    yield { topic: "api", message };
  }
  if (seen.apiNodes === undefined) return;
  yield* checkNodes(seen);
  const pods = seen.controlPlane.find((host) => host.failingPods)?.failingPods;
  if (pods === undefined) {
    const message = "the API did not list the pods of kube-system. Look again.";
    yield { topic: "pods", message };
  }
  for (const { name, node, reason } of pods ?? []) {
    const message = `pod ${name} is in ${reason}. Run kubectl describe pod -n kube-system ${name}.`;
    yield { topic: "pods", ...(node !== null && { node }), message };
  }
}

function* checkNodes({ spec, apiNodes, hosts }: Observation): Iterable<Finding> {
  for (const { name: node } of spec.nodes) {
    if (apiNodes?.has(node) || !hosts.has(node)) continue;
    yield { topic: "node", node, message: "the API has no such Node. Run pulumi up." };
  }
  for (const { name: node, conditions } of apiNodes?.values() ?? []) {
    if (spec.lostNodes.some(({ name }) => name === node)) {
      const message = "it is marked lost, but still has a Node. Run pulumi up.";
      yield { topic: "node", node, message };
      continue;
    }
    const faults = badConditions.filter((each) => conditions.includes(each));
    if (!conditions.includes("Ready")) faults.unshift("NotReady");
    if (faults.length === 0) continue;
    const message = `the Node reports ${faults.join(", ")}. kubectl describe node gives the reason.`;
    yield { topic: "node", node, message };
  }
}
