import { isMap, type Path } from "../json.ts";
import { formatPath, oneOf, type Problem, problemAt } from "../problems.ts";
import { nearest } from "../schema/issues.ts";
import { minorOf, minorsBetween } from "../versions.ts";
import { type Field, type Fields, writeAs } from "./field-types.ts";

/** The program that will read the file. */
export interface Program {
  readonly name: string;
  readonly version: string;
  /** The key of the stack file that sets the version. */
  readonly versionKey: string;
  /** Whether it is later than Keelson's table, and so may have more fields. */
  readonly isUnknown?: boolean;
}

/** These programs skip an unknown field with only a line in their log. */
export function* checkFields(
  field: Field,
  value: unknown,
  path: Path,
  program: Program,
): Generator<Problem> {
  // In a map, null removes the key, or is refused by the schema.
  if (value === null && typeof path.at(-1) !== "number") {
    const remedy = remedyForRemoval(field);
    if (remedy) yield problemAt(path, `would remove a setting that Keelson needs. ${remedy}`);
    return;
  }
  const fault = faultOf(field, value, program);
  if (fault) {
    yield problemAt(path, fault);
  } else if (field.items && Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      yield* checkFields(field.items, item, [...path, index], program);
    }
  } else if ((field.fields ?? field.values) && isMap(value)) {
    const { fields = {}, values } = field;
    for (const [key, item] of Object.entries(value)) {
      const inner = Object.hasOwn(fields, key) ? fields[key] : values;
      if (inner) yield* checkFields(inner, item, [...path, key], program);
      else if (!program.isUnknown) yield problemAt([...path, key], explain(key, fields, program));
    }
  }
}

function faultOf(field: Field, value: unknown, program: Program): string | undefined {
  const { name, version, versionKey } = program;
  if (field.since && minorsBetween(field.since, version) < 0) {
    return `was added in ${name} ${field.since}, and ${versionKey} is ${version}. Remove it until that is upgraded.`;
  }
  if (field.items && !Array.isArray(value)) return writeAs(value, "a list, as in [a, b]");
  if ((field.fields ?? field.values) && !isMap(value)) {
    return writeAs(value, "a map, as in { key: value }");
  }
  return field.fault?.(value, version);
}

function remedyForRemoval({ ifRemoved, fields = {} }: Field): string | undefined {
  return ifRemoved ?? Object.values(fields).map(remedyForRemoval).find(Boolean);
}

/** Where a key of this name lies further down, since a lost level is as common as a lost letter. */
function placesOf(key: string, fields: Fields): string[][] {
  return Object.entries(fields).flatMap(([name, inner]) =>
    name === key ? [[name]] : placesOf(key, inner.fields ?? {}).map((rest) => [name, ...rest]),
  );
}

const longestChoice = 12;

function explain(key: string, fields: Fields, { name, version }: Program): string {
  const known = Object.keys(fields);
  const places = placesOf(key, fields).map(formatPath);
  const guess = places.length > 0 ? oneOf(places) : nearest(key, known);
  const others = known.length > longestChoice ? "" : `, or use ${oneOf(known)}`;
  const fix = guess ? `Did you mean ${guess}?` : `Remove it${others}.`;
  return `is unknown to ${name} ${minorOf(version)}. ${fix}`;
}
