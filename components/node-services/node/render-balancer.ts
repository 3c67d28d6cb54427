import type { UnitDefinition } from "../../engine/unit/file-set.ts";
import { hostVolume, staticPodUnit } from "../../cluster/static-pod.ts";
import { controlPlaneNodes, imagesOf, ports, type Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";

const hostFolder = `${paths.kubernetes}/balancer`;
const imageFolder = "/usr/local/etc/haproxy";
const haproxyUser = 99;
/** An API server can deny only through a webhook, and asks this one about revoked certificates alone. */
const denial = JSON.stringify({
  apiVersion: "authorization.k8s.io/v1",
  kind: "SubjectAccessReview",
  status: { allowed: false, denied: true, reason: "this certificate was revoked" },
});

export function renderBalancer(spec: Spec): UnitDefinition {
  const healthUrl = `http://127.0.0.1:${ports.balancerHealth}/`;
  const backends = controlPlaneNodes(spec)
    .map(({ address }) => address)
    .join(",");
  const content = renderConfig(spec, backends);
  return staticPodUnit(
    {
      name: "balancer",
      tier: "node",
      image: imagesOf(spec).haproxy,
      command: ["haproxy", "-W", "-db", "-f", `${imageFolder}/haproxy.cfg`],
      requests: { cpu: "25m", memory: "32Mi" },
      volumes: [hostVolume("config", hostFolder, { mountPath: imageFolder })],
      livenessUrl: healthUrl,
      readinessUrl: healthUrl,
      // Its stop signal closes the listener, and open watches would then keep it alive.
      graceSeconds: 2,
      securityContext: { runAsNonRoot: true, runAsUser: haproxyUser, runAsGroup: haproxyUser },
    },
    {
      driver: "node/balancer.sh",
      settings: { BACKENDS: backends },
      files: [{ path: `${hostFolder}/haproxy.cfg`, content, mode: "644", effect: "reload" }],
    },
  );
}

/**
 * TLS passes through, so clients verify the server themselves. Connections stay on a server that
 * stops being ready, which drains them; those to a dead host are cut after ten seconds (tcp-ut),
 * well before its kubelets would miss their lease. Each check costs the server a TLS handshake, so
 * they are as rare as its shutdown delay of five seconds safely allows.
 */
function renderConfig(spec: Spec, backends: string): string {
  const servers = controlPlaneNodes(spec).map(
    ({ name, address }) => `  server ${name} ${address}:${ports.api}\n`,
  );
  return `global
  maxconn 4000
  nbthread 2
  log stdout format raw daemon notice

defaults
  log global
  mode tcp
  retries 3
  option redispatch 1
  timeout connect 2s
  timeout check 5s
  timeout client 24h
  timeout server 24h
  timeout client-fin 30s
  timeout server-fin 30s

frontend health
  bind 127.0.0.1:${ports.balancerHealth}
  mode http
  http-request return status 200 content-type application/json string '${denial}' if { path /revoked }
  http-request return status 200 content-type text/plain string ${backends}

listen api
  bind 127.0.0.1:${ports.balancer}
  balance leastconn
  option httpchk GET /readyz
  http-check expect status 200
  option srvtcpka
  srvtcpka-idle 5s
  srvtcpka-intvl 2s
  default-server check check-ssl verify none inter 2s fastinter 250ms downinter 500ms fall 2 rise 2 tcp-ut 10s
${servers.join("")}`;
}
