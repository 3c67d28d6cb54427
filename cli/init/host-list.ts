import { stripVTControlCharacters } from "node:util";
import { limits, type Problem, SpecError } from "../../components/spec/index.ts";
import type { Note } from "../conventions.ts";
import { Failure, inputError } from "../failure.ts";
import { parseInventory } from "./inventory-file.ts";
import { entriesOfInventory } from "./inventory.ts";
import type { Entry, ListedHost } from "./listed-host.ts";
import { entriesOfList } from "./plain-list.ts";

/** `source` names the text in messages. */
export function entriesOf(written: string, source: string): Entry[] {
  const text = stripVTControlCharacters(written)
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/\r\n?|[\u0085\u2028]/g, "\n")
    .replace(/^[ \t]*```.*/gm, "");
  if (isSshConfig(text)) {
    const message =
      "is an SSH config, which has neither roles nor the addresses that nodes use among themselves. List each node on a line, as in: cp-1 ubuntu@192.0.2.11:22 control-plane";
    throw inputError(source, message);
  }
  if (/^\s*-\s+(address|name|role|ssh|ip):/m.test(text) && /^\s+(address|ip|roles?):/m.test(text)) {
    const message =
      "is YAML, but no Ansible inventory. List each node on a line, as in: cp-1 192.0.2.11 control-plane";
    throw inputError(source, message);
  }
  const inventory = parseInventory(text, source);
  return inventory ? entriesOfInventory(inventory) : entriesOfList(text, source);
}

const isSshConfig = (text: string): boolean =>
  /^[ \t]*(Host|Match)[ \t=]+\S/im.test(text) &&
  /^[ \t]*(HostName|User|Port|Identit\w+|Proxy(Jump|Command)|ForwardAgent|ServerAlive\w+|StrictHostKeyChecking)[ \t=]+\S/im.test(
    text,
  );

/** Throws every problem at once. */
export function readHostList(entries: readonly Entry[], note: Note): ListedHost[] {
  const problems: Problem[] = [];
  const hosts = new Map<string, ListedHost>();
  for (const { place, read } of entries) {
    const remark = (text: string): void => {
      note(`${place}: ${text}`);
    };
    try {
      for (const host of read(remark)) {
        const key = JSON.stringify({ ...host, place: "", comment: "" });
        if (host.role === "etcd") {
          remark("left out, since it only runs etcd, which Keelson runs on the control plane.");
        } else if (hosts.has(key)) remark("left out, since it repeats a host.");
        else hosts.set(key, host);
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push({ path: place, message: error.message });
    }
  }
  if (problems.length > 0) throw new SpecError(problems);
  if (hosts.size === 0) throw new Failure("The list has no hosts. Give at least one.");
  if (hosts.size > limits.nodes) {
    throw new Failure(`The list has ${hosts.size} hosts. Split it into stacks of 1,000 at most.`);
  }
  return [...hosts.values()];
}
