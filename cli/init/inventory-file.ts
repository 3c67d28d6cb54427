// The two forms of an Ansible inventory, INI and YAML, read into groups and variables.
import { parseDocument } from "yaml";
import { z } from "zod";
import { limits, quote } from "../../components/spec/index.ts";
import { inputError } from "../failure.ts";

export type Variables = Readonly<Record<string, unknown>>;

export interface Group {
  readonly hosts: Set<string>;
  readonly children: Set<string>;
  variables: Variables;
}

export interface Inventory {
  readonly groups: Map<string, Group>;
  readonly hosts: Map<string, { readonly place: string; readonly variables: Variables }>;
}

const section = /^\[([^\s:\]]+)(?::(\w+))?\]\s*(?:[#;].*)?$/;

/** Undefined if the text is no inventory. */
export function parseInventory(text: string, source: string): Inventory | undefined {
  if (/^[ \t]+"?(hosts|children)"?:\s*([#{].*)?$/m.test(text)) return parseYaml(text, source);
  const lines = text.split("\n").map((line) => line.trim());
  const isIni = lines.some(
    (line) => section.test(line) || /^[^#;][^#]*\s(ansible_\w+|ip|access_ip)=/.test(line),
  );
  return isIni ? parseIni(lines, source) : undefined;
}

function parseIni(lines: readonly string[], source: string): Inventory {
  const inventory: Inventory = { groups: new Map(), hosts: new Map() };
  const defined = new Set(["all", "ungrouped"]);
  const mentioned = new Map<string, string>();
  let [name, kind] = ["ungrouped", "hosts"];
  for (const [index, line] of lines.entries()) {
    const place = lines.length > 1 ? `${source}, line ${index + 1}` : source;
    if (/^([#;]|$)/.test(line)) continue;
    const heading = section.exec(line);
    if (heading) {
      [name, kind] = [heading[1] ?? "", heading[2] ?? "hosts"];
      if (!["hosts", "children", "vars"].includes(kind)) {
        throw inputError(place, `${quote(kind)} is no kind of section. Write :children or :vars.`);
      }
      if (kind !== "vars") defined.add(name);
      continue;
    }
    if (/^\[[^\]]*(\]\s*)?$/.test(line)) {
      throw inputError(place, "is not a group's heading. Write it as in [kube_node].");
    }
    const group = groupIn(inventory, name);
    const bare = line.replace(/("[^"]*"|'[^']*')|\s[#;].*/g, "$1");
    const [first = "", ...rest] = bare.match(/(?:"[^"]*"|'[^']*'|\{\{.*?\}\}|\S)+/g) ?? [];
    if (kind === "vars") group.variables = { ...group.variables, ...variablesIn([bare], place) };
    else if (kind === "hosts") addHosts(inventory, group, first, variablesIn(rest, place), place);
    else {
      group.children.add(first);
      mentioned.set(first, place);
    }
  }
  for (const [child, place] of mentioned) {
    // Kubespray's older samples name calico_rr without defining it.
    if (defined.has(child) || /^calico[-_]rr$/.test(child)) continue;
    throw inputError(place, `there is no group ${quote(child)}. Add it, or correct the name.`);
  }
  return inventory;
}

/** No message quotes a word here, since it may be a password. */
function variablesIn(words: readonly string[], place: string): Variables {
  const pairs = words.map((word): [string, string] => {
    const [, key, value = ""] = /^([\w.-]+)\s*=\s*(.*?)\s*$/.exec(word) ?? [];
    if (key !== undefined) return [key, value.replace(/^(["'])(.*)\1$/, "$2")];
    throw inputError(
      place,
      "has a word that is not KEY=VALUE. In an Ansible inventory, write a host as in node1 ansible_host=192.0.2.11.",
    );
  });
  return Object.fromEntries(pairs);
}

const yamlMap = z.record(z.string(), z.unknown()).nullish();
const yamlGroup = z
  .strictObject({
    hosts: z.record(z.string(), yamlMap).nullish(),
    children: yamlMap,
    vars: yamlMap,
  })
  .nullish();

function parseYaml(text: string, source: string): Inventory {
  const document = parseDocument(text, { schema: "failsafe", customTags: ["null"], merge: true });
  const [error] = document.errors;
  if (error) {
    const cause = error.message.split(/ at line |\n/)[0] ?? "";
    const place = `${source}, line ${error.linePos?.[0].line ?? 1}`;
    throw inputError(place, `is not valid YAML (${cause}). Correct the inventory there.`);
  }
  const inventory: Inventory = { groups: new Map(), hosts: new Map() };
  const addGroup = (name: string, written: unknown): void => {
    const { data, error } = yamlGroup.safeParse(written);
    if (error) {
      throw inputError(
        `${source}, ${[name, ...(error.issues[0]?.path ?? [])].join(".")}`,
        'is not as in an Ansible inventory. A group has only hosts, children and vars, each a map: write "node1:", not "- node1".',
      );
    }
    const group = groupIn(inventory, name);
    group.variables = { ...group.variables, ...data?.vars };
    for (const [pattern, variables] of Object.entries(data?.hosts ?? {})) {
      addHosts(inventory, group, pattern, variables ?? {}, `${source}, host ${pattern}`);
    }
    for (const [child, value] of Object.entries(data?.children ?? {})) {
      group.children.add(child);
      addGroup(child, value);
    }
  };
  try {
    for (const [name, value] of Object.entries(document.toJS() as object)) addGroup(name, value);
  } catch (error) {
    if (!(error instanceof ReferenceError || error instanceof RangeError)) throw error;
    throw inputError(source, "has a YAML alias that cannot be resolved. Write its value out.");
  }
  return inventory;
}

function groupIn({ groups }: Inventory, name: string): Group {
  const group = groups.get(name) ?? { hosts: new Set(), children: new Set(), variables: {} };
  groups.set(name, group);
  return group;
}

function addHosts(
  { hosts }: Inventory,
  group: Group,
  pattern: string,
  variables: Variables,
  place: string,
): void {
  const [, names = pattern, port] = /^((?:[^:[]|\[[^\]]*\])+):(\d+)$/.exec(pattern) ?? [];
  for (const name of expand(names, place)) {
    const known = hosts.get(name);
    group.hosts.add(name);
    hosts.set(name, {
      place: known?.place ?? place,
      variables: { ...known?.variables, ...(port && { ansible_port: port }), ...variables },
    });
  }
}

/** Ansible's ranges include their end: node[01:03], node-[a:c], node[1:9:2]. */
function expand(pattern: string, place: string): string[] {
  const match = /\[(?:(\d*):(\d+)|([a-z]):([a-z]))(?::([1-9]\d*))?\]/i.exec(pattern);
  if (!match) return [pattern];
  const [range, from = "", to, firstLetter = "", lastLetter = "", step = "1"] = match;
  const [first, last] =
    to === undefined
      ? [firstLetter.charCodeAt(0), lastLetter.charCodeAt(0)]
      : [Number(from), Number(to)];
  const length = Math.floor((last - first) / Number(step)) + 1;
  const tails = expand(pattern.slice(match.index + range.length), place);
  if (length < 1 || length * tails.length > limits.nodes) {
    throw inputError(place, `${quote(range)} must count upwards, to 1,000 hosts at most.`);
  }
  return Array.from({ length }, (_, index) => first + index * Number(step))
    .map((at) => (to ? String(at).padStart(from.length, "0") : String.fromCharCode(at)))
    .flatMap((item) => tails.map((tail) => pattern.slice(0, match.index) + item + tail));
}
