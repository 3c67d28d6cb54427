// A restored copy has the original cluster's CA, so its run could mistake the original's API for its own.
import { once } from "node:events";
import { connect } from "node:tls";
import { type Destination, dial } from "../../engine/ssh/dial.ts";
import { needsTunnel, tunnelHost } from "../../engine/ssh/tunnel.ts";
import { controlPlaneNodes, type Problem, type Spec } from "../../spec/index.ts";

const timeout = 3000;

/** For a stack whose hosts are all blank, so that no API server of its own can answer. */
export async function addressesInUse(spec: Spec): Promise<Problem[]> {
  const { endpoint, tunnelPort } = spec.api;
  const isTunnelled = needsTunnel(spec);
  const bastion = isTunnelled ? controlPlaneNodes(spec)[0]?.ssh.bastion : undefined;
  if (endpoint && (await servesTls({ ...endpoint, bastion }))) {
    const message = `another cluster answers at ${endpoint.host}, and this stack's nodes and objects would go there. Give this stack another endpoint, or take that cluster out of the balancer.`;
    return [{ path: "api.endpoint", message }];
  }
  if (isTunnelled && tunnelPort && (await servesTls({ host: tunnelHost, port: tunnelPort }))) {
    const message = `port ${tunnelPort} on this machine leads to another cluster, and this stack's objects would go there. Give this stack another port.`;
    return [{ path: "api.tunnelPort", message }];
  }
  return [];
}

/** A balancer with no backend accepts a connection too, but completes no handshake. */
async function servesTls(destination: Destination): Promise<boolean> {
  const socket = await dial(destination, timeout);
  if ("kind" in socket) return false;
  // Nothing is sent, so it does not matter who answers.
  const session = connect({ socket, rejectUnauthorized: false });
  const deadline = setTimeout(() => session.destroy(new Error("No handshake.")), timeout);
  const answers = await once(session, "secureConnect").then(
    () => true,
    () => false,
  );
  clearTimeout(deadline);
  session.destroy();
  return answers;
}
