// Only a few of Keelson's keys stay secret in a preview. This hides what looks secret in the rest.
import { maskMatches } from "../dump/mask-matches.ts";
import { prosePatterns, secretPatterns } from "../dump/secret-patterns.ts";
import { secretValue, unknownValue } from "./preview.ts";

/** A summary is published, so it also hides a URL's user, and all after a key that is cut off. */
const stricter = [
  /:\/\/(?<secret>[^\s/]+)@/dg,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/dgs,
];

function redact(text: string, patterns: readonly RegExp[]): string {
  // Line by line, so that the text keeps its number of lines.
  const maskOf = (secret: string): string => secret.replace(/[^\n]+/g, secretValue);
  const masked = maskMatches(text, [...patterns, ...stricter], maskOf);
  return masked.replaceAll(unknownValue, "[unknown]");
}

/** For a message, in which a word before a colon is no setting. */
export function redactMessage(text: string): string {
  return redact(text, prosePatterns);
}

/** For a file. Each line keeps its place. */
export function redactFile(text: string): string {
  return redact(text, secretPatterns);
}
