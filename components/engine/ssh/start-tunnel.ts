import { spawn } from "node:child_process";
import { once } from "node:events";
import { extname, join } from "node:path";
import { engineAddress } from "../pulumi/internals.ts";
import { bastionKeyOf } from "./bastion-pins.ts";
import type { Destination } from "./dial.ts";
import type { TunnelOrders } from "./tunnel-process.ts";

// The package holds it as JavaScript.
const program = join(import.meta.dirname, `tunnel-process${extname(import.meta.filename)}`);

/** Starts a tunnel that lasts as long as this run. Returns "open", or why it is not. */
export async function startTunnel(
  port: number,
  destinations: readonly Destination[],
): Promise<string> {
  const engine = engineAddress();
  // Under Pulumi's mocks, no provider needs it.
  if (engine === undefined) return "open";

  // Detached, so that it outlasts the Ctrl-C after which Pulumi finishes its steps.
  const child = spawn(process.execPath, [program], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const orders: TunnelOrders = { port, destinations: destinations.map(withBastionKey), engine };
  child.stdin.end(JSON.stringify(orders));
  const outcome = await Promise.race([
    once(child.stdout, "data").then(String),
    once(child, "close").then(() => "its process ended"),
  ]);
  child.stdout.destroy();
  child.unref();
  return outcome;
}

/** The other process cannot read the state. */
function withBastionKey({ bastion, ...destination }: Destination): Destination {
  return { ...destination, bastion: bastion && { ...bastion, hostKey: bastionKeyOf(bastion) } };
}
