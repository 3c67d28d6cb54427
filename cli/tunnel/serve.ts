import { apiUrl } from "../../components/cluster/api-url.ts";
import { pinBastions } from "../../components/engine/ssh/bastion-pins.ts";
import { dial } from "../../components/engine/ssh/dial.ts";
import { explainFailure } from "../../components/engine/ssh/ssh.ts";
import {
  apiDestinations,
  needsTunnel,
  openTunnel,
  tunnelHost,
  tunnelPort,
} from "../../components/engine/ssh/tunnel.ts";
import { controlPlaneNodes, ports, type Spec } from "../../components/spec/index.ts";
import { note, type StackChoice } from "../conventions.ts";
import { errorCode, Failure } from "../failure.ts";
import { readDeployment, readSpec } from "../pulumi/run.ts";

/** Returns the URL once the tunnel listens. The listener keeps the process alive. */
export async function serveTunnel(choice: StackChoice): Promise<string> {
  const spec = readSpec(choice);
  if (!needsTunnel(spec)) {
    throw new Failure(
      "A control-plane node is reached without a bastion, so the kubeconfig needs no tunnel. Use it as it is, or set ssh.bastion.",
    );
  }
  const { identity, bastionKeys } = readDeployment(choice);
  const port = tunnelPort(spec, identity);
  pinBastions(spec.nodes, bastionKeys);
  await requireBastion(spec);
  await openTunnel(port, apiDestinations(spec), note).catch((error: unknown) => {
    throw new Failure(
      `Port ${port} on this machine cannot be used (${errorCode(error)}). If a tunnel or a pulumi run of this stack holds it, use that one or wait. Otherwise set api.tunnelPort, and run pulumi up.`,
    );
  });
  note("The tunnel is open. Press Ctrl-C to close it.");
  return apiUrl({ host: tunnelHost, port });
}

/** Only a failure at the bastion is fatal: an API server that is down may come back. */
async function requireBastion(spec: Spec): Promise<void> {
  for (const node of controlPlaneNodes(spec).slice(0, 1)) {
    const connection = await dial({ ...node.ssh, host: node.address, port: ports.api }, 3000);
    if (!("kind" in connection)) connection.destroy();
    else if (connection.failedAtBastion)
      throw new Failure(`No tunnel: ${explainFailure(node, connection)}`);
  }
}
