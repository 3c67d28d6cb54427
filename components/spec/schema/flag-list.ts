import { isMap, type Path } from "../json.ts";
import { flagName, takesSeveral } from "./flag-kinds.ts";

type Report = (path: Path, message: string) => void;

const forms = 'Write it as "--name=value" or as { name: NAME, value: VALUE }.';
const word = /^(-{0,2}[a-z\d][\w.-]*)(?:(?:=|\s+(?![=\s]))(.*))?$/is;

/** Turns a list of flags into the map that means the same. Anything else stays as it is. */
export function flagsAsMap(written: unknown, report: Report = () => undefined): unknown {
  const items = typeof written === "string" && written !== "" ? [written] : written;
  if (!Array.isArray(items)) return written;
  const groups = Map.groupBy(entriesOf(items, report), ([name]) => flagName(name));
  const entries = [...groups].map(([name, group]) => {
    const values = group.map(([, value]) => value);
    if (takesSeveral(name)) return [name, values.flat()];
    if (new Set(values.map(String)).size > 1) {
      report(
        [name],
        "is given several times with different values, of which only the last would count. Keep one of them.",
      );
    }
    return [name, values[0]];
  });
  return Object.fromEntries(entries);
}

function* entriesOf(items: readonly unknown[], report: Report): Generator<[string, unknown]> {
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (isMap(item)) {
      const { name, value, ...others } = item;
      if (typeof name !== "string" || Object.keys(others).length > 0) {
        report([index], `is a map, but not one of name and value. ${forms}`);
      } else if (value === undefined || value === null) {
        report([flagName(name)], 'has no value. Add one, such as value: "true".');
      } else yield [name, value];
      continue;
    }
    const [, name, value] = (typeof item === "string" ? word.exec(item.trim()) : null) ?? [];
    if (name === undefined) {
      report([index], `is not a flag. ${forms}`);
    } else if (value === undefined) {
      yield [name, isValueOf(name, items[index + 1]) ? items[++index] : true];
    } else if (/(^|\s)--[a-z]/.test(value)) {
      report([flagName(name)], "is followed by another flag. Give each its own item in the list.");
    } else if (/^(["']).*\1$/s.test(value)) {
      report([flagName(name)], "has a value in quotes, which no shell removes here. Remove them.");
    } else yield [name, value];
  }
}

/** As in ["--v", "2"]. In ["--profiling", "v=2"] the second item is a flag without dashes. */
function isValueOf(name: string, next: unknown): boolean {
  if (!name.startsWith("-")) return false;
  if (typeof next !== "string") return typeof next === "number" || typeof next === "boolean";
  if (/^(--|-[a-z](=|\s|$))/i.test(next)) return false;
  return takesSeveral(flagName(name)) || !/^[\w.-]+=/.test(next);
}
