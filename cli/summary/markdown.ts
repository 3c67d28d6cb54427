import { describeChange } from "../../components/api/drift/describe.ts";
import type { Features } from "../../components/engine/feature.ts";
import { features as allFeatures } from "../../stacks/features.ts";
import { plural } from "../text.ts";
import { revocationLines } from "./certificates.ts";
import { eventTextsOf } from "./events.ts";
import { fit, type Section } from "./fit.ts";
import { headline } from "./headline.ts";
import { allNames, code, fenced, folded, htmlCode, names } from "./markup.ts";
import type { Absence } from "./messages.ts";
import { rolledWorkloads } from "./object-repairs.ts";
import { sortedNames } from "./order.ts";
import { restartList } from "./restart-list.ts";
import type { Summary, UnitOnNodes } from "./summarize.ts";
import { isChanged } from "./text-diff.ts";

/** No one diff or error may take more than this share of the room. */
const largestShare = 1 / 5;

export function toMarkdown(
  summary: Summary,
  limit: number,
  features: Features = allFeatures,
): string {
  const { refusals, errors, events, drains, drift, warnings, units, others } = summary;
  const longest = Math.floor(limit * largestShare);
  const sections: Section[] = [
    codeList("Refusals", refusals),
    {
      title: "Errors",
      layout: "blocks",
      items: errors.map((text) => fenced("text", text.split("\n"), longest)),
    },
    list("Deleted", deletionLines(summary)),
    list("Cluster", eventLines(events, features)),
    list("Access revoked", revocationLines(summary.revocations)),
    { title: "New scripts, in order", layout: "steps", items: restartList(summary.release) },
    ...restartSections(summary),
    list("Drains", drains.length > 0 ? [names(drains)] : []),
    list("Starts, of what is new or down", unitLines(units.start, "on")),
    codeList("Helm hooks that run", summary.hooks),
    list("Certificates issued", certificateLines(summary)),
    list("Drift, which `up` repairs", [
      ...drift.map(
        ({ unit, nodes, reason }) => `${code(unit)} on ${names(nodes)}: ${code(reason)}`,
      ),
      ...summary.objectRepairs.map(
        (each) => `${code(`${each.kind} ${each.name}`)}: ${code(describeChange(each))}`,
      ),
    ]),
    codeList("Warnings", warnings),
    list("Not checked", uncheckedLines(summary)),
    list("Without a restart", [
      ...unitLines(units.remove, "is removed from"),
      ...unitLines(units.reload, "reloads on"),
      ...unitLines(units.apply, "updated on"),
      ...unitLines(units.rerun, "rerun with no change on"),
    ]),
    list(
      "Other resources",
      others.map(({ op, type, name }) => `${code(op)} ${code(type)} ${code(name)}`),
    ),
    ...diffSections(summary, longest),
  ];
  return fit(headline(summary), sections, limit);
}

function list(title: string, lines: readonly string[]): Section {
  return { title, layout: "list", items: lines.map((line) => `- ${line}`) };
}

function codeList(title: string, texts: readonly string[]): Section {
  const lines = texts.map((text) => code(text));
  return list(title, lines);
}

function eventLines(events: Summary["events"], features: Features): string[] {
  const texts = eventTextsOf(features);
  return events.map(
    ({ kind, nodes }) => (texts.get(kind) ?? kind) + (nodes.length > 0 ? `: ${names(nodes)}` : "."),
  );
}

function deletionLines({ deletions: { nodes, objects, access, others } }: Summary): string[] {
  return [
    ...(nodes.length > 0 ? [`${plural(nodes.length, "node")}: ${names(nodes)}`] : []),
    ...access.map(({ kind, name }) => `The access of the ${kind} ${code(name)}`),
    ...[...objects, ...others].map(({ kind, name }) => code(`${kind} ${name}`)),
  ];
}

function restartSections({ restarts, objects, objectRepairs }: Summary): Section[] {
  const clusters = [...Map.groupBy(restarts, ({ cluster }) => cluster)];
  const workloads = rolledWorkloads(objects, objectRepairs);
  return [
    ...clusters.map(([cluster, stages]): Section => ({
      title: `Restarts, in order${clusters.length > 1 ? `, in ${code(cluster)}` : ""}`,
      layout: "steps",
      items: restartList(stages),
    })),
    codeList("Pods replaced", workloads),
  ];
}

/** Units on the same nodes share a line. */
function unitLines(units: readonly UnitOnNodes[], verb: string): string[] {
  return [...Map.groupBy(units, ({ nodes }) => nodes.join()).values()].map(
    (same) => `${allNames(same.map(({ unit }) => unit))} ${verb} ${names(same[0]?.nodes ?? [])}`,
  );
}

function certificateLines({ certificates }: Summary): string[] {
  const groups = Map.groupBy(certificates, ({ change, isAuthority }) =>
    isAuthority ? `${change}, **for a CA**` : change,
  );
  return [...groups].map(
    ([change, same]) =>
      `${same.length} ${change}: ${names(sortedNames(same.map(({ name }) => name)))}`,
  );
}

function uncheckedLines({ unchecked, deferred, unknown }: Summary): string[] {
  const nodes = names(unchecked.map(({ node }) => node));
  const describe = ({ node, reason }: Absence): string =>
    `Refusals, drift and health on ${nodes}. \`up\` may refuse, or repair more. For ${code(node)}: ${code(reason)}`;
  return [
    ...unchecked.slice(0, 1).map(describe),
    ...deferred.map(
      ({ node, reason }) => `The changes to ${code(node)} wait for a later \`up\`: ${code(reason)}`,
    ),
    ...(unknown.length > 0 ? [`The secret or unknown content of ${names(unknown)}`] : []),
  ];
}

function diffSections({ files, objects }: Summary, longest: number): Section[] {
  const fold = (title: string, diff: readonly string[]): string => {
    const added = diff.filter((line) => line.startsWith("+")).length;
    const removed = diff.filter(isChanged).length - added;
    return folded(`${title} (+${added} −${removed})`, fenced("diff", diff, longest));
  };
  const ofFiles = files.map(({ path, change, nodes, diff }) => {
    const where = nodes.length > 3 ? `${plural(nodes.length, "node")}: ` : "";
    return fold(`${htmlCode(path)} ${change} on ${where}${names(nodes, htmlCode, 3)}`, diff);
  });
  const ofObjects = objects.map(({ kind, name, change, diff }) => {
    if (diff.length > 0) return fold(`${htmlCode(`${kind} ${name}`)} ${change}`, diff);
    const object = code(`${kind} ${name}`);
    if (change === "deleted") return `${object} **deleted**`;
    return change === "released"
      ? `${object} is kept: it leaves the stack, but stays in the cluster`
      : `${object} ${change}, with no visible difference`;
  });
  return [
    { title: "Files", layout: "blocks", isDetail: true, items: ofFiles },
    { title: "Kubernetes objects", layout: "blocks", isDetail: true, items: ofObjects },
  ];
}
