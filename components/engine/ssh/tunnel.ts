// A port on this machine that leads to the API through the bastion.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { controlPlaneNodes, ports, type Spec } from "../../spec/index.ts";
import { type Destination, dial } from "./dial.ts";

export const tunnelHost = "127.0.0.1";
const dialTimeout = 3000;

/** Whether this machine reaches no control-plane node but through a bastion. */
export function needsTunnel(spec: Spec): boolean {
  return controlPlaneNodes(spec).every(({ ssh }) => ssh.bastion !== undefined);
}

/** The same in every run, since kubeconfigs name it. It lies below the kernels' ephemeral ports. */
export function tunnelPort(spec: Spec, identity: string): number {
  const hash = createHash("sha256").update(identity).digest().readUInt32BE();
  return spec.api.tunnelPort ?? 20_000 + (hash % 10_000);
}

/** Every way to an API server, as the bastions see them. */
export function apiDestinations(spec: Spec): Destination[] {
  const nodes = controlPlaneNodes(spec);
  const servers = nodes.flatMap(({ address, ssh: { host, bastion } }) =>
    [...new Set([address, host])].map((host) => ({ host, port: ports.api, bastion })),
  );
  const { endpoint } = spec.api;
  return endpoint ? [...servers, { ...endpoint, bastion: nodes[0]?.ssh.bastion }] : servers;
}

/** Fails with `EADDRINUSE` if the port is taken. */
export async function openTunnel(
  port: number,
  destinations: readonly Destination[],
  report: (detail: string) => void = () => undefined,
): Promise<Server> {
  let preferred = destinations;
  const forward = async (client: Socket): Promise<void> => {
    for (const destination of preferred) {
      const server = await dial(destination, dialTimeout);
      if ("kind" in server) {
        report(`${server.failedAtBastion ? "The bastion" : destination.host}: ${server.detail}`);
        continue;
      }
      preferred = [destination, ...preferred.filter((other) => other !== destination)];
      server.on("error", () => client.destroy()).on("close", () => client.end());
      client.on("close", () => server.destroy());
      if (client.destroyed) server.destroy();
      else client.pipe(server).pipe(client);
      return;
    }
    client.destroy();
  };
  const tunnel = createServer({ noDelay: true }, (client) => {
    // A reset is followed by "close".
    void forward(client.on("error", () => undefined));
  });
  await once(tunnel.listen(port, tunnelHost), "listening");
  return tunnel;
}
