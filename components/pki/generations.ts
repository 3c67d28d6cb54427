import { generationsOf, type RotationStep } from "../spec/index.ts";

/** The generations of a key that exist at one stage of its rotation. */
export interface Generations<Key> {
  /** The one that signs or encrypts. */
  readonly active: Key;
  /** By generation, the active one first. */
  readonly trusted: ReadonlyMap<number, Key>;
}

export function declareGenerations<Key>(
  step: RotationStep,
  declare: (generation: number) => Key,
): Generations<Key> {
  const { active: first, trusted } = generationsOf(step);
  const active = declare(first);
  const entries = trusted.map((each) => [each, each === first ? active : declare(each)] as const);
  return { active, trusted: new Map(entries) };
}
