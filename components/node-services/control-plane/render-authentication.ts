import { releaseOf, type Spec } from "../../spec/index.ts";
import { reservedPrefixes } from "../../spec/schema/identity-oidc.ts";
import { combine, configFile, type Fragment, nothing } from "./fragment.ts";
import { hasBootstrapTokens } from "./shared-flags.ts";
import { webhookKubeconfig } from "./webhook-kubeconfig.ts";

type Issuer = Spec["authentication"]["oidc"][string];

const healthPaths = ["/livez", "/readyz", "/healthz"];
/** Where a joining machine learns the cluster's CA, signed with its token. */
const clusterInfoPath = "/api/v1/namespaces/kube-public/configmaps/cluster-info";

const isUnreserved = (name: string): string =>
  reservedPrefixes.map((prefix) => `!${name}.startsWith('${prefix}')`).join(" && ");

/** With no prefix, or half of a reserved one, an issuer could otherwise name system:masters. */
const userValidationRules = [
  {
    // The one user with rights and without a reserved prefix.
    expression: `${isUnreserved("user.username")} && user.username != 'kube-apiserver-kubelet-client'`,
    message: "the user's name is reserved for the cluster's own identities",
  },
  {
    expression: `user.groups.all(group, ${isUnreserved("group")})`,
    message: "a group is reserved for the cluster's own identities",
  },
];

export function renderAuthentication(spec: Spec): Fragment {
  const takesTokens = hasBootstrapTokens(spec);
  const issuers = Object.values(spec.authentication.oidc);
  const openPaths = takesTokens ? [...healthPaths, clusterInfoPath] : healthPaths;
  const file = configFile("authentication", {
    apiVersion: releaseOf(spec.kubernetesVersion).authenticationApiVersion,
    kind: "AuthenticationConfiguration",
    anonymous: { enabled: true, conditions: openPaths.map((path) => ({ path })) },
    jwt: issuers.length > 0 ? issuers.map(jwtAuthenticator) : undefined,
  });
  const flags = {
    "authentication-config": file.path,
    "enable-bootstrap-token-auth": takesTokens || undefined,
  };
  return combine({ flags, files: [file] }, tokenWebhook(spec));
}

function jwtAuthenticator(issuer: Issuer): object {
  const { issuerUrl: url, audiences, certificateAuthority, requiredClaims } = issuer;
  return {
    issuer: { url, audiences, audienceMatchPolicy: "MatchAny", certificateAuthority },
    claimValidationRules: Object.entries(requiredClaims).map(([claim, requiredValue]) => ({
      claim,
      requiredValue,
    })),
    claimMappings: {
      username: { claim: issuer.usernameClaim, prefix: issuer.usernamePrefix },
      groups: { claim: issuer.groupsClaim, prefix: issuer.groupsPrefix },
    },
    userValidationRules,
  };
}

function tokenWebhook({ authentication: { webhook } }: Spec): Fragment {
  if (!webhook) return nothing;
  const kubeconfig = webhookKubeconfig("authentication-webhook", webhook);
  const flags = {
    "authentication-token-webhook-config-file": kubeconfig.path,
    "authentication-token-webhook-cache-ttl": webhook.cacheTtl,
    "authentication-token-webhook-version": "v1",
  };
  return { flags, files: [kubeconfig] };
}
