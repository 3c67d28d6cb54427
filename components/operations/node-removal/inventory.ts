import { runOverSsh } from "../../engine/ssh/ssh.ts";
import { reportOf } from "../../engine/survey/facts.ts";
import { shellWord } from "../../engine/unit/file-set.ts";
import { asRoot, engineScripts, readScript } from "../../engine/unit/scripts.ts";
import type { NodeSpec } from "../../spec/index.ts";

export interface ApiNode {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly isReady: boolean;
}

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

export interface BoundVolume {
  readonly name: string;
  /** NAMESPACE/NAME, as are pods' names and claims. */
  readonly claim: string;
  /** Whether the volume is of the type `local` or `hostPath`. */
  readonly isFolder: boolean;
  /** The terms of the volume's node affinity. */
  readonly terms: readonly Partial<Record<"matchExpressions" | "matchFields", Requirement[]>>[];
}

export interface Pod {
  readonly node: string;
  readonly name: string;
  readonly claims: readonly string[];
  /** Whether the pod runs, and no controller would create it again. */
  readonly lacksController: boolean;
}

/** What inventory.sh says: all Nodes and bound volumes, and the pods of the nodes asked about. */
export interface Inventory {
  readonly nodes: readonly ApiNode[];
  readonly volumes: readonly BoundVolume[];
  readonly pods: readonly Pod[];
}

/** One read-only visit to a control-plane host. There is no inventory unless the surveyed host gave all of it. */
export async function takeInventory(
  host: NodeSpec,
  hostKey: string,
  names: readonly string[],
): Promise<Inventory | undefined> {
  const answer = await runOverSsh(host.ssh, asRoot(host, "bash", "-s"), inventoryScript(names));
  if ("kind" in answer || answer.hostKey !== hostKey) return undefined;
  return parseInventory(answer.stdout);
}

export function inventoryScript(names: readonly string[]): string {
  const call = `inventory ${names.map(shellWord).join(" ")} </dev/null\n`;
  return (
    engineScripts("base.sh") +
    readScript("cluster/scripts/admin.sh") +
    readScript("operations/node-removal/inventory.sh") +
    call
  );
}

export function parseInventory(output: string): Inventory | undefined {
  const { rows, json } = reportOf(output);
  if (rows("complete").length === 0) return undefined;
  const listed = <Item>(key: string): Item[] => json<Item[]>(key).flat();
  return { nodes: listed("nodes"), volumes: listed("volumes"), pods: listed("pods") };
}
