import * as pulumi from "@pulumi/pulumi";
import { encryptionKeysItem } from "../cluster/recovery.ts";
import { awaitOutput } from "../engine/pulumi/internals.ts";
import type { HostCredentials, ServingCertificate } from "../engine/unit/credentials.ts";
import { mapValues, type NodeSpec, type Spec, SpecError } from "../spec/index.ts";
import { declareAuthorities } from "./authorities.ts";
import { type KeyRecovery, recoverableKey } from "./recoverable.ts";
import * as catalog from "./catalog.ts";
import { encryptionKeysOf, fullChainOf, kubeconfigOf } from "./credential-files.ts";
import { distribute, type Keyring } from "./distribution.ts";
import { expiryWarning } from "./expiry.ts";
import { declareGenerations } from "./generations.ts";
import { type Client, clientOf, createKey, createLeaf, type Issued } from "./issue.ts";
import { ownAuthorityOf } from "./own-authority.ts";
import { stateKeysOf } from "./state-keys.ts";
import type { StateKey } from "./trusted-keys.ts";
import { certificateEntries, userEntries } from "./user-entries.ts";

/** The cluster as a kubeconfig names and reaches it. */
interface Target {
  readonly cluster: string;
  readonly server: pulumi.Input<string>;
}

/** In PEM form. */
export interface CertificateOutput {
  readonly certificate: string;
  readonly privateKey: string;
  readonly caCertificate: string;
}

export interface PkiArgs {
  readonly spec: Spec;
  /** Fails if the run is refused. Nothing is signed before, so a refusal reissues nothing. */
  readonly approval?: Promise<unknown>;
  /** @internal Puts the lasting keys into snapshots, and gives those of the one that the stack began from. */
  readonly recovery?: KeyRecovery;
}

/** Every key and certificate of the cluster, as the catalog lists them. */
export class Pki extends pulumi.ComponentResource {
  readonly caCertificate: pulumi.Output<string>;
  /** For `pki.certificates`, by name. */
  readonly certificates: pulumi.Output<Record<string, CertificateOutput>>;
  /** Fails if a CA was swapped, added or dropped. */
  readonly accepted: Promise<void>;
  /** When the first of the cluster's own certificates expires, in RFC 3339. */
  readonly earliestExpiry: pulumi.Output<string>;
  /** The keys that a living cluster cannot lose. */
  readonly lastingKeys: pulumi.Resource[];
  /** @internal The fingerprints of `lastingKeys`. */
  readonly stateKeys: Promise<StateKey[]>;
  /** Every certificate that can log in, by entry. */
  readonly clients: Record<string, Client> = {};
  /** False in the preview of a stack that has no state yet. */
  readonly hasState: Promise<boolean>;
  readonly #keyring: Keyring;
  readonly #users: Record<string, Issued>;
  readonly #credentials: ReadonlyMap<NodeSpec, HostCredentials>;
  readonly #services: ReadonlyMap<catalog.ServiceCertificateName, Issued>;

