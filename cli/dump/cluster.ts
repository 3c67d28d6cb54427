import { Failure } from "../failure.ts";
import type { Api } from "./api.ts";
import type { Capture } from "./captures.ts";
import type { ApiObject, Collector } from "./collector.ts";
import { secretsOfCluster, secretsOfPods } from "./known-secrets.ts";
import { dumpLogs, type Log, logsOf, unreachableNodes } from "./pod-logs.ts";

export interface Scope {
  readonly namespace?: readonly string[] | undefined;
  readonly allNamespaces?: boolean | undefined;
  readonly lines: number;
}

/** Collects objects, events and logs from the API. Returns the namespaces that were read. */
export async function dumpCluster(api: Api, scope: Scope, collector: Collector): Promise<string[]> {
  const secrets = api.clusterCaptures.find(({ name }) => name === "secrets");
  const knowsSecrets = secrets !== undefined && secrets.error === undefined;
  if (knowsSecrets) {
    collector.redactor.addSecrets(
      secretsOfCluster(JSON.parse(secrets.read()) as Record<string, string>[]),
    );
  }
  const captures = api.clusterCaptures.filter((capture) => capture !== secrets);
  const objects = objectsIn(captures);
  const namespaces = chooseNamespaces(scope, objects);
  addCaptures("cluster", captures, objects, collector);
  if (!knowsSecrets) {
    const reason = `Secrets could not be listed, so their values could not be redacted (${secrets?.error ?? "no answer"}).`;
    collector.addMissing("ConfigMaps and workloads' logs", reason);
  }

  const logs: Log[][] = [];
  for (const [index, namespace] of namespaces.entries()) {
    collector.note(`Reading namespace ${namespace} (${index + 1} of ${namespaces.length}).`);
    const answer = await api.query("namespace", namespace);
    if (typeof answer === "string") {
      collector.addMissing(`namespaces/${namespace}`, answer);
      continue;
    }
    const found = objectsIn(answer).filter(({ kind }) => knowsSecrets || kind !== "ConfigMap");
    collector.redactor.addSecrets(secretsOfPods(found.filter(({ kind }) => kind === "Pod")));
    addCaptures(`namespaces/${namespace}`, answer, found, collector);
    logs.push(logsOf(namespace, found));
  }
  if (knowsSecrets)
    await dumpLogs(api, logs.flat(), unreachableNodes(objects), scope.lines, collector);
  return namespaces;
}

/** When one kind fails, kubectl still prints the others. */
function objectsIn(captures: readonly Capture[]): ApiObject[] {
  try {
    const text = captures.find(({ name }) => name === "objects")?.read() ?? "";
    return (JSON.parse(text) as { items: ApiObject[] }).items;
  } catch {
    return [];
  }
}

function addCaptures(
  folder: string,
  captures: readonly Capture[],
  objects: ApiObject[],
  collector: Collector,
): void {
  collector.addObjects(folder, objects);
  for (const capture of captures) {
    if (capture.name !== "objects") collector.addCapture(folder, capture);
    else if (capture.error !== undefined || objects.length === 0) {
      collector.addMissing(`objects in ${folder}`, capture.error ?? "kubectl printed none.");
    }
  }
}

function chooseNamespaces(
  { namespace = ["kube-system"], allNamespaces }: Scope,
  objects: ApiObject[],
): string[] {
  const all = objects
    .filter(({ kind }) => kind === "Namespace")
    .map(({ metadata }) => metadata.name);
  if (all.length === 0) return [...namespace];
  const unknown = namespace.filter((name) => !all.includes(name));
  if (unknown.length > 0) {
    throw new Failure(
      `--namespace: the cluster has no ${unknown.join(", ")}. It has ${all.join(", ")}.`,
    );
  }
  return allNamespaces ? all : [...namespace];
}
