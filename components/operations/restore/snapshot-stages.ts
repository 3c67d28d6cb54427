// How the stack file's stages of rotation fit those that a snapshot carries.
import { positionIn, positionOf, stepIn, written } from "../../cluster/rotation-stages.ts";
import {
  generationsOf,
  type Problem,
  problemAt,
  type RotatingKey,
  rotatingKeys,
  type RotationStep,
  type Spec,
} from "../../spec/index.ts";

/** How a new stack's stages fit those of its snapshot, which are `sealed`. */
export function compareRotation(
  { rotation }: Spec,
  sealed: string,
): { problems: Problem[]; warnings: Problem[] } {
  const at = (key: RotatingKey, advice: string): Problem =>
    problemAt(["rotation", key], `the snapshot is at ${written(stepIn(sealed, key))}, ${advice}`);
  const signers = (["ca", "etcdCa", "frontProxyCa", "serviceAccountKey"] as const).filter(
    (key) => generationsOf(rotation[key]).active > stepIn(sealed, key).generation,
  );
  return {
    problems: rotatingKeys
      .filter((key) => positionOf(rotation[key]) < positionIn(sealed, key))
      .map((key) => at(key, "and the stack file is behind it. Set it to that.")),
    warnings: signers.map((key) =>
      at(key, "so the key that signed since is made anew, and all that it signed stops working."),
    ),
  };
}

/** A key cannot return from retirement, so a snapshot that is past it proves the state out of date. */
export function checkSnapshotRotation({ rotation }: Spec, sealed: string): Problem[] {
  const oldest = (step: RotationStep): number => Math.min(...generationsOf(step).trusted);
  return rotatingKeys
    .filter((key) => oldest(rotation[key]) < oldest(stepIn(sealed, key)))
    .map((key) =>
      problemAt(
        ["rotation", key],
        `the snapshot is at ${written(stepIn(sealed, key))}, so this stack's state is older, and would trust a retired key again. Restore it into a new stack (docs/restore.md).`,
      ),
    );
}
