import type { Path } from "./json.ts";

export interface Problem {
  readonly path: string;
  /** The cause, then the fix. */
  readonly message: string;
}

export class SpecError extends Error {
  override readonly name = "SpecError";
  readonly problems: Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(({ path, message }) => `${path}: ${message}`).join("\n"));
    this.problems = [...problems];
  }
}

const longestQuote = 80;

/** A private key, or one line of its base64 text. */
function looksLikeKey(text: string): boolean {
  const runs = text.match(/[A-Za-z\d+/]{64,}/g) ?? [];
  const isRandom = (run: string): boolean =>
    /[A-Z]/.test(run) && /[a-z]/.test(run) && /\d/.test(run);
  return /PRIVATE KEY|PuTTY-User-Key/.test(text) || runs.some(isRandom);
}

/** Users' text for a message: one short line, with invisible characters escaped and secrets hidden. */
export function quote(text: string): string {
  if (looksLikeKey(text)) return "(key material, hidden)";
  const visible = text.replace(/^(\w+:\/\/)?[^:]*:.*@/s, "$1…@");
  const short = visible.length > longestQuote ? `${visible.slice(0, longestQuote)}…` : visible;
  return JSON.stringify(short).replace(
    /(?! )[\p{C}\p{Z}]/gu,
    (character) => `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`,
  );
}

/** As `pulumi config set --path` spells it: `dns.stubDomains["corp.example"][0]`. */
export function formatPath(path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[\w-]{1,63}$/.test(String(step)) ? `.${String(step)}` : `[${quote(String(step))}]`;
  });
  return steps.join("").replace(/^\./, "") || "config";
}

export function problemAt(path: Path, message: string): Problem {
  return { path: formatPath(path), message };
}

const disjunction = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** "a, b or c" */
export function oneOf(choices: readonly unknown[]): string {
  return disjunction.format(choices.map(String));
}

/** Each node sees the cluster's section, whose problems are named only once. */
export function firstAtEachPath(problems: Problem[]): Problem[] {
  return [...Map.groupBy(problems, ({ path }) => path).values()].flatMap((all) => all.slice(0, 1));
}

/** As in "a, b, c and 2 more". */
export function firstOf(items: readonly string[], most = 3): string {
  return (
    items.slice(0, most).join(", ") +
    (items.length > most ? ` and ${items.length - most} more` : "")
  );
}
