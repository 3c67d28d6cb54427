import pLimit from "p-limit";
import type { Api } from "./api.ts";
import type { Capture } from "./captures.ts";
import type { ApiObject, Collector } from "./collector.ts";

interface ContainerStatus {
  readonly name: string;
  readonly state?: { readonly running?: object; readonly terminated?: object };
  readonly lastState?: { readonly terminated?: object };
}

interface Pod extends ApiObject {
  readonly spec: { readonly nodeName?: string };
  readonly status?: Partial<
    Record<`${"container" | "initContainer" | "ephemeralContainer"}Statuses`, ContainerStatus[]>
  >;
}

interface Node extends ApiObject {
  readonly status?: { readonly conditions?: readonly { type: string; status: string }[] };
}

export interface Log {
  readonly node: string;
  /** NAMESPACE/POD/CONTAINER, with ".previous" for the run before the current one. */
  readonly name: string;
}

const logsPerConnection = 20;
// All connections go to one host, whose sshd starts to drop logins at ten.
const concurrentConnections = 4;

/** The logs that exist, according to each pod's status. */
export function logsOf(namespace: string, objects: readonly ApiObject[]): Log[] {
  const pods = objects.filter((object): object is Pod => object.kind === "Pod");
  return pods.flatMap(({ metadata, spec: { nodeName: node = "" }, status = {} }) => {
    const { initContainerStatuses, containerStatuses, ephemeralContainerStatuses } = status;
    const lists = [initContainerStatuses, containerStatuses, ephemeralContainerStatuses];
    return lists
      .flatMap((list) => list ?? [])
      .flatMap(({ name, state, lastState }) => [
        ...((state?.running ?? state?.terminated) ? [name] : []),
        ...(lastState?.terminated ? [`${name}.previous`] : []),
      ])
      .map((log) => ({ node, name: `${namespace}/${metadata.name}/${log}` }));
  });
}

/** Nodes whose kubelet has stopped reporting. Each request for a log there would time out. */
export function unreachableNodes(objects: readonly ApiObject[]): string[] {
  return objects
    .filter((object): object is Node => object.kind === "Node")
    .filter(({ status }) =>
      status?.conditions?.some((each) => each.type === "Ready" && each.status === "Unknown"),
    )
    .map(({ metadata }) => metadata.name);
}

export async function dumpLogs(
  api: Api,
  logs: Log[],
  unreachable: string[],
  lines: number,
  collector: Collector,
): Promise<void> {
  for (const node of unreachable.filter((name) => logs.some((log) => log.node === name))) {
    collector.addMissing(`logs of the pods on ${node}`, "its kubelet has stopped reporting.");
  }
  const names = logs.filter(({ node }) => !unreachable.includes(node)).map(({ name }) => name);
  const batches = Map.groupBy(names, (_, index) => Math.floor(index / logsPerConnection)).values();
  let done = 0;
  await pLimit(concurrentConnections).map(batches, async (batch) => {
    const answer = await api.query("logs", String(lines), ...batch);
    if (typeof answer === "string") collector.addMissing(`logs of ${batch.join(", ")}`, answer);
    else for (const log of answer.filter(stillExists)) collector.addCapture("namespaces", log);
    collector.note(`Read ${(done += batch.length)} of ${names.length} logs.`);
  });
}

/** A pod may have gone since it was listed, and an earlier container with a reboot. */
function stillExists({ error = "" }: Capture): boolean {
  return !/(pods|previous terminated container) ".+" not found/.test(error);
}
