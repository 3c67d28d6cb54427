// Fetches the logs and the warning events of a hook's Job or Pod.
import { compareText } from "../../../spec/index.ts";
import type { Api, LiveObject } from "./api.ts";

interface Pod extends LiveObject {
  readonly spec: Partial<Record<"initContainers" | "containers", readonly { name: string }[]>>;
}

const linesShown = 30;

async function listObjects<Item>(
  api: Api,
  kind: string,
  { metadata: { namespace } }: LiveObject,
  selector: Record<string, string>,
): Promise<Item[]> {
  const query = `?${new URLSearchParams(selector).toString()}`;
  const all = { apiVersion: "v1", kind, metadata: { namespace } };
  return (await api.get<{ items: Item[] }>(all, query))?.items ?? [];
}

async function newestPodOf(api: Api, hook: LiveObject): Promise<Pod | undefined> {
  if (hook.kind === "Pod") return hook as Pod;
  const labelSelector = `batch.kubernetes.io/controller-uid=${hook.metadata.uid}`;
  const pods = await listObjects<Pod>(api, "Pod", hook, { labelSelector });
  const pod = pods
    .sort((a, b) => compareText(a.metadata.creationTimestamp, b.metadata.creationTimestamp))
    .at(-1);
  // The items of a list have no apiVersion or kind.
  return pod && { ...pod, apiVersion: "v1", kind: "Pod" };
}

/** By pod and container. A Job deletes its pod at the end of some failures, so callers keep the last logs. */
export async function logsOf(api: Api, hook: LiveObject): Promise<string[]> {
  const pod = await newestPodOf(api, hook);
  if (!pod) return [];
  const { initContainers = [], containers = [] } = pod.spec;
  const logs = [...initContainers, ...containers].map(async ({ name }) => {
    const log = (await api.logOf(pod, name, linesShown))?.trimEnd();
    return log
      ? [`The log of ${pod.metadata.name}, container ${name}:`, log.replace(/^/gm, "  ")]
      : [];
  });
  return (await Promise.all(logs)).flat();
}

/** Warning events tell why no pod was made, scheduled or started. */
export async function warningsAbout(api: Api, hook: LiveObject): Promise<string[]> {
  const uids = new Set(
    [hook, await newestPodOf(api, hook)].flatMap((it) => it?.metadata.uid ?? []),
  );
  const events = [...uids].map((uid) => {
    const fieldSelector = `involvedObject.uid=${uid},type=Warning`;
    return listObjects<{ reason: string; message: string }>(api, "Event", hook, { fieldSelector });
  });
  const lines = (await Promise.all(events)).flat().map((it) => `${it.reason}: ${it.message}`);
  return [...new Set(lines)].slice(-5);
}
