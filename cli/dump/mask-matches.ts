/** Replaces each stretch of the text that any of the patterns takes for a secret. */
export function maskMatches(
  text: string,
  patterns: readonly RegExp[],
  maskOf: (secret: string) => string,
): string {
  // All patterns see the whole text: one's mask must not spoil another's match.
  const spans = patterns.flatMap((pattern) => spansOf(pattern, text)).sort(([a], [b]) => a - b);
  const merged: [number, number][] = [];
  for (const [start, end] of spans) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  let result = "";
  let position = 0;
  for (const [start, end] of merged) {
    result += text.slice(position, start) + maskOf(text.slice(start, end));
    position = end;
  }
  return result + text.slice(position);
}

function spansOf(pattern: RegExp, text: string): [number, number][] {
  const spans: [number, number][] = [];
  // `matchAll` would copy the pattern for each of a cluster's many short strings.
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const span = match.indices?.groups?.secret ?? [match.index, pattern.lastIndex];
    spans.push(span);
    // Another secret may start inside this one, and end after it.
    pattern.lastIndex = Math.max(match.index + 1, span[0]);
  }
  return spans.filter(([start, end]) => end > start);
}
