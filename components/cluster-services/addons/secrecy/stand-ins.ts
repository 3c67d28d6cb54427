// Renders a chart with stand-ins for its secret values. What comes out the same holds no secret.
import { isDeepStrictEqual } from "node:util";
import { combineOverrides, isMap, type JsonObject, mapValues } from "../../../spec/index.ts";
import type { Hook } from "../hooks/hook.ts";

export type Render = (values: JsonObject) => Promise<Hook[]>;

/** The two share no character and no length, so hardly any template function maps both to one result. */
const standIns = [
  { text: "aqzwsxedcrfvtgby", number: 4321, flag: true },
  { text: "MJ7KU4LP9HN2", number: 56789, flag: false },
];

function replaced(value: unknown, by: (typeof standIns)[number], keepsLength: boolean): unknown {
  const again = (item: unknown): unknown => replaced(item, by, keepsLength);
  if (Array.isArray(value)) return value.map(again);
  if (isMap(value)) return mapValues(value, again);
  if (typeof value === "number") return by.number;
  if (typeof value === "boolean") return by.flag;
  if (typeof value !== "string" || value === "") return value;
  return keepsLength ? "".padEnd(value.length, by.text) : by.text;
}

/** The objects of each rendering. There is no rendering if the chart takes no stand-ins. */
export async function renderWithStandIns(
  values: JsonObject,
  secrets: JsonObject,
  render: Render,
): Promise<Hook[][]> {
  // A key's length is given away only to a chart that insists on it.
  for (const keepsLength of [false, true]) {
    const all = standIns.map((by) =>
      combineOverrides(values, replaced(secrets, by, keepsLength) as JsonObject),
    );
    const distinct = isDeepStrictEqual(all[0], all[1]) ? all.slice(1) : all;
    const renderings = await Promise.all(distinct.map(render)).catch(() => undefined);
    if (renderings) return renderings;
  }
  return [];
}
