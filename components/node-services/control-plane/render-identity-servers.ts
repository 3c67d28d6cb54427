import type { Spec } from "../../spec/index.ts";

export interface Server {
  readonly url: string;
  readonly certificateAuthority?: string;
}

const entryOf = ({ url, certificateAuthority = "" }: Server): string =>
  `${Buffer.from(certificateAuthority).toString("base64")},${url}`;

/** The settings of identity-checks.sh: a word "CA_IN_BASE64,URL" for each server. */
export function identityServers(spec: Spec): Record<string, string> {
  const { authentication, authorization, proxy } = spec;
  // The host would take another way to them than the API server does.
  if (proxy?.apiServers) return {};
  const issuers = Object.values(authentication.oidc).map((it) => ({ ...it, url: it.issuerUrl }));
  const webhooks = [authentication.webhook, authorization.webhook].filter((it) => it !== undefined);
  return {
    ...(issuers.length > 0 && { OIDC_ISSUERS: issuers.map(entryOf).join(" ") }),
    ...(webhooks.length > 0 && { WEBHOOKS: webhooks.map(entryOf).join(" ") }),
  };
}
