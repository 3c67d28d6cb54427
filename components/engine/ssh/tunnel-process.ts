// Serves a run's tunnel. It is a process of its own, since Pulumi deletes objects after the program
// has ended. It reads its orders from standard input, because they hold the bastion's key.
import { connect } from "node:http2";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Destination } from "./dial.ts";
import { openTunnel } from "./tunnel.ts";

export interface TunnelOrders {
  readonly port: number;
  readonly destinations: readonly Destination[];
  /** The address of Pulumi's engine, whose end is the tunnel's. */
  readonly engine: string;
}

const { port, destinations, engine } = (await json(process.stdin)) as TunnelOrders;
const session = connect(`http://${engine}`);
for (const end of ["goaway", "error", "close"]) session.on(end, () => process.exit());

/** "open", or why not. */
const attempt = (): Promise<string> =>
  openTunnel(port, destinations).then(
    () => "open",
    (error: unknown) => (error as NodeJS.ErrnoException).code ?? "an error",
  );

let outcome = await attempt();
process.stdout.write(outcome);
// Whoever holds the port may end before this run does.
while (outcome !== "open") outcome = await sleep(200).then(attempt);
