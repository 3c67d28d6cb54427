import { paths } from "../../spec/paths.ts";

export interface HostFile {
  readonly path: string;
  readonly content: string;
  /** Default: readable by root alone. */
  readonly mode?: "600" | "644";
  /** What a change does to the Unit's process. Default: restart it. */
  readonly effect?: "restart" | "reload" | "none";
}

/** A named set of files on one host, and the script that restarts and checks their reader. */
export interface UnitDefinition {
  readonly name: string;
  /** A script's path below the hosts' `bin`; `driver.sh` lists its hooks. */
  readonly driver: string;
  readonly settings: Readonly<Record<string, string>>;
  readonly files: readonly HostFile[];
}

/** A file's text by its path on the host. */
export type Files = ReadonlyMap<string, string>;

const marker = "==> ";

/**
 * The text that carries files to a host, where file-set.sh unpacks it. It is not one YAML
 * document, so Pulumi shows a change as a line diff.
 */
export function renderFileSet(files: readonly HostFile[]): string {
  return `${renderSections(files)}${marker}end <==\n`;
}

/** The start of a file set, to which another can be added. */
export function renderSections(files: readonly HostFile[]): string {
  const sections = files.map(({ path, content, mode = "600", effect = "restart" }) => {
    if (/\s/.test(path) || `\n${content}`.includes(`\n${marker}`)) {
      throw new Error(`${path} cannot be sent: its path or a line of it reads as a file header.`);
    }
    return `${marker}${path} ${mode} ${effect} <==\n${content.replace(/\n$/, "")}\n`;
  });
  return sections.join("");
}

/** The reverse of `renderFileSet`. Other text has no headers, and so no files. */
export function parseFileSet(text: string): Required<HostFile>[] {
  // Lines end at "\n" alone, as they do for the host; a pattern's ^ would also match after "\r".
  return text.split(/(?<=^|\n)==> /).flatMap((section) => {
    const [header, path, mode, effect] = /^(\/\S+) (\d+) (\w+) <==\n/.exec(section) ?? [];
    const file = { path, mode, effect, content: section.slice(header?.length) };
    return header ? [file as Required<HostFile>] : [];
  });
}

export const settingsPath = (unit: string): string => `${paths.keelson}/settings/${unit}.env`;

export function renderUnit({ name, driver, settings, files }: UnitDefinition): string {
  const content = renderVariables({ DRIVER: driver, ...settings });
  return renderFileSet([...files, { path: settingsPath(name), content, effect: "none" }]);
}

export function renderVariables(variables: Readonly<Record<string, string>>): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${shellWord(value)}\n`)
    .join("");
}

/** Most values need no quoting, and read better in a diff without it. */
export function shellWord(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`;
}

/** The settings from which download.sh fetches `name`. */
export function downloadSettings(
  name: string,
  { url, checksumUrl }: { url: string; checksumUrl: string },
): Record<string, string> {
  const prefix = name.toUpperCase();
  return { [`${prefix}_URL`]: url, [`${prefix}_CHECKSUM_URL`]: checksumUrl };
}
