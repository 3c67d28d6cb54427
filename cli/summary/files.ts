import { paths } from "../../components/spec/paths.ts";
import type { FileChange, HostCommand } from "./host-commands.ts";
import { sortedNames } from "./order.ts";
import { diffLines, isChanged } from "./text-diff.ts";

export interface FileDiff {
  readonly path: string;
  readonly change: "changed" | "added" | "removed";
  /** The nodes with the same changed lines. The context lines are the first node's. */
  readonly nodes: readonly string[];
  readonly diff: readonly string[];
}

/** Edited files come first, then the settings that repeat the edits, then new Units. */
function rankOf(file: FileChange, isNewUnit: boolean): number {
  if (isNewUnit) return 2;
  const isSettings = ["settings/", "images"].some((name) =>
    file.path.startsWith(`${paths.keelson}/${name}`),
  );
  return isSettings ? 1 : 0;
}

export function fileDiffsOf(commands: readonly HostCommand[]): FileDiff[] {
  const changes = commands.flatMap(({ step, node, files }) =>
    files.map((file) => ({ ...file, node, rank: rankOf(file, step.before.stdin === undefined) })),
  );
  const byNode = Map.groupBy(changes, ({ node }) => node);
  const diffOf = cachedDiff();
  const diffs = sortedNames(byNode.keys())
    .flatMap((node) => byNode.get(node) ?? [])
    .sort((a, b) => a.rank - b.rank)
    .map((change) => ({ ...change, diff: diffOf(change) }));

  const shared = Map.groupBy(diffs, ({ path, diff }) =>
    [path, ...diff.filter(isChanged)].join("\n"),
  );
  return [...shared.values()].flatMap((same) =>
    same.slice(0, 1).map(({ path, before, after, diff }) => ({
      path,
      change: before && after ? "changed" : after ? "added" : "removed",
      nodes: sortedNames(same.map(({ node }) => node)),
      diff,
    })),
  );
}

/** Most files are the same on every node, and there may be a thousand. */
function cachedDiff(): (change: FileChange) => string[] {
  const last = new Map<string, { old: string; now: string; lines: string[] }>();
  return ({ path, before, after }) => {
    const [old, now] = [before?.content ?? "", after?.content ?? ""];
    const known = last.get(path);
    const lines = known?.old === old && known.now === now ? known.lines : diffLines(old, now);
    last.set(path, { old, now, lines });
    const hasNewMode = before && after && before.mode !== after.mode;
    return hasNewMode ? [`-(mode ${before.mode})`, `+(mode ${after.mode})`, ...lines] : lines;
  };
}