  constructor(name: string, args: PkiArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Pki", name, {}, opts);
    const { spec, approval = Promise.resolve(), recovery } = args;
    const signing = { parent: this, approved: approval.then(() => []) };
    const { authorities, accepted, resources } = declareAuthorities(name, spec, signing, recovery);
    const keyPairs = mapValues(catalog.keyPairs, (rotatingKey, key) =>
      declareGenerations(spec.rotation[rotatingKey], (generation) => {
        const made = createKey(`${name}/${key}-g${generation}`, { parent: this });
        resources.push(made);
        return recoverableKey(recovery, `${key}-g${generation}`, made);
      }),
    );
    recovery?.seal(encryptionKeysItem, pulumi.jsonStringify(encryptionKeysOf(keyPairs.encryption)));
    const sign = (leafName: string, entry: catalog.CertificateEntry): Issued => {
      const leaf = createLeaf(
        `${name}/${leafName}`,
        { spec, entry, authority: authorities[entry.authority].active },
        signing,
      );
      if (entry.usages.includes("client_auth"))
        this.clients[leafName] = clientOf(entry, leaf, spec);
      return leaf;
    };
    const issued = Object.values(authorities).map(({ active }) => active);
    const issue: typeof sign = (leafName, entry) => {
      const leaf = sign(leafName, entry);
      issued.push(leaf);
      return leaf;
    };
    this.#keyring = {
      authorities,
      keyPairs,
      certificates: mapValues(catalog.clusterCertificates, (entry, key) => issue(key, entry)),
      issueFor: (node, key) =>
        issue(`${node.name}/${key}`, catalog.nodeCertificates[key](spec, node)),
    };
    this.#credentials = new Map(
      spec.nodes.map((node) => [node, distribute(this.#keyring, spec, node)]),
    );
    this.#services = new Map(
      catalog
        .enabledServices(spec)
        .map((key) => [key, issue(key, catalog.serviceCertificates[key])]),
    );
    // No node has a colon in its name, so these names cannot clash with a node's.
    this.#users = mapValues(userEntries(spec), (entry, key) => sign(`user:${key}`, entry));
    this.certificates = pulumi.secret(
      mapValues(certificateEntries(spec), (entry, key) => {
        const leaf = sign(`certificate:${key}`, entry);
        const caCertificate = authorities[entry.authority].bundle;
        return {
          certificate: fullChainOf(leaf),
          privateKey: leaf.key.privateKeyPem,
          caCertificate,
        };
      }),
    );

    this.accepted = accepted;
    // A preview knows a key only from the state, and a run has stored it by the time it is known.
    const { publicKeyPem } = this.#keyring.certificates.admin.key;
    this.hasState = awaitOutput(publicKeyPem).then((pem) => pem !== undefined);
    this.lastingKeys = resources;
    this.stateKeys = stateKeysOf({ authorities, keyPairs });
    this.caCertificate = authorities.cluster.bundle;
    this.earliestExpiry = pulumi
      .all(issued.map(({ certificate }) => certificate.validityEndTime))
      .apply((ends) => new Date(Math.min(...ends.map((end) => Date.parse(end)))).toISOString());
    this.#warnOfExpiry(spec);
    this.registerOutputs();
  }

  #warnOfExpiry(spec: Spec): void {
    mapValues(this.#keyring.authorities, ({ active, trusted }, name) => {
      // A user's own CA has a warning of its own.
      if (trusted.has(1) && ownAuthorityOf(spec, name)) return;
      active.certificate.validityEndTime.apply(async (end) => {
        const warnings = expiryWarning(spec, name, new Date(end), new Date());
        if (warnings.length > 0) await pulumi.log.warn(new SpecError(warnings).message, this);
      });
    });
  }

  credentialsOf(node: NodeSpec): HostCredentials {
    return this.#credentials.get(node) ?? {};
  }

  servingCertificate(service: catalog.ServiceCertificateName): ServingCertificate {
    const leaf = this.#services.get(service);
    if (!leaf) throw new Error(`${service} is not enabled, so it has no certificate.`);
    return {
      certificate: leaf.certificate.certPem,
      privateKey: leaf.key.privateKeyPem,
      authority: this.caCertificate,
    };
  }

  kubeconfig(user: "admin" | "deployer", target: Target): pulumi.Output<string> {
    return pulumi.secret(this.#kubeconfig(user, this.#keyring.certificates[user], target));
  }

  /** For `pki.users`, by name. */
  userKubeconfigs(target: Target): pulumi.Output<Record<string, string>> {
    return pulumi.secret(
      mapValues(this.#users, (leaf, user) => this.#kubeconfig(user, leaf, target)),
    );
  }

  #kubeconfig(user: string, client: Issued, { cluster, server }: Target): pulumi.Output<string> {
    const authority = this.#keyring.authorities.cluster;
    return kubeconfigOf({ names: { cluster, user }, server, authority, client });
  }
}
