// Markdown from the runs, which are lists by label.
import { medianOf, spreadOf, typicalRun } from "./statistics.ts";
import { clusterPrograms } from "./usage.ts";

/** The work, the label of its runs, that of their yardstick, and the ratio to reach, if any. */
const targets = [
  ["Create 3 + 1 nodes, against kubeadm", "Keelson create", "kubeadm create", 0.5],
  ["Upgrade a minor, against kubeadm", "Keelson upgrade", "kubeadm upgrade", 0.5],
  ["Preview 4 nodes, against an empty program", "preview", "empty preview", 4],
  ["The same, with the survey's probes only", "preview with probes only", "empty preview"],
  ["The same, with its logins only", "preview with logins only", "empty preview"],
  ["Preview 100 workers, against 10", "preview at 100", "preview at 10", 6],
  ["Add a worker to 25, against adding to 1", "add a worker to 25", "add a worker to 1", 2],
];
const timelineWidth = 60;

function table(head, rows) {
  const lines = [head, head.map(() => "---"), ...rows];
  return rows.length > 0 ? lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n") : "";
}

function ratios(runs) {
  const rows = targets.flatMap(([work, ours, theirs, target]) => {
    if (!runs[ours] || !runs[theirs]) return [];
    const ratio = medianOf(runs[ours]) / medianOf(runs[theirs]);
    const verdict = target ? `${target}, ${ratio <= target ? "met" : "missed"}` : "";
    return [[work, spreadOf(runs[ours]), spreadOf(runs[theirs]), ratio.toFixed(2), verdict]];
  });
  return table(["Work", "Median (range)", "Yardstick", "Ratio", "Target"], rows);
}

const columns = {
  "Peak MB": ["peakMegabytes", 0],
  "State MB": ["stateMegabytes", 1],
  "SSH commands at once": ["mostCommandsAtOnce", 0],
};

function costs(runs) {
  const rows = Object.entries(runs).map(([label, all]) => [
    label,
    all.length,
    spreadOf(all),
    ...Object.values(columns).map(([figure, digits]) =>
      figure in all[0] ? medianOf(all, figure).toFixed(digits) : "",
    ),
  ]);
  return table(["Work", "Runs", "Time", ...Object.keys(columns)], rows);
}

/** Of the run with the median time, so that a row adds up. */
function profiles(runs) {
  const rows = Object.entries(runs).flatMap(([label, all]) => {
    const { programs, processorSeconds, pulumiSeconds = 0 } = typicalRun(all);
    if (!programs) return [];
    const known = [...Object.keys(clusterPrograms).map((name) => programs[name]), pulumiSeconds];
    const rest = known.reduce((left, seconds) => left - seconds, processorSeconds);
    return [[label, ...[...known, rest, processorSeconds].map((seconds) => seconds.toFixed(1))]];
  });
  return table(["Processor s", ...Object.keys(clusterPrograms), "Pulumi", "The rest", "All"], rows);
}

function failedRequests(runs) {
  const rows = Object.entries(runs)
    .filter(([, [first]]) => first.failures)
    .map(([label, all]) => [
      label,
      all.map(({ failures, requests }) => `${failures.length} of ${requests}`).join(", "),
    ]);
  return table(["Under load", "Failed requests in each run"], rows);
}

export function timelineText({ seconds, spans }) {
  const column = (time) => Math.round((time / seconds) * timelineWidth);
  const lines = spans.map(({ name, from, to }) => {
    const bar = " ".repeat(column(from)) + "#".repeat(Math.max(1, column(to) - column(from)));
    return `${name.padEnd(26)}${bar.padEnd(timelineWidth + 2)}${from.toFixed(1)} to ${to.toFixed(1)} s`;
  });
  return lines.join("\n");
}

export function report(runs) {
  const timelines = ["Keelson create", "kubeadm create", "Keelson upgrade", "kubeadm upgrade"]
    .filter((label) => runs[label])
    .map((label) => `${label}:\n\n\`\`\`text\n${timelineText(typicalRun(runs[label]))}\n\`\`\``);
  const parts = [ratios(runs), failedRequests(runs), costs(runs), profiles(runs), ...timelines];
  return parts.filter(Boolean).join("\n\n");
}
