import { folded } from "./markup.ts";

/** In bytes. GitHub takes 65,536 characters, and each character is at least one byte. */
export const commentLimit = 65_000;
export const shortestLimit = 1000;

export interface Section {
  readonly title: string;
  /** Each item is whole Markdown, so that a cut leaves no fence or tag open. */
  readonly items: readonly string[];
  /** A `list` folds its tail away, `steps` never do, and `blocks` stand apart. */
  readonly layout: "list" | "steps" | "blocks";
  /** The section gets room only after the first items of all other sections. */
  readonly isDetail?: boolean;
}

const maxUnfoldedItems = 10;
const roomForTitle = 100;
const roomForNote = 400;

/** Shows as much as fits, from the first section on, and says what did not. */
export function fit(head: string, sections: readonly Section[], limit: number): string {
  const shown = new Map(sections.map((section) => [section, [] as string[]]));
  let room = limit - Buffer.byteLength(head) - roomForNote;
  const fill = (isDetail: boolean, most: number): void => {
    for (const [section, items] of shown) {
      if ((section.isDetail ?? false) !== isDetail) continue;
      for (const item of section.items.slice(items.length, most)) {
        const title = items.length === 0 ? roomForTitle + Buffer.byteLength(section.title) : 0;
        const cost = title + Buffer.byteLength(item) + 2;
        if (cost > room) break;
        room -= cost;
        items.push(item);
      }
    }
  };
  // A thousand warnings must not crowd out the restarts, nor those the first diffs.
  fill(false, 3);
  fill(false, 30);
  fill(true, 10);
  fill(false, Infinity);
  fill(true, Infinity);

  const parts = [...shown].flatMap(([section, items]) =>
    items.length > 0 ? render(section, items) : [],
  );
  const cuts = [...shown].flatMap(([{ title, items }, { length }]) =>
    length < items.length ? [`${title.replace(/[,:].*/, "")}: ${items.length - length}`] : [],
  );
  return [head, ...parts, ...(cuts.length > 0 ? [noteOn(cuts)] : [])].join("\n\n");
}

function render({ title, layout }: Section, items: readonly string[]): string[] {
  const heading = `#### ${title}`;
  if (layout === "blocks") return [heading, ...items];
  if (layout === "steps" || items.length <= maxUnfoldedItems) return [heading, items.join("\n")];
  const tail = items.slice(maxUnfoldedItems);
  return [
    heading,
    items.slice(0, maxUnfoldedItems).join("\n"),
    folded(`${tail.length} more`, tail.join("\n")),
  ];
}

function noteOn(cuts: readonly string[]): string {
  const list = cuts.join(", ").slice(0, roomForNote - 100);
  return `**Entries left out for length** (${list}). \`keelson summary --json\` has them all.`;
}
