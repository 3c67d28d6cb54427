import { type ErrorCode, isScalar, LineCounter, type Node, parseAllDocuments, visit } from "yaml";
import { type Problem, quote, SpecError } from "../../components/spec/index.ts";
import { checkAliases } from "./yaml-aliases.ts";
import { type ParsedScalar, readScalar } from "./yaml-scalars.ts";

/** Aliases and merge keys are expanded, and each scalar still has the text that was written. */
export type YamlValue = ParsedScalar | YamlValue[] | YamlMap | null;
export type YamlMap = Map<string, YamlValue>;

const invalidYaml =
  "is not valid YAML. Line it up with the keys beside it, put a space after each colon, and quote text that holds punctuation.";

// The library's own messages quote the source, which may be a key or a password.
const explanations: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "is indented with a tab, which YAML forbids. Use spaces.",
  BAD_INDENT:
    "is indented wrongly, or follows an unclosed bracket. Line it up with the keys beside it, and indent all that is inside brackets.",
  BAD_DQ_ESCAPE:
    "has an unknown escape in double quotes. Use single quotes, or double the backslash.",
  BAD_SCALAR_START: "has a value that starts with punctuation. Put it in quotes.",
  DUPLICATE_KEY: "repeats a key of the same map. Keep one of them.",
  MISSING_CHAR: "lacks a closing quote or bracket, a comma, or a colon and a space. Add it.",
  RESOURCE_EXHAUSTION: "is nested too deeply. Flatten it.",
};

/** Terminals, word processors and web pages leave these in pasted text. */
const badCharacters: [RegExp, string][] = [
  [/(?![\t\u0085])\p{Cc}/u, "has a control character, which YAML forbids. Remove it."],
  [/^```/, "is a Markdown code fence. Remove it."],
  [
    /^([^#"']*[:,{[ \t-])?[^\S \t]|^[^#"']*[^\S \t](:|$)/,
    "has a non-breaking or other special space. Replace it with a plain space.",
  ],
  // Emoji are joined with U+200D on purpose.
  [
    /^[^#"']*(?!\u200d\p{Extended_Pictographic})[\u200b-\u200f\u2060\ufeff]/u,
    "has an invisible character. Type the line again.",
  ],
  [
    /^([^#"']*[\s[{,])?[“”„‘’]/,
    "has curly quotes, which YAML keeps as part of the text. Use straight ones.",
  ],
];

/** Each problem names `file` and a line. */
export function parseYaml(text: string, file: string): YamlMap {
  const lineCounter = new LineCounter();
  const [document, ...others] = parseAllDocuments(text, {
    // Scalars stay text for `readScalar`, since no schema of `yaml` types them as Pulumi does.
    schema: "failsafe",
    resolveKnownTags: false,
    merge: true,
    // The default would let "<<" repeat.
    uniqueKeys: (a, b) => isScalar(a) && isScalar(b) && a.source === b.source,
    prettyErrors: false,
    lineCounter,
  });
  const problems: Problem[] = [];
  const reportLine = (line: number, message: string): void => {
    problems.push({ path: `${file}, line ${line}`, message });
  };
  const report = ({ range }: Pick<Node, "range">, message: string): void => {
    reportLine(lineCounter.linePos(range?.[0] ?? 0).line, message);
  };

  for (const [index, line] of text.split("\n").entries()) {
    const message = badCharacters.find(([pattern]) => pattern.test(line))?.[1];
    if (message) reportLine(index + 1, message);
  }
  // Later errors mostly follow from the first, and the first from a bad character.
  const [error] = document?.errors ?? [];
  if (error && problems.length === 0) {
    reportLine(lineCounter.linePos(error.pos[0]).line, explanations[error.code] ?? invalidYaml);
  }
  if (problems.length > 0) throw new SpecError(problems);
  if (!document) return new Map();

  for (const other of others) {
    if (isScalar(other.contents) && !other.contents.value) continue;
    report(other, 'starts a second document, which Pulumi ignores. Remove the "---".');
  }
  checkAliases(document, report);
  visit(document, {
    Node(role, node) {
      const message = role === "key" ? explainBadKey(node) : undefined;
      if (message) report(node, message);
      if (role !== "key" && isScalar(node)) node.value = readScalar(node);
    },
  });
  if (problems.length > 0) throw new SpecError(problems);
  return asMap(document.toJS({ mapAsMap: true, maxAliasCount: -1 }) as YamlValue);
}

function explainBadKey(key: Node): string | undefined {
  if (!isScalar(key)) {
    return "has a map, a list or an alias as a key. Quote text that starts with a bracket or a star.";
  }
  if (key.anchor) return "has an anchor on a key. Move it after the colon, or remove it.";
  const { written, value, isTimestamp } = readScalar(key);
  return value === null || isTimestamp || String(value) !== written
    ? `has the key ${quote(written)}, which Pulumi would respell. Put it in quotes.`
    : undefined;
}

/** Empty for anything but a map. */
export function asMap(value: YamlValue | undefined): YamlMap {
  return value instanceof Map ? value : new Map<string, YamlValue>();
}
