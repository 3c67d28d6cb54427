import { asMap, type Draft, validFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { rotatingKeys } from "../rotation.ts";
import { stepFields } from "../schema/rotation.ts";

export function* checkRotation({ written }: Draft): Generator<Problem> {
  for (const key of rotatingKeys) {
    const { generation, stage = "retire" } = validFields(stepFields, asMap(written.rotation)[key]);
    if (generation !== 1 || stage === "retire") continue;
    yield problemAt(
      ["rotation", key],
      `generation 1 is the key that the cluster began with, so it has no stage ${stage}. Start a rotation with { generation: 2, stage: trust }.`,
    );
  }
}
