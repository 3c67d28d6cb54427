// Where a run reaches the API, and where users' kubeconfigs point.
import * as pulumi from "@pulumi/pulumi";
import { apiUrl, lastingApiUrl } from "../cluster/api-url.ts";
import type { Hosts } from "../engine/hosts.ts";
import { refusal } from "../engine/pulumi/refusal.ts";
import type { Plan } from "../engine/rollout/plan.ts";
import type { Destination } from "../engine/ssh/dial.ts";
import { startTunnel } from "../engine/ssh/start-tunnel.ts";
import { apiDestinations, needsTunnel, tunnelHost, tunnelPort } from "../engine/ssh/tunnel.ts";
import { controlPlaneNodes, type Spec } from "../spec/index.ts";
import { chooseApiUrl, firstApiUrl, probePort } from "./route.ts";

export interface ApiAddress {
  readonly forThisRun: pulumi.Output<string>;
  readonly forUsers: pulumi.Output<string>;
}

/** Nothing listens on port 0, so the provider gives up at once. */
const closedPortUrl = apiUrl({ host: tunnelHost, port: 0 });

interface Route extends Plan {
  /** An API server that this machine reaches. */
  readonly apiUrl: string;
}

/** Refuses the run if this machine has no way to the API. */
export function apiAddressOf(hosts: Hosts): ApiAddress {
  const { spec, identity } = hosts;
  const chosen = hosts.survey.then(({ facts }) => chooseApiUrl(spec, facts));
  hosts.addReview(chosen.then((url) => ({ refusals: typeof url === "string" ? [] : [url] })));
  const plan = Promise.all([hosts.plan, chosen]).then(([plan, url]): Route => ({
    ...plan,
    apiUrl: typeof url === "string" ? url : firstApiUrl(spec),
  }));
  const lasting = lastingApiUrl(spec);
  if (!needsTunnel(spec)) {
    return {
      forThisRun: pulumi.output(plan.then((plan) => urlOrClosedPort(spec, plan))),
      forUsers: pulumi.output(lasting ?? plan.then((plan) => plan.apiUrl)),
    };
  }
  const tunnel = identity.apply(async (identity) => {
    const port = tunnelPort(spec, identity);
    await openTunnel(port, spec, await plan, hosts);
    return apiUrl({ host: tunnelHost, port });
  });
  // A floating address lies on the nodes' own segment, behind the bastion.
  return {
    forThisRun: tunnel,
    forUsers: spec.api.endpoint ? pulumi.output(lasting ?? "") : tunnel,
  };
}

const isControlPlaneUnsurveyed = (spec: Spec, { facts }: Plan): boolean =>
  controlPlaneNodes(spec).every(({ name }) => !facts.has(name));

/** The provider would wait half a minute for an address whose packets are dropped. */
async function urlOrClosedPort(spec: Spec, plan: Route): Promise<string> {
  if (!pulumi.runtime.isDryRun() || plan.isPaused || !isControlPlaneUnsurveyed(spec, plan))
    return plan.apiUrl;
  const { hostname, port } = new URL(plan.apiUrl);
  const answer = await probePort({
    host: hostname.replace(/[[\]]/g, ""),
    port: Number(port || 443),
  });
  return answer === "silent" ? closedPortUrl : plan.apiUrl;
}

async function openTunnel(
  port: number,
  spec: Spec,
  plan: Route,
  reporter: pulumi.Resource,
): Promise<void> {
  const isChosen = (destination: Destination): number =>
    Number(apiUrl(destination) === plan.apiUrl);
  const destinations = apiDestinations(spec).toSorted((a, b) => isChosen(b) - isChosen(a));
  const outcome = await startTunnel(port, isControlPlaneUnsurveyed(spec, plan) ? [] : destinations);
  if (outcome === "open") return;
  if (outcome !== "EADDRINUSE") {
    throw refusal(
      `api.tunnelPort: port ${port} on this machine cannot be opened (${outcome}). Choose another.`,
    );
  }
  await pulumi.log.info(
    `Port ${port} on this machine is taken, so the API is reached through what listens there. Unless that is keelson tunnel or another run of this stack, set api.tunnelPort to a free port.`,
    reporter,
  );
}
