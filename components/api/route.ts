import { apiUrl } from "../cluster/api-url.ts";
import { type Destination, dial } from "../engine/ssh/dial.ts";
import { needsTunnel } from "../engine/ssh/tunnel.ts";
import { type FactsByNode, isUp } from "../engine/survey/facts.ts";
import { controlPlaneNodes, ports, type Problem, type Spec } from "../spec/index.ts";

/** A refused connection shows a route to a host whose API server is yet to start. */
export type PortState = "open" | "refused" | "no-route" | "silent";

export async function probePort(destination: Destination): Promise<PortState> {
  const socket = await dial(destination, 3000);
  if ("kind" in socket) return socket.failedAtBastion ? "silent" : (socket.answer ?? "silent");
  socket.destroy();
  return "open";
}

/** The address at which this machine, or else the bastion, reaches an API server, or why there is none. */
export async function chooseApiUrl(
  spec: Spec,
  facts: FactsByNode,
  probe: typeof probePort = probePort,
): Promise<string | Problem> {
  const isTunnelled = needsTunnel(spec);
  const nodes = controlPlaneNodes(spec).filter(({ ssh }) => isTunnelled || !ssh.bastion);
  const candidates = nodes.flatMap(({ name, address, ssh }) => {
    const listens = spec.api.listen === "all" || (facts.get(name)?.arrival ?? address) === address;
    const hosts = new Set(listens ? [ssh.host, address] : [address]);
    return [...hosts].map((host) => ({ host, bastion: ssh.bastion, facts: facts.get(name) }));
  });
  const states = await Promise.all(
    candidates.map(async ({ host, bastion, facts }) => {
      const answer = facts && (await probe({ host, port: ports.api, bastion }));
      // If the API server is up, the refusal came from something else, such as a firewall.
      return facts && answer === "refused" && isUp(facts, "kube-apiserver") ? "silent" : answer;
    }),
  );
  const answering = candidates[states.indexOf("open")] ?? candidates[states.indexOf("refused")];
  if (answering) return apiUrl({ host: answering.host, port: ports.api });
  if (spec.api.endpoint) return apiUrl(spec.api.endpoint);

  // A host's firewall is opened later in the run; an unsurveyed host was not tried.
  const untested = candidates.find(
    ({ facts }) => !facts || (facts.has.has("firewall") && !facts.units.has("runtime")),
  );
  if (untested) return apiUrl({ host: untested.host, port: ports.api });
  const tried = candidates.map(({ host }) => host).join(", ");
  const cause = isTunnelled
    ? `the bastion does not forward to port ${ports.api} at ${tried}. Open that port, also in its PermitOpen`
    : `this machine cannot reach port ${ports.api} at ${tried}. Open that port`;
  const message = `${cause}, set api.listen to "all" to use the SSH addresses, or set api.endpoint to a balancer.`;
  return { path: "api", message };
}

/** For a cluster that hibernates, whose API servers nothing reaches. */
export function firstApiUrl(spec: Spec): string {
  return apiUrl({ host: controlPlaneNodes(spec)[0]?.address ?? "", port: ports.api });
}
