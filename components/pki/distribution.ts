import type { Credential, HostCredentials } from "../engine/unit/credentials.ts";
import {
  authorityKeys,
  generationsOf,
  localApiUrl,
  mapValues,
  type NodeSpec,
  type Spec,
} from "../spec/index.ts";
import { paths } from "../spec/paths.ts";
import type { Authority } from "./authority.ts";
import type {
  AuthorityName,
  ClusterCertificateName,
  KeyPairName,
  NodeCertificateName,
} from "./catalog.ts";
import {
  bundleFile,
  certificateFile,
  encryptionFile,
  fullChainFile,
  kubeconfigFile,
  privateKeyFile,
  publicKeyFile,
} from "./credential-files.ts";
import type { Generations } from "./generations.ts";
import type { Issued, KeyPair } from "./issue.ts";

/** The issued keys and certificates of the catalog. */
export interface Keyring {
  readonly authorities: Record<AuthorityName, Authority>;
  readonly keyPairs: Record<KeyPairName, Generations<KeyPair>>;
  readonly certificates: Record<ClusterCertificateName, Issued>;
  readonly issueFor: (node: NodeSpec, name: NodeCertificateName) => Issued;
}

interface NodeKeyring extends Omit<Keyring, "issueFor"> {
  readonly own: (name: NodeCertificateName) => Issued;
}

/** The path is known without any key, so that `keelson render` can list the file. */
interface CredentialFile {
  readonly path: string;
  readonly from: (keyring: NodeKeyring) => Omit<Credential, "path">;
}
type Source = (keyring: NodeKeyring) => Issued;

const { pki, etcdPki } = paths;

export function distribute(keyring: Keyring, spec: Spec, node: NodeSpec): HostCredentials {
  const issued: Partial<Record<NodeCertificateName, Issued>> = {};
  const own = (name: NodeCertificateName): Issued =>
    (issued[name] ??= keyring.issueFor(node, name));
  return mapValues(filesByUnit(spec, node), (files) =>
    files.map(({ path, from }) => ({ path, ...from({ ...keyring, own }) })),
  );
}

/** Which Unit reads which file. A key goes to no host that does not use it. */
export function filesByUnit(spec: Spec, { role }: NodeSpec): Record<string, CredentialFile[]> {
  const kubelet = ownLeaf("kubelet");
  return {
    kubelet: [
      ...[ca, ...pair(`${pki}/kubelet`, kubelet), kubeconfig("kubelet", kubelet)],
      ...tokenSignerMark(spec),
    ],
    ...(role === "control-plane" ? controlPlaneFiles(spec) : {}),
  };
}

const file = (path: string, from: CredentialFile["from"]): CredentialFile => ({ path, from });
const ownLeaf =
  (name: NodeCertificateName): Source =>
  ({ own }) =>
    own(name);
const sharedLeaf =
  (name: ClusterCertificateName): Source =>
  ({ certificates }) =>
    certificates[name];
const trustBundle = (path: string, name: AuthorityName): CredentialFile =>
  file(path, ({ authorities }) => bundleFile(authorities[name]));
const ca = trustBundle(`${pki}/ca.crt`, "cluster");

const pair = (stem: string, source: Source): CredentialFile[] => [
  file(`${stem}.crt`, (keyring) => certificateFile(source(keyring))),
  file(`${stem}.key`, (keyring) => privateKeyFile(source(keyring).key)),
];

/** Nothing reads this file. A new signer changes it, which restarts the kubelet and renews pods' tokens. */
function tokenSignerMark({ rotation }: Spec): CredentialFile[] {
  if (generationsOf(rotation.serviceAccountKey).active === 1) return [];
  return [
    file(`${pki}/sa-signer.pub`, ({ keyPairs }) =>
      publicKeyFile(keyPairs["service-account"].active),
    ),
  ];
}

/** The controller manager signs with a file that holds one certificate, and no more. */
function signerFiles({ rotation }: Spec): CredentialFile[] {
  const signer: Source = ({ authorities }) => authorities.cluster.active;
  const key = file(`${pki}/ca.key`, (keyring) => privateKeyFile(signer(keyring).key));
  const certificate = file(`${pki}/signing-ca.crt`, (keyring) => certificateFile(signer(keyring)));
  return generationsOf(rotation.ca).trusted.length > 1 ? [key, certificate] : [key];
}

/** The CAs with which a host renews its certificates. No pod mounts their folder. */
function renewalFiles({ rotation }: Spec): CredentialFile[] {
  return (["cluster", "etcd", "front-proxy"] as const).flatMap((name) =>
    generationsOf(rotation[authorityKeys[name]]).trusted.flatMap((generation) =>
      pair(`${paths.keelson}/authorities/${name}-g${generation}`, ({ authorities }) => {
        const { trusted, active } = authorities[name];
        return trusted.get(generation) ?? active;
      }),
    ),
  );
}

function controlPlaneFiles(spec: Spec): Record<string, CredentialFile[]> {
  const etcdCa = trustBundle(`${etcdPki}/ca.crt`, "etcd");
  const trusted = [ca, trustBundle(`${pki}/front-proxy-ca.crt`, "front-proxy")];
  const signingKey = file(`${pki}/sa.key`, ({ keyPairs }) =>
    privateKeyFile(keyPairs["service-account"].active),
  );
  const admin = kubeconfig("admin", sharedLeaf("admin"));
  const apiServerClients = [
    "apiserver-kubelet-client",
    "apiserver-etcd-client",
    "front-proxy-client",
  ] as const;

  return {
    etcd: [
      etcdCa,
      ...pair(`${etcdPki}/server`, ownLeaf("etcd")),
      ...pair(`${etcdPki}/peer`, ownLeaf("etcd")),
      ...pair(`${etcdPki}/healthcheck-client`, sharedLeaf("etcd-healthcheck-client")),
    ],
    "kube-apiserver": [
      ...[...trusted, etcdCa, signingKey],
      file(`${pki}/apiserver.crt`, ({ own }) => fullChainFile(own("apiserver"))),
      file(`${pki}/apiserver.key`, ({ own }) => privateKeyFile(own("apiserver").key)),
      ...apiServerClients.flatMap((name) => pair(`${pki}/${name}`, sharedLeaf(name))),
      file(`${pki}/sa.pub`, ({ keyPairs }) =>
        publicKeyFile(...keyPairs["service-account"].trusted.values()),
      ),
      file(`${paths.apiServerConfig}/encryption.yaml`, ({ keyPairs }) =>
        encryptionFile(keyPairs.encryption),
      ),
    ],
    "kube-controller-manager": [
      ...[...trusted, signingKey, ...signerFiles(spec)],
      kubeconfig("controller-manager", sharedLeaf("controller-manager")),
    ],
    "kube-scheduler": [...trusted, kubeconfig("scheduler", sharedLeaf("scheduler"))],
    // This Unit has no process, so a change of the CAs' keys restarts nothing.
    kubectl: [admin, { ...admin, path: "/root/.kube/config" }, ...renewalFiles(spec)],
  };
}

function kubeconfig(user: string, client: Source): CredentialFile {
  return file(`${paths.kubernetes}/${user}.conf`, (keyring) =>
    kubeconfigFile({
      names: { cluster: "local", user },
      server: localApiUrl,
      authority: keyring.authorities.cluster,
      client: client(keyring),
    }),
  );
}
