import { asMap, type Check, type Draft, mapAt } from "../draft.ts";
import { valueAt } from "../json.ts";
import type { Path } from "../json.ts";
import { type Problem, problemAt, quote } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { writtenFlags } from "../schema/flags.ts";
import { podSecurity } from "../schema/identity.ts";
import { httpsUrl } from "../schema/identity-servers.ts";

export const identityChecks: Check[] = [
  sharedIssuers,
  emptyPrefixes,
  serviceNames,
  conflictingFlags,
];

const oidc = ["authentication", "oidc"];

interface Server {
  readonly path: Path;
  readonly url: string;
}

function serversAt({ written }: Draft, paths: Path[]): Server[] {
  return paths.flatMap((path) => {
    const url = httpsUrl.safeParse(valueAt(written, path)).data;
    return url ? [{ path, url }] : [];
  });
}

function issuersOf(draft: Draft): Server[] {
  const names = Object.keys(mapAt(draft.written, ...oidc));
  return serversAt(
    draft,
    names.map((name) => [...oidc, name, "issuerUrl"]),
  );
}

function* sharedIssuers(draft: Draft): Generator<Problem> {
  for (const [url, [, ...repeats]] of Map.groupBy(issuersOf(draft), (issuer) => issuer.url)) {
    for (const { path } of repeats) {
      yield problemAt(
        path,
        `${quote(url)} is listed twice. Keep one issuer, with all the audiences.`,
      );
    }
  }
}

/** Kubernetes reads an empty prefix as none. Here it would count as left out, and so add one. */
function* emptyPrefixes(draft: Draft): Generator<Problem> {
  for (const [name, issuer] of Object.entries(mapAt(draft.written, ...oidc))) {
    for (const key of ["usernamePrefix", "groupsPrefix"]) {
      if (asMap(issuer)[key] !== "") continue;
      yield problemAt(
        [...oidc, name, key],
        `is empty, which could mean two things. Write "-" for no prefix, or remove it for ${quote(`${name}:`)}.`,
      );
    }
  }
}

function* serviceNames(draft: Draft): Generator<Problem> {
  const webhooks = ["authentication", "authorization"].map((key) => [key, "webhook", "url"]);
  const endings = [".svc", `.svc.${draft.network.clusterDomain ?? "cluster.local"}`];
  for (const { path, url } of [...issuersOf(draft), ...serversAt(draft, webhooks)]) {
    const { hostname } = new URL(url);
    if (endings.some((ending) => hostname.endsWith(ending))) {
      yield problemAt(
        path,
        `${quote(hostname)} is a name in cluster DNS, which API servers do not use. Use an address, or a name that the hosts resolve.`,
      );
    }
  }
}

/** The user may set these flags, unless a key makes Keelson set them. */
function* conflictingFlags(draft: Draft): Generator<Problem> {
  const isSet = (key: string): boolean => !isBlank(valueAt(draft.written, key.split(".")));
  const { enforce, warn, audit } = podSecurity.safeParse(draft.written.podSecurity).data ?? {};
  const checksPods = [enforce, warn, audit].some((level) => level && level !== "privileged");
  const claims = [
    ["authentication.webhook", /^authentication-token-webhook-/, isSet("authentication.webhook")],
    ["authorization.webhook", /^authorization-(mode|webhook-)/, isSet("authorization.webhook")],
    ["audit.policy", /^audit-policy-file=/, isSet("audit.policy")],
    [
      "podSecurity",
      /^admission-control-config-file=|^disable-admission-plugins=.*PodSecurity/,
      checksPods,
    ],
  ] as const;
  const path = ["apiServer", "extraArgs"];
  for (const { key: written, name, value } of writtenFlags(valueAt(draft.written, path))) {
    const flag = `${name}=${String(value)}`;
    for (const [key, pattern, isUsed] of claims) {
      if (!isUsed || !pattern.test(flag)) continue;
      yield problemAt([...path, written], `clashes with ${key}. Remove one of them.`);
    }
  }
}
