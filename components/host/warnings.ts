import { controlPlaneNodes, type NodeSpec, type Problem, type Spec } from "../spec/index.ts";
import type { Facts, FactsByNode } from "./facts.ts";
import { lackOfSpace } from "./free-space.ts";
import { departingMembers, nameOf } from "./membership.ts";
import { oldPinWarnings } from "./old-pins.ts";

/** What may get in the way, but need not. */
export function findWarnings(spec: Spec, facts: FactsByNode): Problem[] {
  const ofHosts = spec.nodes.flatMap((node) => {
    const host = facts.get(node.name);
    const path = `nodes.${node.name}`;
    if (host === undefined) return [];
    const messages = [lackOfSpace(host) ?? [], host.warnings].flat();
    return [...hostWarnings(spec, node, host), ...messages.map((message) => ({ path, message }))];
  });
  const ofCluster = [sharedFloatingAddress, fragileEtcd, oldPinWarnings];
  return [...ofHosts, ...ofCluster.flatMap((find) => find(spec, facts))];
}

function fragileEtcd(spec: Spec, facts: FactsByNode): Problem[] {
  const messages = departingMembers(spec, facts)
    .filter(({ health }) => health === "down")
    .filter(({ address }) => !spec.lostNodes.some((node) => node.address === address))
    .map(
      (member) =>
        `${nameOf(member)} leaves, and its etcd member does not answer. If its host is dead, put its entry back with lost: true, or its teardown will fail.`,
    );
  if (controlPlaneNodes(spec).length === 2) {
    messages.push(
      "with two control-plane nodes, etcd can spare neither, and changes that stop one will fail. Add a third.",
    );
  }
  return messages.map((message) => ({ path: "nodes", message }));
}

function hostWarnings(spec: Spec, node: NodeSpec, facts: Facts): Problem[] {
  const isNew = facts.claim === undefined;
  const messages = {
    "connection-limit":
      isNew &&
      `ufw limits connections, and a run opens many over SSH. If they are refused, allow this machine's address in an earlier rule.`,
    "unknown-firewall":
      isNew &&
      `a firewall drops packets by default, and Keelson opens only firewalld and ufw. Allow the ports and ranges in docs/firewalls.md.`,
    "proxy-rules":
      !spec.kubeProxy.enabled &&
      `kube-proxy is off, but the host still has its rules, which lead to pods that may be gone. Once its replacement runs and kube-proxy is removed, drain and reboot the node.`,
  };
  return Object.entries(messages).flatMap(([feature, message]) =>
    message && facts.has.has(feature) ? [{ path: `nodes.${node.name}`, message }] : [],
  );
}

/** Each holder passes its own health check, so only the survey sees this. */
function sharedFloatingAddress(spec: Spec, facts: FactsByNode): Problem[] {
  const address = spec.api.floatingAddress;
  const holders = controlPlaneNodes(spec)
    .map(({ name }) => name)
    .filter((name) => address !== undefined && facts.get(name)?.addresses.includes(address));
  const message = `is held by ${holders.join(", ")} at once, so they do not hear each other. Allow IP protocol 112 between them.`;
  return holders.length > 1 ? [{ path: "api.floatingAddress", message }] : [];
}
