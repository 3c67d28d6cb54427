import { expect, test } from "vitest";
import { generationsOf, rotatingKeys } from "../../../components/spec/index.ts";
import { problemsWith, specWith } from "./stacks.ts";

test.each([
  ["trust", { active: 2, trusted: [2, 3] }],
  ["switch", { active: 3, trusted: [3, 2] }],
  ["retire", { active: 3, trusted: [3] }],
] as const)("generation 3 at %s means %j", (stage, generations) => {
  expect(generationsOf({ generation: 3, stage })).toEqual(generations);
});

test.each(rotatingKeys)("%s rotates by itself, from generation 2", (key) => {
  const unrotated = specWith({}).rotation;
  const at = (generation: unknown, stage: string) => ({
    rotation: { [key]: { generation, stage } },
  });
  expect(specWith(at("2", "trust")).rotation).toEqual({
    ...unrotated,
    [key]: { generation: 2, stage: "trust" },
  });
  expect(specWith(at(1, "retire")).rotation).toEqual(unrotated);
  for (const stage of ["trust", "switch"]) {
    expect(problemsWith(at(1, stage))).toEqual([
      `rotation.${key}: generation 1 is the key that the cluster began with, so it has no stage ${stage}. Start a rotation with { generation: 2, stage: trust }.`,
    ]);
  }
});

test.each([
  [{ generation: 2 }, "stage: is missing. Use trust, switch or retire."],
  [{ generation: 2, stage: "" }, "stage: is missing. Use trust, switch or retire."],
  [{ stage: "trust" }, "generation: is missing. Add it, as a number."],
  [{ generation: 1, stage: "done" }, 'stage: "done" is not allowed. Use trust, switch or retire.'],
  [
    { generation: 0, stage: "retire" },
    "generation: 0 is not allowed. Use a whole number from 1 to 100.",
  ],
  [
    { generation: 101, stage: "trust" },
    "generation: 101 is not allowed. Use a whole number from 1 to 100.",
  ],
])("%j is refused", (ca, problem) => {
  expect(problemsWith({ rotation: { ca } })).toEqual([`rotation.ca.${problem}`]);
});
