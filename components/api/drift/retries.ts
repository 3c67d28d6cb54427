// Retries and waits, for an API that has only just come back.
import { setTimeout as sleep } from "node:timers/promises";
import type { ApiObject } from "./applied.ts";
import { ApiError, type Client, NoAnswer, Rejection } from "./client.ts";
import { isTerminating } from "./survey.ts";

/** About two minutes, since a restore restarts the pods that webhooks need. */
export const attemptsAfterRestore = 22;

export async function retrying<Result>(
  action: () => Promise<Result>,
  attempts = 5,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      const status = error instanceof Rejection ? error.status : 0;
      const mayPass =
        error instanceof NoAnswer || [404, 409, 429].includes(status) || status >= 500;
      if (!mayPass || attempt === attempts) throw error;
      await sleep(500 * attempt);
    }
  }
}

export function untilGone(object: ApiObject, client: Client): Promise<void> {
  return until(120, "its deletion has not ended. Look at its finalizers", async () => {
    const now = await client.get(object);
    return now === undefined || !isTerminating(now);
  });
}

export async function until(
  seconds: number,
  fault: string,
  holds: () => Promise<boolean>,
): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  const unlessAway = (error: unknown): boolean => {
    if (error instanceof NoAnswer) return false;
    throw error;
  };
  while (!(await holds().catch(unlessAway))) {
    if (Date.now() > deadline) throw new ApiError(`after ${seconds} seconds, ${fault}`);
    await sleep(500);
  }
}
