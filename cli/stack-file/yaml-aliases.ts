import { type Document, isAlias, isMap, isScalar, isSeq, type Node, visit } from "yaml";
import { limits } from "../../components/spec/index.ts";

/**
 * Finds the aliases and merge keys that cannot be expanded, for which `yaml` gives no line.
 * It also measures the expansion. `maxAliasCount` would miss aliases of empty maps and lists, and
 * refuse large pools of nodes whose anchors build on each other.
 */
export function checkAliases(
  document: Document,
  report: (node: Node, message: string) => void,
): void {
  const anchors = new Map<string, Node>();
  const sizes = new Map<unknown, number>();
  const resolve = (node: unknown): unknown => (isAlias(node) ? anchors.get(node.source) : node);
  visit(document, {
    Pair(_, { key, value }) {
      // `yaml` turns a merge key into a symbol.
      if (!isScalar(key) || typeof key.value !== "symbol") return;
      const sources = (isSeq(value) ? value.items : [value]).map(resolve);
      if (sources.every((source) => source === undefined || isMap(source))) return;
      report(key, 'merges something that is not a map. Give "<<" a map, or a list of maps.');
    },
    Node(_, node, parents) {
      if (node.anchor) anchors.set(node.anchor, node);
      const target = resolve(node);
      if (target === undefined) {
        const fix = 'Add the anchor, or quote text that starts with "*".';
        report(node, `has an alias with no anchor above it. ${fix}`);
      } else if (parents.some((parent) => parent === target)) {
        report(node, "has an alias inside its own anchor, so it would never end. Remove it.");
      }
      // Each value costs its text and some punctuation.
      const size = sizes.get(target) ?? (isScalar(node) ? (node.source?.length ?? 0) : 0) + 2;
      for (const each of [...parents, node]) sizes.set(each, (sizes.get(each) ?? 0) + size);
      if ((sizes.get(document) ?? 0) <= limits.bytes) return undefined;
      report(node, "takes the file past 5 MB once its aliases are expanded. Use fewer aliases.");
      return visit.BREAK;
    },
  });
}
