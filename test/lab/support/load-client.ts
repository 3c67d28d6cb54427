// Runs on a host's network. Usage: load-client.ts KUBECONFIG [--service URL] [--server URL]
// Writes, reads and watches through the host's API balancer, and calls the Service. Prints "warm"
// once each of those has worked, counts from then until standard input ends, and prints a report.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { parse } from "yaml";
import { Api } from "./load-api.ts";
import { Ledger } from "./load-ledger.ts";
import { Tally } from "./load-tally.ts";
import { Transport } from "./load-transport.ts";
import { Watch } from "./load-watch.ts";

const warmUpSeconds = 60;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    server: { type: "string", default: "https://127.0.0.1:6444" },
    service: { type: "string" },
  },
});
const { clusters, users } = parse(readFileSync(positionals[0], "utf8"));
const decode = (text) => Buffer.from(text, "base64");
const tls = {
  ca: decode(clusters[0].cluster["certificate-authority-data"]),
  cert: decode(users[0].user["client-certificate-data"]),
  key: decode(users[0].user["client-key-data"]),
};

const tally = new Tally();
const api = new Api(new Transport(options.server, tls), tally, `load-${randomUUID().slice(0, 8)}`);
const ledger = new Ledger(api);
const watch = new Watch(api, tally);
let isRunning = true;
const inputEnded = once(process.stdin.resume(), "end").then(() => (isRunning = false));

/** Makes up for short delays. A starved client skips turns instead, which shows in its totals. */
async function every(ms, action) {
  for (let due = performance.now(); isRunning; due = Math.max(due + ms, performance.now() - 1000)) {
    action();
    await sleep(Math.max(0, due + ms - performance.now()));
  }
}

async function callService() {
  const request = get(options.service, { agent: false, signal: AbortSignal.timeout(5000) });
  // An error after the headers reaches the response too.
  request.on("error", () => undefined);
  const [response] = await once(request, "response");
  await finished(response.resume());
  if (response.statusCode !== 200) throw new Error(`The Service answered ${response.statusCode}.`);
}

async function warmUp() {
  const kinds = ["write", "read", "watch", ...(options.service ? ["service"] : [])];
  const cold = () => kinds.filter((kind) => !tally.working.has(kind));
  while (cold().length > 0 && isRunning && performance.now() < warmUpSeconds * 1000)
    await sleep(20);
  if (cold().length === 0) return;
  console.error(`No ${cold().join(", ")} has succeeded.`, tally.lastErrors);
  process.exit(1);
}

const orFail = (kind, promise) => promise.catch((error) => tally.fail(kind, error));

let turn = 0;
watch.run();
every(50, () => {
  if (turn++ % 2 === 0) tally.launch("write", () => ledger.write());
  else if (ledger.acknowledged.length > 0) tally.launch("read", () => ledger.read());
});
if (options.service) every(100, () => tally.launch("service", callService));

await warmUp();
tally.start();
console.log("warm");
await inputEnded;
await tally.stop();

const { report } = tally;
report.missedEvents = await watch.countMissed(ledger.acknowledged);
report.lostWrites = (await orFail("list", ledger.countLost())) ?? null;
await orFail("delete", api.deleteAll());
process.stdout.write(`${JSON.stringify(report)}\n`, () => process.exit());
