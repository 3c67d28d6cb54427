// What the certificates on the hosts mean for a run.
import type { FactsByNode } from "../engine/survey/facts.ts";
import { authorityKeys, type Problem, type Spec } from "../spec/index.ts";
import { paths } from "../spec/paths.ts";

const authorityFiles = {
  ca: `${paths.pki}/ca.crt`,
  etcdCa: `${paths.etcdPki}/ca.crt`,
  frontProxyCa: `${paths.pki}/front-proxy-ca.crt`,
} as const;

export function earliestExpiry(
  facts: FactsByNode,
  counts: (path: string) => boolean,
): Date | undefined {
  const ends = [...facts.values()]
    .flatMap(({ expiries }) => [...expiries])
    .flatMap(([path, end]) => (counts(path) ? [end.getTime()] : []));
  return ends.length > 0 ? new Date(Math.min(...ends)) : undefined;
}

/** The tls provider issues an expired CA again by itself, and that must be somebody's decision. */
export function checkExpiry(spec: Spec, facts: FactsByNode, now: Date): Problem[] {
  // A user's own CA gets a new certificate only by an edit.
  const made = Object.values(authorityKeys)
    .filter((key) => spec.pki[key] === undefined || spec.rotation[key].generation > 1)
    .map((key): string => authorityFiles[key]);
  const end = earliestExpiry(facts, (path) => made.includes(path));
  if (end === undefined || end > now || spec.pki.renewExpiredCa) return [];
  const message = `a CA on the hosts expired at ${end.toISOString()}. Set this to true to replace it with a new certificate for the same key. Every kubeconfig and running pod then needs that one.`;
  return [{ path: "pki.renewExpiredCa", message }];
}

export function expiryWarnings({ pki }: Spec, facts: FactsByNode, now: Date): Problem[] {
  const end = earliestExpiry(facts, (path) => !path.endsWith("ca.crt"));
  if (end === undefined || end.getTime() - now.getTime() > pki.renewBeforeHours * 3_600_000)
    return [];
  const message = `certificates on the hosts ${end > now ? "expire" : "expired"} at ${end.toISOString()}. pulumi up renews them, and the kubeconfig in the outputs.`;
  return [{ path: "pki", message }];
}
