// Retries and waits, for an API server that has just restarted.
import { setTimeout as sleep } from "node:timers/promises";
import { poll, type Send } from "../../cluster/api-request.ts";
import { type ApiObject, isTerminating } from "../../workload/api-object.ts";
import { ApiError, Client, NoAnswer, Rejection } from "./client.ts";

interface RetryPolicy {
  readonly attempts?: number;
  /** In milliseconds. Each further attempt waits this much longer. */
  readonly delay?: number;
  /** The statuses below 500 that are retried. */
  readonly statuses?: readonly number[];
}

/** About two minutes, since a restore restarts the pods that webhooks need. */
export const afterRestore: RetryPolicy = { attempts: 22 };

/** Each attempt gets a new client, since the API may serve more kinds by then. */
export async function retrying<Result>(
  send: Send,
  action: (client: Client) => Promise<Result>,
  { attempts = 5, delay = 500, statuses = [404, 409, 429] }: RetryPolicy = {},
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action(new Client(send));
    } catch (error) {
      const status = error instanceof Rejection ? error.status : 0;
      const isTransient = error instanceof NoAnswer || statuses.includes(status) || status >= 500;
      if (!isTransient || attempt === attempts) throw error;
      await sleep(delay * attempt);
    }
  }
}

export function untilGone(object: ApiObject, client: Client): Promise<void> {
  return until(120, "its deletion has not ended. Look at its finalizers", async () => {
    const live = await client.get(object);
    return live === undefined || !isTerminating(live);
  });
}

export async function until(
  seconds: number,
  fault: string,
  isDone: () => Promise<boolean>,
): Promise<void> {
  const ignoreNoAnswer = (error: unknown): boolean => {
    if (error instanceof NoAnswer) return false;
    throw error;
  };
  if (await poll(seconds, () => isDone().catch(ignoreNoAnswer))) return;
  throw new ApiError(`after ${seconds} seconds, ${fault}`);
}
