import type { Credential, HostCredentials } from "../host/credentials.ts";
import { paths } from "../host/paths.ts";
import { localApiUrl, type NodeSpec } from "../spec/index.ts";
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
  pairFiles,
  privateKeyFile,
  publicKeyFile,
} from "./credential-files.ts";
import type { Generations } from "./generations.ts";
import type { Issued, KeyPair } from "./issue.ts";

/** The catalog, issued. */
export interface Keyring {
  readonly authorities: Record<AuthorityName, Authority>;
  readonly keyPairs: Record<KeyPairName, Generations<KeyPair>>;
  readonly certificates: Record<ClusterCertificateName, Issued>;
  readonly issueFor: (node: NodeSpec, name: NodeCertificateName) => Issued;
}

const { pki, etcdPki } = paths;

/** Which Unit reads which file. A key goes to no host that does not use it. */
export function distribute(keyring: Keyring, node: NodeSpec): HostCredentials {
  const ca = bundleFile(`${pki}/ca.crt`, keyring.authorities.cluster);
  const kubelet = keyring.issueFor(node, "kubelet");
  return {
    kubelet: [
      ...[ca, ...pairFiles(`${pki}/kubelet`, kubelet), kubeconfig(keyring, "kubelet", kubelet)],
      ...tokenSignerMark(keyring),
    ],
    ...(node.role === "control-plane" ? controlPlaneFiles(keyring, node, ca) : {}),
  };
}

/** Nothing reads it. It restarts the kubelet when the signer changes, which renews its pods' tokens. */
function tokenSignerMark({ keyPairs }: Keyring): Credential[] {
  const { active, trusted } = keyPairs["service-account"];
  return active === trusted.get(1) ? [] : [publicKeyFile(`${pki}/sa-signer.pub`, active)];
}

/** The controller manager signs with a file that holds one certificate, and no more. */
function signerFiles({ active, trusted }: Authority): Credential[] {
  const certificate = trusted.size > 1 ? [certificateFile(`${pki}/signing-ca.crt`, active)] : [];
  return [privateKeyFile(`${pki}/ca.key`, active.key), ...certificate];
}

/** With these a host renews leaves, each under the CA that issued it. No pod mounts their folder. */
function renewalFiles({ authorities }: Keyring): Credential[] {
  return Object.entries(authorities).flatMap(([name, { trusted }]) =>
    [...trusted].flatMap(([generation, authority]) =>
      pairFiles(`${paths.keelson}/authorities/${name}-g${generation}`, authority),
    ),
  );
}

function controlPlaneFiles(keyring: Keyring, node: NodeSpec, ca: Credential): HostCredentials {
  const { authorities, certificates, keyPairs } = keyring;
  const etcdCa = bundleFile(`${etcdPki}/ca.crt`, authorities.etcd);
  const trusted = [ca, bundleFile(`${pki}/front-proxy-ca.crt`, authorities["front-proxy"])];
  const signingKey = privateKeyFile(`${pki}/sa.key`, keyPairs["service-account"].active);
  const member = keyring.issueFor(node, "etcd");
  const apiServer = keyring.issueFor(node, "apiserver");
  const admin = kubeconfig(keyring, "admin", certificates.admin);
  const apiServerClients = [
    "apiserver-kubelet-client",
    "apiserver-etcd-client",
    "front-proxy-client",
  ] as const;

  return {
    etcd: [
      etcdCa,
      ...pairFiles(`${etcdPki}/server`, member),
      ...pairFiles(`${etcdPki}/peer`, member),
      ...pairFiles(`${etcdPki}/healthcheck-client`, certificates["etcd-healthcheck-client"]),
    ],
    "kube-apiserver": [
      ...[...trusted, etcdCa, signingKey],
      fullChainFile(`${pki}/apiserver.crt`, apiServer),
      privateKeyFile(`${pki}/apiserver.key`, apiServer.key),
      ...apiServerClients.flatMap((name) => pairFiles(`${pki}/${name}`, certificates[name])),
      publicKeyFile(`${pki}/sa.pub`, ...keyPairs["service-account"].trusted.values()),
      encryptionFile(`${paths.apiServerConfig}/encryption.yaml`, keyPairs.encryption),
    ],
    "kube-controller-manager": [
      ...[...trusted, signingKey],
      ...signerFiles(authorities.cluster),
      kubeconfig(keyring, "controller-manager", certificates["controller-manager"]),
    ],
    "kube-scheduler": [...trusted, kubeconfig(keyring, "scheduler", certificates.scheduler)],
    // This Unit has no process, so a change of the CAs' keys restarts nothing.
    kubectl: [admin, { ...admin, path: "/root/.kube/config" }, ...renewalFiles(keyring)],
  };
}

function kubeconfig({ authorities }: Keyring, user: string, client: Issued): Credential {
  return kubeconfigFile(`${paths.kubernetes}/${user}.conf`, {
    names: { cluster: "local", user },
    server: localApiUrl,
    authority: authorities.cluster,
    client,
  });
}
