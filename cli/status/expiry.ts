import type { AuthorityName } from "../../components/pki/catalog.ts";
import { expiryWarning } from "../../components/pki/expiry.ts";
import { authorityKeys } from "../../components/spec/index.ts";
import { paths } from "../../components/spec/paths.ts";
import type { Observation } from "./observation.ts";
import type { Expiry, Finding, Status } from "./status.ts";

const hour = 3_600_000;
const authorities = new Map<string, AuthorityName>([
  [`${paths.pki}/ca.crt`, "cluster"],
  [`${paths.etcdPki}/ca.crt`, "etcd"],
  [`${paths.pki}/front-proxy-ca.crt`, "front-proxy"],
]);

function expiryDates({ facts }: Observation, includes: (path: string) => boolean): Date[] {
  const all = [...facts.values()].flatMap(({ expiries }) => [...expiries]);
  return all.flatMap(([path, end]) => (includes(path) ? [end] : []));
}

function earliest(ends: readonly Date[], now: Date): Expiry | null {
  const [end] = ends.toSorted((a, b) => a.getTime() - b.getTime());
  if (end === undefined) return null;
  return { at: end.toISOString(), days: Math.floor((end.getTime() - now.getTime()) / (24 * hour)) };
}

/** Once hosts have renewed their leaf certificates, the expiry date in the state is out of date. */
const hostsHaveRenewed = ({ facts }: Observation): boolean =>
  [...facts.values()].some(({ has }) => has.has("renewed-leaves"));

export function describeExpiry(seen: Observation): Status["expiry"] {
  const { certificateExpiry, now } = seen;
  // The state also knows of the certificates on hosts that are off.
  const remembered = hostsHaveRenewed(seen) ? [] : (certificateExpiry ?? []);
  const leaves = expiryDates(seen, (path) => !path.endsWith("ca.crt")).concat(remembered);
  const issuers = expiryDates(seen, (path) => authorities.has(path));
  return { certificate: earliest(leaves, now), authority: earliest(issuers, now) };
}

export function* checkExpiry(seen: Observation, leaf: Expiry | null): Iterable<Finding> {
  const { spec, now, isAsleep } = seen;
  const isDue = ({ at }: Expiry, hours: number): boolean =>
    Date.parse(at) - now.getTime() <= hours * hour;
  const ends = ({ at, days }: Expiry): string => `${days < 0 ? "expired" : "expires"} at ${at}`;
  // Waking a cluster renews its certificates, even expired ones.
  const needsRenewal = (expiry: Expiry): boolean =>
    !isAsleep && isDue(expiry, spec.pki.renewBeforeHours);
  if (leaf && needsRenewal(leaf)) {
    yield { topic: "expiry", message: `a certificate ${ends(leaf)}. Run pulumi up to renew it.` };
  }
  const inOutputs = seen.certificateExpiry && earliest([seen.certificateExpiry], now);
  if (inOutputs && hostsHaveRenewed(seen) && needsRenewal(inOutputs)) {
    const message = `the hosts have renewed their certificates, but the kubeconfig in the stack's outputs ${ends(inOutputs)}. Run pulumi up, and fetch it again.`;
    yield { topic: "expiry", message };
  }
  for (const [file, name] of authorities) {
    const dates = expiryDates(seen, (path) => path === file);
    const first = earliest(dates, now);
    if (first === null) continue;
    const key = authorityKeys[name];
    if (spec.pki[key] === undefined || spec.rotation[key].generation > 1) {
      for (const { path, message } of expiryWarning(spec, name, new Date(first.at), now)) {
        yield { topic: "expiry", message: `${path}: ${message}` };
      }
    } else if (isDue(first, spec.pki.leafValidityHours)) {
      const message = `pki.${key}: your CA ${ends(first)}. Give it a new certificate; see docs/certificates.md.`;
      yield { topic: "expiry", message };
    }
  }
}
