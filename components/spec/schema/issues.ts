import { distance } from "fastest-levenshtein";
import type { z } from "zod";
import { isMap } from "../json.ts";
import { oneOf, type Problem, problemAt, quote } from "../problems.ts";

const forms: Record<string, string> = {
  string: "text in quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, as in [a, b]",
  object: "a map, as in { key: value }",
  record: "a map, as in { key: value }",
};

/** Names the kind of a value and never the value, which may be a secret. */
export function kindOf(value: unknown): string {
  if (value === null || value === "") return "empty";
  if (Array.isArray(value)) return "a list";
  if (isMap(value)) return "a map";
  return typeof value === "string" ? "text" : `a ${typeof value}`;
}

export function nearest(word: string, choices: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_]/g, "");
  const typed = plain(word.slice(0, 100));
  const gap = (choice: string): number => distance(typed, plain(choice));
  const letters = (text: string): string => text.split("").sort().join("");
  const isClose = (choice: string): boolean =>
    gap(choice) <= Math.ceil(typed.length / 3) ||
    letters(typed) === letters(plain(choice)) ||
    (typed.length > 3 && (plain(choice).includes(typed) || typed.startsWith(plain(choice))));
  return choices.filter(isClose).sort((a, b) => gap(a) - gap(b))[0];
}

/** One line for each key, since zod makes a single issue of them all. */
export function explainUnknownKeys(issue: { keys: string[] }, known: readonly string[]): string {
  const explain = (key: string): string => {
    const guess = nearest(key, known);
    return `unknown key. ${guess ? `Did you mean ${guess}?` : `Remove it, or use ${oneOf(known)}.`}`;
  };
  return issue.keys.map(explain).join("\n");
}

/** Words for the issues that zod finds by itself. */
export function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_value") {
    if (issue.input === undefined) return `is missing. Use ${oneOf(issue.values)}.`;
    const found = typeof issue.input === "string" ? quote(issue.input) : "this";
    return `${found} is not allowed. Use ${oneOf(issue.values)}.`;
  }
  if (issue.code !== "invalid_type") return undefined;
  const form = forms[issue.expected] ?? issue.expected;
  return issue.input === undefined
    ? `is missing. Add it, as ${form}.`
    : `is ${kindOf(issue.input)}. Write it as ${form}.`;
}

export function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  if (issue.code !== "unrecognized_keys") return [problemAt(issue.path, issue.message)];
  const messages = issue.message.split("\n");
  return issue.keys.map((key, index) =>
    isStraySecret(key, issue)
      ? problemAt(
          issue.path,
          "holds stray text, hidden since it may be part of a password. Put a space after each colon, and quote values that contain commas.",
        )
      : problemAt([...issue.path, key], messages[index] ?? issue.message),
  );
}

/** In `{ privateKeyPassword: ab,cd }` and `{ privateKeyPassword:abcd }`, YAML makes a key of it. */
function isStraySecret(key: string, { input = {} }: z.core.$ZodIssueUnrecognizedKeys): boolean {
  if (/(password|secretAccessKey)[:=]|AGE-SECRET-KEY/i.test(key)) return true;
  const hasSecret = Object.keys(input).some((name) => /(password|secretAccessKey)$/i.test(name));
  return hasSecret && input[key] === null;
}
