/** "1 node", "2 nodes" */
export function plural(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** Puts worker-2 before worker-10. */
export const compareNames = new Intl.Collator("en", { numeric: true }).compare;
