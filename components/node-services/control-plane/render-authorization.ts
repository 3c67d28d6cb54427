import type { HostFile } from "../../engine/unit/file-set.ts";
import { renderJob } from "../../engine/unit/timer.ts";
import { itemsOf, ports, type Spec, type StaticPodSpec, valuesOf } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import type { Fragment } from "./fragment.ts";
import { localWebhookKubeconfig, webhookKubeconfig } from "./webhook-kubeconfig.ts";

type Args = StaticPodSpec["extraArgs"];

/** An API server refuses these beside an authorization file, so the file says what they mean. */
const isInFile = (flag: string): boolean => /^authorization-(mode$|webhook-)/.test(flag);

const revocationJob = renderJob({
  name: "keelson-revocations",
  description: "Keep the API server's list of revoked certificates current",
  command: "revocation/refresh.sh",
  schedule: ["OnActiveSec=5", "OnUnitInactiveSec=15"],
});

/** The host writes the file that the flag names: what refuses revoked certificates, and then these authorizers. */
export function renderAuthorization(spec: Spec): Fragment {
  const { webhook } = spec.authorization;
  const { extraArgs } = spec.apiServer;
  const kubeconfig = webhook && webhookKubeconfig("authorization-webhook", webhook);
  const chosen = itemsOf(extraArgs["authorization-mode"]);
  const authorizers = (chosen.length > 0 ? chosen : ["Node", "RBAC"]).map((type) =>
    type === "Webhook" ? webhookOfFlags(extraArgs) : { type, name: type.toLowerCase() },
  );
  // The webhook comes last, so nothing that Node or RBAC allows depends on it.
  if (kubeconfig) {
    authorizers.push(
      webhookAuthorizer(kubeconfig.path, {
        authorizedTTL: webhook.cacheAuthorizedTtl,
        unauthorizedTTL: webhook.cacheUnauthorizedTtl,
        timeout: webhook.timeout,
        subjectAccessReviewVersion: "v1",
        matchConditionSubjectAccessReviewVersion: "v1",
        // A generous webhook cannot widen a kubelet's rights, nor a dead one slow its refusals.
        matchConditions: [{ expression: "!('system:nodes' in request.groups)" }],
      }),
    );
  }
  const config = { apiVersion: "apiserver.config.k8s.io/v1", kind: "AuthorizationConfiguration" };
  const file: HostFile = {
    path: `${paths.apiServerConfig}/authorizers.json`,
    content: JSON.stringify({ ...config, authorizers }, undefined, 2),
  };
  // The node's balancer answers with a denial, so that the caller gets a 403 and a reason.
  const denial = `http://127.0.0.1:${ports.balancerHealth}/revoked`;
  return {
    flags: { "authorization-config": `${paths.apiServerConfig}/authorization.json` },
    files: [
      file,
      ...(kubeconfig ? [kubeconfig] : []),
      localWebhookKubeconfig("revocation-webhook", denial),
      ...revocationJob,
    ],
  };
}

export function withoutAuthorizationFlags(extraArgs: Args): Args {
  return Object.fromEntries(Object.entries(extraArgs).filter(([flag]) => !isInFile(flag)));
}

function webhookAuthorizer(kubeConfigFile: string, settings: object): object {
  const connectionInfo = { type: "KubeConfigFile", kubeConfigFile };
  const webhook = { connectionInfo, failurePolicy: "NoOpinion", ...settings };
  return { type: "Webhook", name: "webhook", webhook };
}

/** With the defaults of those flags. */
function webhookOfFlags(extraArgs: Args): object {
  const flag = (name: string, otherwise: string): string =>
    valuesOf(extraArgs[`authorization-webhook-${name}`]).at(-1) ?? otherwise;
  // To the flag, zero means no cache. To the file, it means the default.
  const lifetime = (text: string): string => (/[1-9]/.test(text) ? text : "1ns");
  return webhookAuthorizer(flag("config-file", ""), {
    authorizedTTL: lifetime(flag("cache-authorized-ttl", "5m")),
    unauthorizedTTL: lifetime(flag("cache-unauthorized-ttl", "30s")),
    timeout: "30s",
    subjectAccessReviewVersion: flag("version", "v1beta1"),
  });
}
