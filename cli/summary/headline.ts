import type { Deletions } from "./deletions.ts";
import { code, count } from "./markup.ts";
import { rolledWorkloads } from "./object-repairs.ts";
import type { ObjectChange } from "./objects.ts";
import type { Summary } from "./summarize.ts";

/** The title, and one line with the verdict. */
export function headline(summary: Summary): string {
  const stack = summary.stack === undefined ? "" : ` of ${code(summary.stack, 60)}`;
  return `### Preview${stack}\n\n${[...verdict(summary), ...caveats(summary)].join(" · ")}`;
}

const some = (number: number, noun: string, rest = ""): string[] =>
  number > 0 ? [count(number, noun) + rest] : [];

function verdict(summary: Summary): string[] {
  const { outcome, events, restarts, drains, units, certificates, files, objects } = summary;
  if (outcome === "refused") return ["**Refused.** `pulumi up` would stop at this too."];
  if (outcome === "failed") return ["**The preview failed**, so what would change is not known."];
  if (outcome === "unchanged") return ["**No changes**"];

  const nodesOf = (stages: typeof restarts): number =>
    new Set(stages.flatMap(({ nodes }) => nodes)).size;
  const reboots = restarts.filter(({ units }) => units.includes("reboot"));
  const processes = restarts.filter((stage) => !reboots.includes(stage));
  const grave = {
    restore: "Restores etcd",
    hibernate: "Hibernates",
  };
  const disruptions = [
    ...Object.entries(grave).flatMap(([kind, text]) =>
      events.some((event) => event.kind === kind) ? [text] : [],
    ),
    ...(processes.length > 0 ? [`Restarts on ${count(nodesOf(processes), "node")}`] : []),
    ...some(nodesOf(reboots), "reboot"),
    ...some(drains.length, "drain"),
    ...some(rolledWorkloads(objects, summary.objectRepairs).length, "workload", " rolled"),
    ...(events.some(({ kind }) => kind === "restart-pods") ? ["Labelled pods restart"] : []),
    ...(units.start.length > 0
      ? [`Starts on ${count(new Set(units.start.flatMap(({ nodes }) => nodes)).size, "node")}`]
      : []),
    ...(events.some(({ kind }) => kind === "wake") ? ["Wakes"] : []),
  ];
  const isDestroyed = events.some(({ kind }) => kind === "destroy");
  const calm = isDestroyed ? [] : ["Nothing restarts"];
  const leads = [
    ...(isDestroyed ? ["Destroys the cluster"] : []),
    ...losses(summary.deletions),
    ...(events.some(({ kind }) => kind === "unprotect") ? ["Ends deletion protection"] : []),
    ...(disruptions.length > 0 ? disruptions : calm),
  ];
  const objectsThat = (...changes: ObjectChange["change"][]): number =>
    objects.filter(({ change }) => changes.includes(change)).length;
  return [
    ...leads.map((text) => `**${text}**`),
    ...some(summary.hooks.length, "Helm hook"),
    ...some(summary.revocations.length, "revocation"),
    ...some(certificates.length, "certificate"),
    ...some(new Set(files.map(({ path }) => path)).size, "file"),
    ...some(objectsThat("created", "updated", "replaced"), "Kubernetes object"),
    ...some(objectsThat("released"), "Kubernetes object", " kept"),
    ...some(summary.others.length, "other resource"),
  ];
}

function losses({ nodes, objects, access, others }: Deletions): string[] {
  const holders = [...Map.groupBy(access, ({ kind }) => kind)];
  return Object.entries({
    Deletes: [
      ...some(objects.length, "Kubernetes object"),
      ...some(others.length, "other resource"),
    ],
    Removes: [
      ...some(nodes.length, "node"),
      ...holders.map(([kind, { length }]) => count(length, kind)),
    ],
  }).flatMap(([verb, parts]) => (parts.length > 0 ? [`${verb} ${parts.join(", ")}`] : []));
}

function caveats({ drift, objectRepairs, warnings, unchecked, deferred }: Summary): string[] {
  return [
    ...some(new Set(drift.flatMap(({ nodes }) => nodes)).size, "node", " drifted"),
    ...some(objectRepairs.length, "Kubernetes object", " drifted"),
    ...some(warnings.length, "warning"),
    ...some(unchecked.length + deferred.length, "host", " not checked"),
  ];
}
