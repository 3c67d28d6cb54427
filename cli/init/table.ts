// A list with a heading: CSV, TSV, Markdown, or columns lined up with spaces.
import { parseAddress } from "../../components/spec/addresses.ts";
import { quote } from "../../components/spec/index.ts";
import type { Note } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { readLogin, readWord, wordsOf } from "./host-line.ts";
import { hostsOn, type ListedHost } from "./listed-host.ts";
import { combine, type ListedRole, roleIn, roleOf } from "./role-words.ts";

const headings = {
  address: /^(node|host|server|private|internal|lan)?(ip(v4)?|(ip(v4)?)?addr(ess(es)?)?)s?$/,
  name: /^((host|node|server|machine|vm|instance|dns)?names?|(host|node|server|machine|vm)s?|fqdn)$/,
  sshHost: /^((public|external|wan)(ip(v4)?)?(addr(ess)?)?|(ssh|ansible)(host|ip|address))$/,
  role: /^(node|host|server|cluster|k8s|kubernetes)?roles?$/,
  user: /^((ssh|ansible)?user(name)?|login|ssh)$/,
  port: /^(ssh|ansible)?port$/,
  checkbox: /^(is)?(controlplane|master|controller|worker|agent|etcd)$/,
  notes: /^(notes?|comments?|description|os|status|password)$/,
};
type Kind = keyof typeof headings;

export interface Table {
  readonly separator: string | RegExp;
  readonly columns: readonly { readonly kind: Kind | undefined; readonly title: string }[];
}

/** The table that this line is the heading of, if any. */
export function tableUnder(line: string): Table | undefined {
  if (/^\s*(#(?![,;\t])|\/\/)|@|\w\.\w+\.\w/.test(line)) return undefined;
  const spaces = /\S {2,}\S/.test(line) ? / {2,}/ : / +/;
  const separator = ["\t", "|", ";", ","].find((mark) => line.trim().includes(mark)) ?? spaces;
  const columns = cellsOf(line, separator).map((cell) => {
    const title = cell.toLowerCase().replace(/\(.*\)|[^a-z\d]/g, "");
    const kinds = Object.keys(headings) as Kind[];
    return { title, kind: kinds.find((kind) => headings[kind].test(title)) };
  });
  const kinds = columns.filter(({ title }) => title !== "").map(({ kind }) => kind);
  const has = (...wanted: Kind[]): boolean => wanted.some((kind) => kinds.includes(kind));
  const isHeading =
    kinds.length === 1
      ? /^\W*(ip|(ip ?)?address|(host ?)?name)(e?s)?\W*$/i.test(line)
      : has("address", "sshHost") || (has("name") && has("role", "user", "port"));
  const isNames = kinds.length > 1 && kinds.every((kind) => kind === "name");
  return isHeading || isNames ? { separator, columns } : undefined;
}

function cellsOf(line: string, separator: string | RegExp): string[] {
  const text = typeof separator === "string" ? line : line.trim();
  const cells = [""];
  // The odd pieces are in quotes, where a separator is text.
  for (const [index, piece] of text.split(/"([^"]*)"/).entries()) {
    const [first = "", ...rest] = index % 2 === 1 ? [piece] : piece.split(separator);
    cells.push(`${cells.pop() ?? ""}${first}`, ...rest);
  }
  return cells.map((cell) => cell.replace(/^[\s'`*“‘]+|[\s'`*”’]+$/g, ""));
}

/** Undefined for a line that does not fit the columns. */
export function hostInRow(
  line: string,
  { separator, columns }: Table,
  place: string,
  note: Note,
): ListedHost[] | undefined {
  const cells = cellsOf(line.replace(/ #\s[^",;|\t]*$/, ""), separator);
  const fits = typeof separator === "string" || cells.length === columns.length;
  if (cells.length < 2 || !fits) return undefined;
  const isBlank = (cell: string): boolean => /^(-*|n\/a|<?none>?|null)$/i.test(cell);
  const under = (kind?: Kind): string[] =>
    cells.filter((cell, index) => columns[index]?.kind === kind && !isBlank(cell));
  const others = [...under(), ...under("notes")];

  const logins = [...under("user"), ...under()].filter((cell) => /^\S+@\S+$/.test(cell));
  const [ownAddress, publicAddress] = [under("address"), under("sshHost")];
  const loose = under().filter((cell) => parseAddress(cell)?.kind() === "ipv4");
  const addresses = [ownAddress, publicAddress, loose].find(({ length }) => length > 0) ?? [];
  // A column of names may have any title, and then it comes before other unknown ones.
  const names = columns.some(({ kind }) => kind === "name")
    ? under("name")
    : under()
        .filter((cell) => /^[a-z][-\w.]*$/i.test(cell) && !roleOf(cell))
        .slice(0, 1);
  const spaced = names.find((name) => /^[^.]+\s[^.]+$/.test(name));
  if (spaced) throw new Failure(`${quote(spaced)} is not a host's name. Write "-" for a space.`);
  const target = logins.filter((cell) => under("user").includes(cell));
  const words = [...names, ...addresses, ...target].flatMap(wordsOf);
  if (words.length === 0) throw new Failure("has neither a name nor an address. Give one.");

  const role = roleInRow(cells, columns) ?? combine(others.map(roleInOther));
  const login = readLogin(
    under("user").find((cell) => !logins.includes(cell)),
    // Spreadsheets write 22 as 22.0.
    under("port")[0]?.replace(/\.0+$/, ""),
  );
  const [sshHost] = ownAddress.length > 0 ? publicAddress.map(readWord) : [];
  return hostsOn({ place, words, isAlone: false }, note).map((host) => ({
    ...host,
    role: role ?? host.role,
    comment: others.find((cell) => roleIn(cell) === "worker")?.toLowerCase(),
    sshHost: sshHost?.host ?? host.sshHost,
    user: host.user ?? sshHost?.user ?? login.user,
    port: host.port ?? sshHost?.port ?? login.port,
  }));
}

/** In a column of unknown meaning, "single" or "none" is no role. */
const roleInOther = (cell: string): ListedRole | undefined =>
  roleOf(cell) ?? (/control.?plane|master node/i.test(cell) ? roleIn(cell) : undefined);

function roleInRow(cells: readonly string[], columns: Table["columns"]): ListedRole | undefined {
  const roles = cells.map((cell, index) => {
    // RKE's roles have commas, which spill over the last column.
    const { kind, title = "" } = columns[index] ?? (roleOf(cell) && columns.at(-1)) ?? {};
    if (kind === "checkbox") {
      if (/^(x|y|yes|true|1|✓|✔)$/i.test(cell)) return roleIn(title.replace(/^is/, ""));
      if (/^(-?|n|no|false|0)$/i.test(cell)) return title === "etcd" ? undefined : null;
      throw new Failure(`${quote(cell)} is under ${title}. Write yes or no there.`);
    }
    if (kind !== "role" || /^-*$/.test(cell)) return undefined;
    const role = roleIn(cell);
    if (role) return role;
    throw new Failure(
      `${quote(cell)} is not a role. Write control-plane or worker, or remove the line if it is no node.`,
    );
  });
  const isDenied = roles.some(
    (role, index) => role === null && !/worker|agent/.test(columns[index]?.title ?? ""),
  );
  return combine(roles.map((role) => role ?? undefined)) ?? (isDenied ? "worker" : undefined);
}
