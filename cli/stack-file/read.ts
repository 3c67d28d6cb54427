import { dirname } from "node:path";
import {
  findExposedSecrets,
  formatPath,
  namespace,
  parsePulumiConfig,
  type Problem,
  type Spec,
  SpecError,
  staysSecret,
} from "../../components/spec/index.ts";
import { note, type Note } from "../conventions.ts";
import { readTextFile } from "../files/text-file.ts";
import { findProject, type Project } from "./project.ts";
import { applyDefaults, type Defaults } from "./project-defaults.ts";
import { readSettings, toPulumiConfig } from "./settings.ts";
import { type StandIn, standInSecrets } from "./stand-ins.ts";
import { asMap, parseYaml } from "./yaml-syntax.ts";
import { ValueReader } from "./yaml-values.ts";

interface ReadOptions {
  /** Takes notes on the values that were left out, and on those from Pulumi.yaml. */
  readonly note?: Note | undefined;
  readonly standIn?: StandIn;
}

export function printNote(text: string): void {
  note(`note: ${text}`);
}

/**
 * Reads a stack file as Pulumi would, with the defaults of its project. `secure:` values cannot be
 * decrypted offline, so the spec lacks them.
 */
export function readStackFile(path: string, note?: Note): Spec {
  return parseStackFile(readTextFile(path), path, { note });
}

/** Reads `text` as the content of the stack file at `path`, which need not exist. */
export function parseStackFile(text: string, path: string, { note, standIn }: ReadOptions): Spec {
  const top = parseYaml(text, path);
  const reader = new ValueReader(standIn);
  const written = asMap(top.get("config"));
  const problems = [...top.keys()]
    .filter((key) => key.startsWith(`${namespace}:`))
    .map(outsideConfig);
  if (written.size === 0) {
    const message =
      'has no settings under "config:". Put them there, indented, as in Pulumi.dev.yaml.';
    throw new SpecError([{ path, message }, ...problems]);
  }

  const project = findProject(dirname(path));
  const { settings, foreignKeys } = readSettings(written, project.name, reader);
  const defaults = applyDefaults(settings, project.declarations, reader.encrypted);
  const config = toPulumiConfig(defaults.settings, foreignKeys);
  const encrypted = reader.encrypted.map(formatPath);
  if (encrypted.includes("addonSecrets")) {
    config[`${namespace}:addonSecrets`] = standInSecrets(config[`${namespace}:addons`]);
  }
  for (const text of notesOn(defaults, project)) note?.(text);
  for (const place of reader.encrypted.filter(staysSecret).map(formatPath))
    note?.(`${place} is encrypted, so it was left out and not checked.`);
  if (top.has("environment")) note?.("values from Pulumi environments were not checked.");
  const exposed = findExposedSecrets(reader.encrypted);
  try {
    const earlier = [...problems, ...reader.problems, ...defaults.problems, ...exposed];
    return parsePulumiConfig(config, earlier);
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    // An encrypted value that is refused already must not be reported as missing too.
    const isDuplicate = (problem: Problem): boolean =>
      !exposed.includes(problem) &&
      exposed.some(({ path }) => path === problem.path || path === `${problem.path}[0]`) &&
      looksMissing(problem);
    const found = error.problems.filter((problem) => !isDuplicate(problem));
    throw new SpecError(
      found.map((problem) => mentionProjectFile(explainIfEncrypted(problem, encrypted), defaults)),
    );
  }
}

function notesOn({ applied, dropped }: Defaults, { file }: Project): string[] {
  return [
    ...(applied.length > 0 ? [`from ${file}: ${applied.join(", ")}.`] : []),
    ...dropped.map(
      (place) =>
        `${place} of Pulumi.yaml does not apply, since the stack's map replaces the whole default. To keep it, give it a key of its own there: ${namespace}:${place}.`,
    ),
  ];
}

function mentionProjectFile({ path, message }: Problem, { applied }: Defaults): Problem {
  const isDefault = applied.some(
    (place) => path.startsWith(place) && /^([.[]|$)/.test(path.slice(place.length)),
  );
  return { path, message: isDefault ? `${message} It is set in Pulumi.yaml.` : message };
}

function outsideConfig(key: string): Problem {
  return { path: key, message: 'is outside "config:", where Pulumi ignores it. Indent it.' };
}

function looksMissing({ message }: Problem): boolean {
  return /^(is missing|is empty|has no)/.test(message);
}

/** The schema takes a required value for missing if it is encrypted, since it was left out. */
function explainIfEncrypted(problem: Problem, encrypted: readonly string[]): Problem {
  const { path } = problem;
  const isEncrypted = encrypted.includes(path) || encrypted.includes(`${path}[0]`);
  if (!isEncrypted || !looksMissing(problem)) return problem;
  const message =
    "is encrypted, so the spec cannot be resolved offline. Write it as plain text, or run `pulumi preview`.";
  return { path, message };
}
