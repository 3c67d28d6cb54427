// Pulumi merges no maps: a default applies whole, and only where the stack has nothing at its path.
import { formatPath, type Problem, problemAt } from "../../components/spec/problems.ts";
import {
  combineOverrides,
  isMap,
  type JsonObject,
  type JsonValue,
  type Path,
  valueAt,
  walk,
} from "../../components/spec/json.ts";
import type { Declaration } from "./project-config.ts";

export interface Defaults {
  /** The stack's settings with the defaults added, by key without the namespace. */
  settings: JsonObject;
  /** The paths that got their value from the project. */
  readonly applied: string[];
  /** The paths in a default map that are lost, because the stack's map replaces it. */
  readonly dropped: string[];
  readonly problems: Problem[];
}

export function applyDefaults(
  settings: JsonObject,
  declarations: readonly Declaration[],
  encrypted: readonly Path[],
): Defaults {
  const result: Defaults = { settings, applied: [], dropped: [], problems: [] };
  for (const { path, value } of declarations) {
    const own = valueAt(result.settings, path);
    const parent = findParentThatIsNoMap(result.settings, path, encrypted);
    if (own !== undefined) {
      result.dropped.push(...droppedBy(own, value).map((rest) => formatPath([...path, ...rest])));
    } else if (value === undefined) {
      const message =
        "is missing, and Pulumi.yaml declares it without a default. Set it in either file.";
      result.problems.push(problemAt(path, message));
    } else if (parent) {
      const message = `has a default in Pulumi.yaml, which Pulumi cannot add unless ${formatPath(parent)} is a map. Write it as one, and encrypt only single values.`;
      result.problems.push(problemAt(path, message));
    } else {
      const typed = path.length > 1 ? coerce(value) : value;
      const nested = path.reduceRight((inner, key) => ({ [key]: inner }), typed);
      result.settings = combineOverrides(result.settings, nested as JsonObject);
      result.applied.push(formatPath(path));
    }
  }
  return result;
}

/** The outermost keys of the default that the stack's own map lacks. */
function droppedBy(own: unknown, value: unknown): Path[] {
  if (!isMap(own) || !isMap(value)) return [];
  const isOutermost = (path: Path): boolean =>
    typeof path.at(-1) === "string" && valueAt(own, path.slice(0, -1)) !== undefined;
  const paths = [...walk(value)].map(([path]) => path);
  return paths.filter((path) => isOutermost(path) && valueAt(own, path) === undefined);
}

/** Pulumi would silently drop a whole section that is text, and fails on text further down. */
function findParentThatIsNoMap(
  settings: JsonObject,
  path: Path,
  encrypted: readonly Path[],
): Path | undefined {
  const isEncrypted = encrypted.some((each) => each.length === 1 && each[0] === path[0]);
  const parents = path.map((_, length) => path.slice(0, length));
  return parents.find((parent) => {
    const value = valueAt(settings, parent);
    const isEmptySection = parent.length === 1 && value === "" && !isEncrypted;
    return value != null && !isMap(value) && !isEmptySection;
  });
}

/** Below the top, Pulumi types text as `pulumi config set --path` does, even if it is in quotes. */
function coerce(value: JsonValue): JsonValue {
  if (value === "true" || value === "false") return value === "true";
  return typeof value === "string" && /^(0|[1-9]\d*|[-+]\d+)$/.test(value) ? Number(value) : value;
}
