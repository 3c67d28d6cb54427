import { plural } from "../text.ts";
import type { Deletions } from "./deletions.ts";
import { code } from "./markup.ts";
import { rolledWorkloads } from "./object-repairs.ts";
import type { ObjectChange } from "./objects.ts";
import type { Summary } from "./summarize.ts";

/** The title, and one line with the verdict. */
export function headline(summary: Summary): string {
  const stack = summary.stack === undefined ? "" : ` of ${code(summary.stack, 60)}`;
  return `### Preview${stack}\n\n${[...verdict(summary), ...caveats(summary)].join(" · ")}`;
}

const ifAny = (number: number, noun: string, rest = ""): string[] =>
  number > 0 ? [plural(number, noun) + rest] : [];

const countNodes = (groups: readonly { nodes: readonly string[] }[]): number =>
  new Set(groups.flatMap(({ nodes }) => nodes)).size;

function verdict(summary: Summary): string[] {
  const { outcome, events, restarts, drains, units, certificates, files, objects } = summary;
  if (outcome === "refused") return ["**Refused.** `pulumi up` would stop at this too."];
  if (outcome === "failed") return ["**The preview failed**, so what would change is not known."];
  if (outcome === "unchanged") return ["**No changes**"];

  const has = (event: string): boolean => events.some(({ kind }) => kind === event);
  const onEvent = (event: string, text: string): string[] => (has(event) ? [text] : []);
  const reboots = restarts.filter(({ units }) => units.includes("reboot"));
  const processes = restarts.filter((stage) => !reboots.includes(stage));
  const disruptions = [
    ...onEvent("restore", "Restores etcd"),
    ...onEvent("hibernate", "Hibernates"),
    ...(processes.length > 0 ? [`Restarts on ${plural(countNodes(processes), "node")}`] : []),
    ...ifAny(countNodes(reboots), "reboot"),
    ...ifAny(drains.length, "drain"),
    ...ifAny(rolledWorkloads(objects, summary.objectRepairs).length, "workload", " rolled"),
    ...onEvent("restart-pods", "Labelled pods restart"),
    ...(units.start.length > 0 ? [`Starts on ${plural(countNodes(units.start), "node")}`] : []),
    ...onEvent("wake", "Wakes"),
  ];
  const leads = [
    ...onEvent("destroy", "Destroys the cluster"),
    ...deletionTexts(summary.deletions),
    ...onEvent("unprotect", "Ends deletion protection"),
    ...(disruptions.length > 0 || has("destroy") ? disruptions : ["Nothing restarts"]),
  ];
  const objectsThat = (...changes: ObjectChange["change"][]): number =>
    objects.filter(({ change }) => changes.includes(change)).length;
  return [
    ...leads.map((text) => `**${text}**`),
    ...ifAny(summary.hooks.length, "Helm hook"),
    ...ifAny(summary.revocations.length, "revocation"),
    ...ifAny(certificates.length, "certificate"),
    ...ifAny(new Set(files.map(({ path }) => path)).size, "file"),
    ...ifAny(objectsThat("created", "updated", "replaced"), "Kubernetes object"),
    ...ifAny(objectsThat("released"), "Kubernetes object", " kept"),
    ...ifAny(summary.others.length, "other resource"),
  ];
}

function deletionTexts({ nodes, objects, access, others }: Deletions): string[] {
  const holders = [...Map.groupBy(access, ({ kind }) => kind)];
  return Object.entries({
    Deletes: [
      ...ifAny(objects.length, "Kubernetes object"),
      ...ifAny(others.length, "other resource"),
    ],
    Removes: [
      ...ifAny(nodes.length, "node"),
      ...holders.map(([kind, { length }]) => plural(length, kind)),
    ],
  }).flatMap(([verb, parts]) => (parts.length > 0 ? [`${verb} ${parts.join(", ")}`] : []));
}

function caveats({ drift, objectRepairs, warnings, unchecked, deferred }: Summary): string[] {
  return [
    ...ifAny(countNodes(drift), "node", " drifted"),
    ...ifAny(objectRepairs.length, "Kubernetes object", " drifted"),
    ...ifAny(warnings.length, "warning"),
    ...ifAny(unchecked.length + deferred.length, "host", " not checked"),
  ];
}
