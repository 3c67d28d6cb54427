export const rotatingKeys = [
  "ca",
  "etcdCa",
  "frontProxyCa",
  "serviceAccountKey",
  "encryptionKey",
] as const;

export const rotationStages = ["trust", "switch", "retire"] as const;

export type RotatingKey = (typeof rotatingKeys)[number];

export interface RotationStep {
  readonly generation: number;
  readonly stage: (typeof rotationStages)[number];
}

/** The generation that signs or encrypts at a step, and all that are accepted, that one first. */
export function generationsOf({ generation, stage }: RotationStep): {
  active: number;
  trusted: number[];
} {
  const previous = generation - 1;
  switch (stage) {
    case "trust":
      return { active: previous, trusted: [previous, generation] };
    case "switch":
      return { active: generation, trusted: [generation, previous] };
    case "retire":
      return { active: generation, trusted: [generation] };
  }
}
