// The bound on the SSH connections that the program and the CLI open themselves.
import pLimit, { type LimitFunction } from "p-limit";
import type { Bastion } from "../../spec/index.ts";
import type { ConnectionFailure } from "./login.ts";

const inAll = pLimit(64);
// These are channels of one login, so MaxStartups does not count them, but they share its bandwidth.
const throughOneBastion = 32;

interface Lane {
  readonly limit: LimitFunction;
  lastOutage?: ConnectionFailure;
}

const lanes = new Map<string, Lane>();

/** Calls `visit` once there is room for its connection. It must not wait for another visit. */
export function withSlot<Result extends object>(
  bastion: Bastion | undefined,
  visit: () => Promise<Result | ConnectionFailure>,
): Promise<Result | ConnectionFailure> {
  if (!bastion) return inAll(visit);
  const lane = laneOf(bastion);
  const earlierOutage = lane.lastOutage;
  // The bastion's slot comes first, so that its queue keeps no other host waiting.
  return lane.limit(async () => {
    // Else each batch in the queue would wait out a silent bastion anew.
    if (lane.lastOutage && lane.lastOutage !== earlierOutage) return lane.lastOutage;
    const result = await inAll(visit);
    if ("kind" in result && result.kind === "unreachable" && result.failedAtBastion) {
      lane.lastOutage = result;
    }
    return result;
  });
}

function laneOf({ host, port }: Bastion): Lane {
  const key = `${host}:${port}`;
  const lane = lanes.get(key) ?? { limit: pLimit(throughOneBastion) };
  lanes.set(key, lane);
  return lane;
}
