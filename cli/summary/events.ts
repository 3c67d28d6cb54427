import type { HostCommand } from "./host-commands.ts";
import { sortedNames } from "./order.ts";
import type { Step } from "./preview.ts";

/** What happens to whole nodes or to the cluster, gravest first. */
export const eventTexts = {
  destroy: "**The cluster is destroyed**, and its hosts are cleaned",
  restore:
    "**etcd is restored from a snapshot.** The control plane stops, and later writes are lost",
  hibernate: "**The cluster hibernates.** Every workload and node stops",
  "delete-vpa-crds": "**VPA's CRDs are deleted**, with every VerticalPodAutoscaler",
  leave: "**Nodes leave**, and their hosts are cleaned",
  lose: "Nodes are given up as lost, and their hosts are not touched",
  unprotect: "**Deletion protection is turned off**, so `pulumi destroy` will work",
  rotate: "A key rotation moves to another stage",
  wake: "The cluster wakes",
  "restart-pods": "The pods that are labelled for a maintenance restart are replaced",
  create: "A new cluster is built",
  join: "Nodes join",
} as const;

export interface Event {
  readonly kind: keyof typeof eventTexts;
  readonly nodes: readonly string[];
}

export function eventsOf(steps: readonly Step[], commands: readonly HostCommand[]): Event[] {
  const clustersWith = (op: string): string[] =>
    steps
      .filter((step) => step.op === op && step.type === "keelson:index:Hosts")
      .map(({ name }) => name);
  const [founded, destroyed] = [clustersWith("create"), clustersWith("delete")];
  const machines = commands.filter(({ unit }) => unit === "machine");
  const changing = new Set(
    machines.filter(({ step }) => ["create", "delete"].includes(step.op)).map(({ node }) => node),
  );

  const kindOf = (command: HostCommand): Event["kind"] | undefined => {
    const { cluster, node, unit, step, reason, hasNewWords, files } = command;
    const isNew = founded.includes(cluster);
    if (unit === "machine") return machineEvent(step, isNew, destroyed.includes(cluster));
    if (step.op === "delete") return unit === "sleep" && !changing.has(node) ? "wake" : undefined;
    if (unit === "restore-check" && isNew) return "restore";
    if (step.after.create === undefined) return undefined;
    if (unit === "restore-data" && reason !== undefined) return "restore";
    if (unit === "sleep" && hasNewWords) return "hibernate";
    // A node that joins only takes note of the requests that came before it.
    if (changing.has(node)) return undefined;
    if (unit === "restore" && hasNewWords) return "restore";
    if (unit === "restart" && hasNewWords) return "restart-pods";
    return unit === "rotation" && step.op !== "create" && files.length > 0 ? "rotate" : undefined;
  };

  const byKind = Map.groupBy(commands, kindOf);
  if (steps.some(({ op, name }) => op === "create" && name.endsWith("/vpa-crd-removal"))) {
    byKind.set("delete-vpa-crds", []);
  }
  if (steps.some(turnsProtectionOff)) byKind.set("unprotect", []);
  return (Object.keys(eventTexts) as Event["kind"][]).flatMap((kind) => {
    const ofMachines = byKind.get(kind)?.filter(({ unit }) => unit === "machine");
    return ofMachines ? [{ kind, nodes: sortedNames(ofMachines.map(({ node }) => node)) }] : [];
  });
}

const turnsProtectionOff = ({ isOurs, name, before, after }: Step): boolean =>
  isOurs && name.endsWith("/deletionProtection") && before.input === true && after.input === false;

/** A lost node's `machine` has no teardown. */
function machineEvent(step: Step, isNew: boolean, isDestroyed: boolean): Event["kind"] | undefined {
  const [had, has] = [step.before.delete !== undefined, step.after.delete !== undefined];
  if (had === has) return undefined;
  if (has) return isNew ? "create" : "join";
  if (step.op !== "delete") return "lose";
  return isDestroyed ? "destroy" : "leave";
}
