// Which names a cluster may take in a user's kubeconfig, and what goes under them.
import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { type Fields, type Kind, Kubeconfig, kinds } from "./document.ts";

export interface Source {
  /** The stack's kubeconfig. */
  readonly text: string;
  /** The cluster's unique ID. Unlike its address and its CA, it never changes. */
  readonly identity: string;
  /** Default: the name of an earlier merge, or else the stack's. */
  readonly name?: string | undefined;
  /** Switches to the context, which otherwise happens only if there is no current one. */
  readonly use?: boolean;
}

export interface Entry {
  readonly kind: Kind;
  readonly name: string;
  readonly fields: Fields;
}

/** kubectl refuses these beside the embedded certificates. A merge keeps all other fields. */
const conflicting = [
  "certificate-authority",
  "insecure-skip-tls-verify",
  "client-certificate",
  "client-key",
];

/** The cluster, the user and the context, under names that no unrelated entry has. */
export function chooseEntries(source: Source, files: readonly Kubeconfig[]): Entry[] {
  const { identity } = source;
  const marker = { name: "keelson.io/cluster", extension: { identity } };
  const output = new Kubeconfig("The stack's output", source.text);
  const [stackName = ""] = output.entries("cluster").keys();
  const isMarked = (fields: Fields): boolean =>
    extensionsOf(fields).some((each) => isDeepStrictEqual(each, marker));
  const existingOf = ({ kind, name }: Entry): Fields[] =>
    files.map((file) => file.entries(kind).get(name)).filter((fields) => fields !== undefined);
  // An entry without the marker is adopted only if the merge would change none of its fields.
  const isTaken = (entry: Entry): boolean =>
    existingOf(entry).some(
      (old) =>
        !isMarked(old) && !isDeepStrictEqual(old, { ...withoutConflicts(old), ...entry.fields }),
    );

  const earlier = files
    .flatMap((file) => [...file.entries("cluster")])
    .flatMap(([name, fields]) => (isMarked(fields) ? [name] : []));
  const defaults = [...earlier, stackName, `${stackName}-${identity.slice(0, 8)}`];
  const choices = (source.name === undefined ? defaults : [source.name]).map((name) =>
    entriesOf(output, stackName, name),
  );
  const free = choices.find((entries) => !entries.some(isTaken));
  if (!free) {
    const taken = choices.flat().filter(isTaken);
    const list = taken.map(({ kind, name }) => `the ${kind} ${name}`).join(", ");
    throw new Failure(
      `Your kubeconfig has entries that are not this cluster's: ${list}. Nothing was changed. Give --name another name.`,
    );
  }
  return free.map((entry) => {
    const [old = {}] = existingOf(entry);
    const extensions = isMarked(old) ? old.extensions : [...extensionsOf(old), marker];
    return { ...entry, fields: { ...withoutConflicts(old), ...entry.fields, extensions } };
  });
}

/** The output has one entry of each kind, named STACK or USER@STACK. */
function entriesOf(output: Kubeconfig, stackName: string, cluster: string): Entry[] {
  const user = output.currentContext.slice(0, -stackName.length) + cluster;
  return kinds.map((kind) => {
    const [fields = {}] = output.entries(kind).values();
    if (kind === "context") return { kind, name: user, fields: { ...fields, cluster, user } };
    return { kind, name: kind === "user" ? user : cluster, fields };
  });
}

const extensionsOf = ({ extensions }: Fields): Fields[] =>
  Array.isArray(extensions) ? extensions.filter(isMap) : [];

const withoutConflicts = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => !conflicting.includes(key)));
