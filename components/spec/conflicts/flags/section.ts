import { type Check, type Draft, livingNodes } from "../../draft.ts";
import { valueAt } from "../../json.ts";
import type { Path } from "../../json.ts";
import { oneOf, type Problem, problemAt, quote } from "../../problems.ts";
import { itemsOf } from "../../schema/flag-kinds.ts";
import { explainType, isStandIn, secondsIn, switchIn } from "../../schema/flag-types.ts";
import { type WrittenFlag, writtenFlags } from "../../schema/flags.ts";

/** One section's `extraArgs`. A value that is of the wrong type, or not known yet, reads as unset. */
export class FlagSection {
  readonly path: Path;
  readonly written: readonly WrittenFlag[];
  readonly readable: readonly WrittenFlag[];

  constructor({ written }: Draft, ...path: string[]) {
    this.path = path;
    this.written = writtenFlags(valueAt(written, [...path, "extraArgs"]));
    this.readable = this.written.filter(
      ({ name, value }) => !isStandIn(value) && !explainType(name, value),
    );
  }

  /** Whether the flag has a value that is not empty, readable or not. */
  has(name: string): boolean {
    return this.written.some((flag) => flag.name === name && flag.value !== "");
  }

  text(name: string): string | undefined {
    return this.readable.find((flag) => flag.name === name)?.value.toString();
  }

  items(name: string): string[] | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : itemsOf(text);
  }

  switch(name: string): boolean | undefined {
    return switchIn(this.text(name) ?? "");
  }

  /** NaN, which fails every comparison, if there is neither a readable value nor a default. */
  number(name: string, fallback = NaN): number {
    return this.has(name) ? Number(this.text(name)?.replaceAll("_", "")) : fallback;
  }

  seconds(name: string, fallback = NaN): number {
    return this.has(name) ? (secondsIn(this.text(name) ?? "") ?? NaN) : fallback;
  }

  problem(name: string, message: string): Problem {
    const key = this.written.find((flag) => flag.name === name)?.key ?? name;
    return problemAt([...this.path, "extraArgs", key], message);
  }

  /** Refuses each of these switches that is off, given what would then happen. */
  *keepOn(consequences: Record<string, string>): Generator<Problem> {
    for (const [name, consequence] of Object.entries(consequences)) {
      if (this.switch(name) === false)
        yield this.problem(name, `is false, so ${consequence}. Remove it.`);
    }
  }

  *limitTo(choices: Record<string, readonly string[]>): Generator<Problem> {
    for (const [name, allowed] of Object.entries(choices)) {
      const text = this.text(name);
      if (text === undefined || allowed.includes(text)) continue;
      const named = allowed.filter((choice) => choice !== "");
      yield this.problem(name, `${quote(text)} cannot work here. Use ${oneOf(named)}.`);
    }
  }
}

/** Checks that each read the flags of this section. */
export function checksOfFlags(
  section: string,
  rules: ((flags: FlagSection, draft: Draft) => Iterable<Problem>)[],
): Check[] {
  return rules.map((rule) => (draft) => rule(new FlagSection(draft, section), draft));
}

export function controlPlaneSize(draft: Draft): number {
  return livingNodes(draft).filter(({ role }) => role === "control-plane").length;
}

export function kubeletSections(draft: Draft): FlagSection[] {
  const own = livingNodes(draft).map(({ name }) => ["nodes", name, "kubelet"]);
  return [["kubelet"], ...own].map((path) => new FlagSection(draft, ...path));
}
