import type { Check } from "../../draft.ts";
import type { Problem } from "../../problems.ts";
import { checksOfFlags, type FlagSection } from "./section.ts";

export const etcdFlagChecks: Check[] = checksOfFlags("etcd", [timing, sizes, choices]);

function* timing(flags: FlagSection): Generator<Problem> {
  const heartbeat = flags.number("heartbeat-interval", 100);
  const election = flags.number("election-timeout", 1000);
  if (!(heartbeat < 1 || election < 5 * heartbeat || election > 50_000)) return;
  yield flags.problem(
    flags.has("election-timeout") ? "election-timeout" : "heartbeat-interval",
    `leaves heartbeat-interval at ${heartbeat} ms and election-timeout at ${election} ms. Make the timeout at least five heartbeats, and at most 50000.`,
  );
}

/** With sizes that are too small a member starts, and then refuses the API server's writes. */
function* sizes(flags: FlagSection): Generator<Problem> {
  const quota = flags.number("quota-backend-bytes");
  if (quota > 0 && quota < 2 ** 24) {
    yield flags.problem(
      "quota-backend-bytes",
      `is ${quota} bytes, which a cluster fills at once. Use etcd.quota, which takes a size such as 4Gi.`,
    );
  }
  if (flags.number("max-request-bytes") < 2 ** 16) {
    yield flags.problem(
      "max-request-bytes",
      "is too few bytes for ordinary objects. Use at least 65536; the default is 1572864.",
    );
  }
}

function* choices(flags: FlagSection): Generator<Problem> {
  const versions = ["", "TLS1.2", "TLS1.3"];
  yield* flags.limitTo({
    "auto-compaction-mode": ["periodic", "revision"],
    "tls-min-version": versions,
    "tls-max-version": versions,
  });
  if (flags.text("tls-min-version") === "TLS1.3" && flags.has("cipher-suites")) {
    yield flags.problem("cipher-suites", "cannot stand beside tls-min-version TLS1.3. Remove it.");
  }
  if (flags.switch("enable-log-rotation") && !flags.has("log-outputs")) {
    yield flags.problem("enable-log-rotation", "needs a file to rotate. Name one in log-outputs.");
  }
}
