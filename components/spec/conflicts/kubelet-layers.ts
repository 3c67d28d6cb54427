import { asMap, type Draft, flagsIn, livingNodes } from "../draft.ts";
import { valueAt } from "../json.ts";
import type { Path } from "../json.ts";
import { type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";

/** A value as written, and its place in the stack file. */
interface Setting {
  readonly path: Path;
  readonly value: unknown;
}

/** One for each node with a `kubelet` section of its own, and one for all the rest. */
export function kubeletsOf(draft: Draft): Kubelet[] {
  const nodes = livingNodes(draft);
  const own = nodes
    .filter(({ name }) => !isBlank(valueAt(draft.written, ["nodes", name, "kubelet"])))
    .map(({ name }) => new Kubelet(draft, name));
  return own.length < nodes.length ? [new Kubelet(draft), ...own] : own;
}

/** A node's `kubelet` section over the cluster's, as written, so that a problem can name its place. */
export class Kubelet {
  /** The `kubelet` sections, the node's first. */
  readonly layers: readonly Setting[];

  constructor({ written }: Draft, node?: string) {
    const paths = [...(node === undefined ? [] : [["nodes", node, "kubelet"]]), ["kubelet"]];
    this.layers = paths.map((path) => ({ path, value: valueAt(written, path) }));
  }

  /** The setting from the first layer that has one. In `config`, a null counts as set. */
  find(...steps: string[]): Setting {
    for (const { path, value: section } of this.layers) {
      const value = steps.reduce(
        (outer, step, index) => (index > 1 && outer === null ? null : asMap(outer)[step]),
        section,
      );
      const isSet = steps[0] === "config" ? value !== undefined : !isBlank(value);
      if (isSet) return { path: [...path, ...steps], value };
    }
    return { path: ["kubelet", ...steps], value: undefined };
  }

  config(...steps: string[]): unknown {
    return this.find("config", ...steps).value;
  }

  /** Whether a flag's name has this prefix. Flags override the file, whose checks then do not apply. */
  hasFlag(prefix: string): boolean {
    const names = this.layers.flatMap(({ value }) => Object.keys(flagsIn(value)));
    return names.some((name) => name.startsWith(prefix));
  }

  problem(field: string, message: string): Problem {
    return problemAt(this.find("config", field).path, message);
  }
}
