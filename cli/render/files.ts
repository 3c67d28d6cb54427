import { RunError } from "@pulumi/pulumi";
import type { Features } from "../../components/engine/feature.ts";
import { parseFileSet, renderFileSet, renderUnit } from "../../components/engine/unit/file-set.ts";
import { installerFor } from "../../components/engine/unit/installer.ts";
import {
  credentialFilesOf,
  settingsOf,
  unitsOf,
} from "../../components/engine/unit/render-node.ts";
import { compareText, type NodeSpec, quote, type Spec } from "../../components/spec/index.ts";
import { features as allFeatures } from "../../stacks/features.ts";
import type { Note } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { readTextFile } from "../files/text-file.ts";
import { parseStackFile } from "../stack-file/read.ts";
import { standInForSecrets, withoutSecrets } from "./public-spec.ts";

interface RenderOptions {
  /** A stack file. */
  readonly file: string;
  readonly node: string;
  /** Default: all but Keelson's own scripts. */
  readonly units?: readonly string[] | undefined;
  readonly note?: Note;
}

interface FileEntry {
  readonly unit: string;
  readonly path: string;
  readonly mode: string;
  /** What a change to the file does: restart, reload or none. */
  readonly effect: string;
}

export interface RenderedFile extends FileEntry {
  readonly content: string;
}

interface NodeFiles {
  readonly files: readonly RenderedFile[];
  /** Files whose content is in the stack's state or secrets. */
  readonly withheld: readonly FileEntry[];
}

export function filesOf(
  { file, node, units, note }: RenderOptions,
  features: Features = allFeatures,
): NodeFiles {
  const spec = parseStackFile(readTextFile(file), file, { note, standIn: standInForSecrets });
  const redacted = withoutSecrets(spec);
  const { files, withheld } = allFilesOf(features, redacted, findNode(redacted, node));

  const known = [...new Set(files.map(({ unit }) => unit))];
  const unknown = units?.find((unit) => !known.includes(unit));
  if (unknown !== undefined) {
    throw new Failure(`${node} has no Unit ${quote(unknown)}. Its Units are ${known.join(", ")}.`);
  }
  const isChosen = ({ unit }: { unit: string }): boolean =>
    units?.includes(unit) ?? unit !== "scripts";
  // Several Units read the same certificate.
  const byPath = new Map(withheld.filter(isChosen).map((each) => [each.path, each]));
  return { files: files.filter(isChosen), withheld: [...byPath.values()] };
}

function findNode({ nodes, lostNodes }: Spec, node: string): NodeSpec {
  const found = nodes.find(({ name }) => name === node);
  if (found) return found;
  const cause = lostNodes.some(({ name }) => name === node)
    ? `${node} is marked lost, so it gets no files.`
    : `The stack file has no node ${quote(node)}.`;
  const names = nodes.slice(0, 10).map(({ name }) => name);
  throw new Failure(`${cause} Name one of ${names.join(", ")}${nodes.length > 10 ? ", …" : "."}`);
}

function allFilesOf(features: Features, spec: Spec, node: NodeSpec): NodeFiles {
  const byUnit = (a: FileEntry, b: FileEntry): number => compareText(a.unit, b.unit);
  const scripts = [...installerFor(features, node).files, ...settingsOf(features, spec, node)];
  try {
    // The files are parsed from the text that the host unpacks, so they match what it writes.
    const texts = [
      { unit: "scripts", text: renderFileSet(scripts) },
      ...unitsOf(features, spec, node).map((each) => ({ unit: each.name, text: renderUnit(each) })),
    ];
    const files = texts.flatMap(({ unit, text }) =>
      parseFileSet(text).map((file) => ({ unit, ...file })),
    );
    const withheld = credentialFilesOf(features, spec, node)
      .map(({ unit, path, effect = "restart" }) => ({ unit, path, mode: "600", effect }))
      .sort((a, b) => compareText(a.path, b.path) || byUnit(a, b));
    return { files: files.sort(byUnit), withheld };
  } catch (error) {
    // A feature refuses a login without its password.
    throw RunError.isInstance(error) ? new Failure(error.message, { cause: error }) : error;
  }
}
