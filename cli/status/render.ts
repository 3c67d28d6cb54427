import { plural } from "../text.ts";
import { age, few, mebibytes, table } from "./layout.ts";
import { renderNodes } from "./render-nodes.ts";
import type { Expiry, Finding, Status } from "./status.ts";

const linesPerTopic = 8;

/** The findings come last, where a terminal leaves them in sight. */
export function renderStatus(status: Status): string {
  const members = status.etcd.members.map(({ name, state, sizeBytes, usedBytes, quotaBytes }) => [
    name,
    state,
    ...[sizeBytes, usedBytes, quotaBytes].map(mebibytes),
  ]);
  return [
    renderNodes(status.nodes),
    table([["ETCD", "STATE", "SIZE", "IN USE", "QUOTA"], ...members]),
    table(summaryOf(status)),
    renderFindings(status.attention),
  ].join("\n\n");
}

function summaryOf(status: Status): string[][] {
  const { api, hibernating, nodes, lastSnapshot: last, expiry, checkedAt } = status;
  const changes = status.pendingChanges?.map((each) => `${each.operation} ${each.resource}`);
  const drifted = nodes.filter(({ drift }) => drift?.length).map(({ name }) => name);
  const objects = (status.driftedObjects ?? []).map(({ kind, name }) => `${kind} ${name}`);
  const drift = [drifted.length > 0 && `on ${few(drifted)}`, few(objects)].filter(Boolean);
  const nothing = nodes.some(({ drift }) => drift !== null) ? "none" : "unknown";
  const isControlPlaneSeen = nodes.some(({ role, drift }) => role === "control-plane" && drift);
  const snapshot = last && `${age(last.takenAt, checkedAt)}: ${last.file} on ${last.node}`;
  return [
    ["API", hibernating ? "stopped: the cluster hibernates" : api],
    ["Versions", versionsOf(status) || "unknown"],
    ["Restarts", restartsOf(status) || (hibernating ? "unknown" : nothing)],
    ["Drift", drift.join("; ") || nothing],
    ["Pending changes", changes ? few(changes) || "none" : "not checked"],
    ["Last snapshot", snapshot ?? (isControlPlaneSeen ? "none" : "unknown")],
    ["Certificates", expiryOf(expiry.certificate)],
    ["Authorities", expiryOf(expiry.authority)],
  ];
}

function versionsOf({ nodes }: Status): string {
  const programs = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"];
  return programs
    .flatMap((program) => {
      const found = new Set(nodes.flatMap(({ versions }) => versions[program] ?? []));
      return found.size > 0 ? [`${program.replace("kube-", "")} ${[...found].join(" and ")}`] : [];
    })
    .join(", ");
}

function restartsOf({ nodes, checkedAt }: Status): string {
  const all = nodes.flatMap(({ name: node, restarts }) =>
    (restarts ?? []).map((restart) => ({ ...restart, node })),
  );
  const texts = all
    .toSorted((a, b) => b.count - a.count)
    .map(({ name, node, count, at }) => {
      const latest = at === undefined ? "" : `, last ${age(at, checkedAt)}`;
      return `${name.replace(/.*\//, "")} on ${node} (${count}${latest})`;
    });
  return few(texts, 2);
}

function expiryOf(expiry: Expiry | null): string {
  if (expiry === null) return "unknown";
  const day = expiry.at.slice(0, 10);
  return expiry.days < 0 ? `expired on ${day}` : `${plural(expiry.days, "day")} left, until ${day}`;
}

function renderFindings(findings: readonly Finding[]): string {
  if (findings.length === 0) return "Nothing needs attention.";
  const lines = [...Map.groupBy(findings, ({ topic }) => topic).values()].flatMap((ofTopic) => {
    const all = [...Map.groupBy(ofTopic, ({ message }) => message)].map(([message, alike]) => {
      const nodes = few(alike.flatMap(({ node }) => node ?? []));
      return `- ${nodes && `${nodes}: `}${message.replaceAll("\n", "\n  ")}`;
    });
    if (all.length <= linesPerTopic + 1) return all;
    const rest = `- and ${all.length - linesPerTopic} more like these; --json lists them all.`;
    return [...all.slice(0, linesPerTopic), rest];
  });
  return ["Needs attention:", ...lines].join("\n");
}
