// A list with a host on each line, with or without headings.
import { parseAddress } from "../../components/spec/addresses.ts";
import { wordsOf } from "./host-line.ts";
import { type Entry, hostsOn, type Line } from "./listed-host.ts";
import { type ListedRole, roleIn } from "./role-words.ts";
import { hostInRow, type Table, tableUnder } from "./table.ts";

export function entriesOfList(text: string, source: string): Entry[] {
  const all = rowsOf(text);
  const wordsByLine = all.map(wordsOf);
  const tables = all.map((line, index) =>
    wordsByLine[index]?.length ? tableUnder(line) : undefined,
  );
  const firstHeading = tables.findIndex((table) => table !== undefined);
  const isAlone = wordsByLine.filter(({ length }) => length > 0).length === 1;
  const entries: Entry[] = [];
  let table: Table | undefined;
  let headingRole: ListedRole | undefined;
  let commentAbove: string | undefined;

  for (const [index, written] of all.entries()) {
    const place = all.length > 1 ? `${source}, line ${index + 1}` : source;
    const line: Line = { place, words: wordsByLine[index] ?? [], isAlone };
    const skip = (why: string): void => {
      const read: Entry["read"] = (note) => {
        note(`left out${why}`);
        return [];
      };
      entries.push({ place, read });
    };
    const heading = /^\W*([a-z][-\w +/]*):\W*$/i.exec(written)?.[1];
    if (line.words.length === 0) commentAbove = roleComment(written);
    else if (tables[index]) table = tables[index];
    else if (heading !== undefined && roleIn(heading)) {
      // A lone "Nodes:" or "Servers:" is above every host.
      const isOnly = all.filter((other) => /:\W*$/.test(other)).length === 1;
      const isGeneral = /^(k8s |kubernetes )?(node|server)s?$/i.test(heading);
      headingRole = isOnly && isGeneral ? undefined : roleIn(heading);
    } else if (index < firstHeading && !line.words.some((word) => /@|\w\.\w+\.\w/.test(word))) {
      skip(", since it stands above the table's heading.");
    } else if (isSecondAddress(line, wordsByLine)) {
      skip(". For dual stack, add it to the stack file as ipv6Address.");
    } else {
      const [columns, role, comment] = [table, headingRole, roleComment(written) ?? commentAbove];
      const read: Entry["read"] = (note) =>
        ((columns && hostInRow(written, columns, place, note)) ?? hostsOn(line, note)).map(
          (host) => ({ ...host, role: host.role ?? role, comment: host.comment ?? comment }),
        );
      entries.push({ place, read });
    }
  }
  return entries;
}

/** Joins the lines that a quoted cell spans. Blank rows take their place, to keep line numbers. */
function rowsOf(text: string): string[] {
  const quotedCell = /(?<=^|[,;\t])"(?:[^"]|"")*"(?=[,;\t]|$)/gm;
  return text
    .replace(quotedCell, (cell) => cell.replaceAll("\n", "\0"))
    .split("\n")
    .flatMap((row) => row.split("\0").map((_, index) => (index ? "" : row.replaceAll("\0", " "))));
}

/** A comment that only names a role, such as "# Workers". */
function roleComment(line: string): string | undefined {
  const comment = /#+\W*([-\w ]+?)\W*$/.exec(line)?.[1]?.toLowerCase() ?? "";
  const role = comment.split(" ").length <= 3 ? roleIn(comment) : undefined;
  if (role === "control-plane") return role;
  return role === "worker" ? comment : undefined;
}

/** In /etc/hosts, a host with both kinds of address has two lines. */
function isSecondAddress({ words: [first = "", name] }: Line, lines: readonly string[][]): boolean {
  if (name === undefined || parseAddress(first)?.kind() !== "ipv6") return false;
  return lines.some(([word = "", other]) => {
    const address = other === name ? parseAddress(word) : undefined;
    return address?.kind() === "ipv4" && address.range() !== "loopback";
  });
}
