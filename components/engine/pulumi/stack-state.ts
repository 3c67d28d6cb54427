// Reads the stack's own state through the engine, with whatever backend and secrets provider it has.
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { currentRun, readStoredOutputs, type StoredOutputs } from "./internals.ts";

export interface StoredResource {
  readonly urn: string;
  readonly outputs?: unknown;
}

/** One for each run, since the engine decrypts the whole state for every answer. */
const answers = new WeakMap<object, Promise<StoredOutputs>>();

/** The state as this run first read it. The engine crashes on this if the stack has no state yet. */
export async function readStackState(
  isWanted: (urn: string) => boolean,
): Promise<StoredResource[]> {
  const run = currentRun();
  const answer = answers.get(run) ?? readWithRetries();
  answers.set(run, answer);
  return [...(await answer)]
    .filter(([urn]) => isWanted(urn))
    .map(([urn, decode]) => ({ urn, outputs: decode() }));
}

/** A backend in a folder fails to load the state while the engine writes it, as it does at each step. */
async function readWithRetries(attemptsLeft = 40): Promise<StoredOutputs> {
  const stack = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  try {
    return await readStoredOutputs(stack);
  } catch (error) {
    if (attemptsLeft === 1 || !String(error).includes("failed to load checkpoint")) throw error;
    await sleep(250);
    return readWithRetries(attemptsLeft - 1);
  }
}
