import { asMap, type Draft, livingNodes, soundFields } from "../draft.ts";
import type { Path } from "../json.ts";
import { type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { flags } from "../schema/flags.ts";

interface Layer {
  readonly path: Path;
  readonly section: unknown;
  readonly flags: Record<string, unknown>;
}

interface Found {
  readonly path: Path;
  readonly value: unknown;
}

const extraArgs = flags({});

export function flagsIn(section: unknown): Record<string, unknown> {
  return soundFields({ extraArgs }, section).extraArgs ?? {};
}

const layerOf = (path: Path, section: unknown): Layer => ({
  path,
  section,
  flags: flagsIn(section),
});

/** One for each node with a `kubelet` section of its own, and one for all the rest. */
export function kubeletsOf(draft: Draft): Kubelet[] {
  const cluster = layerOf(["kubelet"], draft.written.kubelet);
  const sections = livingNodes(draft).map(
    ({ name }) => [name, asMap(asMap(draft.written.nodes)[name]).kubelet] as const,
  );
  const own = sections
    .filter(([, section]) => !isBlank(section))
    .map(([name, section]) => new Kubelet([layerOf(["nodes", name, "kubelet"], section), cluster]));
  return own.length < sections.length ? [new Kubelet([cluster]), ...own] : own;
}

/** A node's `kubelet` section over the cluster's, as written, so that a problem can name its place. */
export class Kubelet {
  readonly #layers: Layer[];

  constructor(layers: Layer[]) {
    this.#layers = layers;
  }

  /** The place that wins. A null in `config` wins too. */
  find(...steps: string[]): Found {
    for (const { path, section } of this.#layers) {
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

  /** Whether a flag starts so. It outranks the file, so a rule about the file cannot judge. */
  hasFlag(start: string): boolean {
    return this.#layers.some((each) =>
      Object.keys(each.flags).some((name) => name.startsWith(start)),
    );
  }

  problem(field: string, message: string): Problem {
    return problemAt(this.find("config", field).path, message);
  }
}
