import * as pulumi from "@pulumi/pulumi";
import { awaitOutput } from "../engine/pulumi/internals.ts";
import { refusalOf } from "../engine/pulumi/refusal.ts";
import {
  authorityKeys,
  generationsOf,
  mapValues,
  type Problem,
  type Spec,
  SpecError,
} from "../spec/index.ts";
import { type Authority, authorityOf, type Bridges, declareBridge } from "./authority.ts";
import {
  type KeyRecovery,
  recoverable,
  recoverableCertificate,
  recoverableKey,
} from "./recoverable.ts";
import { authorities, type AuthorityName, commonNameOf } from "./catalog.ts";
import { declareGenerations, type Generations } from "./generations.ts";
import { createAuthority, createKey, type Issued } from "./issue.ts";
import {
  changeOf,
  identityOf,
  obstaclesTo,
  type OwnAuthority,
  ownAuthorityOf,
  warningsAbout,
} from "./own-authority.ts";

interface DeclaredAuthorities {
  readonly authorities: Record<AuthorityName, Authority>;
  /** Fails if a CA is not the one that the stack began with. */
  readonly accepted: Promise<void>;
  readonly resources: pulumi.Resource[];
}

/**
 * No CA is made until all are accepted, and Pulumi deletes nothing in a run that fails. So after a
 * refusal the state has all its keys, and undoing the edit is enough.
 */
export function declareAuthorities(
  name: string,
  spec: Spec,
  { parent, approved }: { parent: pulumi.Resource; approved: Promise<pulumi.Resource[]> },
  recovery?: KeyRecovery,
): DeclaredAuthorities {
  const stepOf = (key: AuthorityName): Spec["rotation"]["ca"] => spec.rotation[authorityKeys[key]];
  const nameOf = (key: AuthorityName, generation: number): string =>
    `${name}/${key}-ca-g${generation}`;
  // A user's own CA is the first generation.
  const withFirstGeneration = (Object.keys(authorities) as AuthorityName[]).filter((key) =>
    generationsOf(stepOf(key)).trusted.includes(1),
  );
  // Before the Stashes, so that the state does not remember an unusable CA.
  checkValidity(spec, withFirstGeneration, parent);

  const records = withFirstGeneration.map((key) => {
    const input = identityOf(ownAuthorityOf(spec, key));
    recovery?.sealSetting(`pki.${authorityKeys[key]}`, `the CA ${input}`);
    const stash = new pulumi.Stash(nameOf(key, 1), { input }, { parent, ignoreChanges: ["input"] });
    const change = awaitOutput(stash.output).then((first) => changeOf(key, first ?? input, input));
    return { stash, change };
  });
  const accepted = Promise.all(records.map(({ change }) => change)).then((changes) => {
    refuseAny(changes.flat());
  });
  const resources: pulumi.Resource[] = records.map(({ stash }) => stash);
  const declare = (key: AuthorityName, generation: number): Issued => {
    const own = generation === 1 ? ownAuthorityOf(spec, key) : undefined;
    if (own) return importAuthority(own, accepted);
    const opts = { parent, dependsOn: accepted.then(() => []) };
    const [resourceName, item] = [nameOf(key, generation), `${key}-ca-g${generation}`];
    const made = createKey(resourceName, opts);
    resources.push(made);
    const pair = recoverableKey(recovery, item, made);
    const certificate = createAuthority(resourceName, commonNameOf(key, generation), pair, opts);
    return {
      key: pair,
      certificate: recoverableCertificate(recovery, item, certificate),
      chain: "",
    };
  };
  const bridgesOf = (key: AuthorityName, { trusted }: Generations<Issued>): Bridges => {
    const bridges = [];
    for (let generation = stepOf(key).generation; generation > 1; generation--) {
      const ends = { from: trusted.get(generation - 1), to: trusted.get(generation) };
      const bridge = declareBridge(
        `${nameOf(key, generation)}-bridge`,
        { commonName: commonNameOf(key, generation), ...ends },
        { parent, dependsOn: approved },
      );
      const item = `${key}-ca-g${generation}-bridge`;
      const { certPem } = recoverable(
        recovery,
        item,
        { certPem: bridge },
        (was) => was.certPem !== "",
      );
      if (generation <= generationsOf(stepOf(key)).active) bridges.push(certPem);
    }
    return bridges;
  };

  const byName = mapValues(authorities, (_, key) => {
    const generations = declareGenerations(stepOf(key), (generation) => declare(key, generation));
    // The etcd and front-proxy CAs need no bridge, since Keelson restarts all their clients.
    return authorityOf(generations, key === "cluster" ? bridgesOf(key, generations) : []);
  });
  return { authorities: byName, accepted, resources };
}

function checkValidity(spec: Spec, names: AuthorityName[], reporter: pulumi.Resource): void {
  const now = new Date();
  refuseAny(names.flatMap((name) => [...obstaclesTo(spec, name, now)]));
  const warnings = names.flatMap((name) => [...warningsAbout(spec, name, now)]);
  if (warnings.length > 0) void pulumi.log.warn(new SpecError(warnings).message, reporter);
}

function refuseAny(problems: Problem[]): void {
  if (problems.length > 0) throw refusalOf(problems);
}

function importAuthority(
  { signer, chain, privateKey }: OwnAuthority,
  accepted: Promise<void>,
): Issued {
  const publicKey = signer.publicKey.export({ type: "spki", format: "pem" }).toString();
  return {
    key: { privateKeyPem: pulumi.secret(privateKey), publicKeyPem: pulumi.output(publicKey) },
    certificate: {
      certPem: pulumi.output(accepted.then(() => signer.toString())),
      validityStartTime: pulumi.output(signer.validFromDate.toISOString()),
      validityEndTime: pulumi.output(signer.validToDate.toISOString()),
    },
    chain,
  };
}
