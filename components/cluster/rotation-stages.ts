// The stages of rotations, as hosts, snapshots and the state store them.
import {
  type RotatingKey,
  rotatingKeys,
  rotationStages as stages,
  type RotationStep,
  type Spec,
} from "../spec/index.ts";

const unrotated: RotationStep = { generation: 1, stage: "retire" };

/** All stages of all generations, counted in a row. */
export const positionOf = ({ generation, stage }: RotationStep): number =>
  generation * stages.length + stages.indexOf(stage);

export const stepAt = (position: number): RotationStep => ({
  generation: Math.floor(position / stages.length),
  stage: stages[position % stages.length] ?? "retire",
});

export const written = ({ generation, stage }: RotationStep): string =>
  `{ generation: ${generation}, stage: ${stage} }`;

/** As hosts and the state store it: "ca:2:trust,etcdCa:2:trust". Empty until a key is rotated. */
export function rotationText({ rotation }: Spec): string {
  return rotatingKeys
    .filter((key) => rotation[key].generation > 1)
    .map((key) => `${key}:${rotation[key].generation}:${rotation[key].stage}`)
    .join(",");
}

/** A key's step in a text of `rotationText`. */
export function stepIn(text: string, key: RotatingKey): RotationStep {
  const entry = text.split(",").find((each) => each.startsWith(`${key}:`));
  const [, generation, name] = entry?.split(":") ?? [];
  const stage = stages.find((each) => each === name);
  return stage ? { generation: Number(generation), stage } : unrotated;
}

export const positionIn = (text: string, key: RotatingKey): number => positionOf(stepIn(text, key));
