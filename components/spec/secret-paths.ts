// Which settings may be secrets. The program, the package and `keelson check` all ask here.
import type { Path } from "./json.ts";

/** `*` is any one key. Whatever lies below these stays secret too. */
const secretPaths = [
  "ssh",
  "nodes.*.ssh.privateKey",
  "nodes.*.ssh.privateKeyPassword",
  "nodes.*.ssh.bastion.privateKey",
  "nodes.*.ssh.bastion.privateKeyPassword",
  "pki.*.privateKey",
  "images.credentials.*",
  "proxy.username",
  "proxy.password",
  "backup.recoveryKey",
  "backup.s3.secretAccessKey",
  "addonSecrets",
].map((path) => path.split("."));

/** Whether neither a preview nor the plain part of the state ever holds the value at this path. */
export function staysSecret(path: Path): boolean {
  // These maps are keyed by names of the user's choice.
  if (path[0] === "pki" && (path[1] === "users" || path[1] === "certificates")) return false;
  const isListed = secretPaths.some(
    (listed) =>
      listed.length <= path.length && listed.every((key, at) => key === "*" || key === path[at]),
  );
  return isListed && !describesSecretObject(path);
}

/** Pulumi names a resource after its object, and shows the object's metadata. */
function describesSecretObject([section, , list, ...inner]: Path): boolean {
  const field = inner.find((key) => typeof key === "string" && key !== "items");
  const isOpen = field === "apiVersion" || field === "kind" || field === "metadata";
  return section === "addonSecrets" && list === "objects" && isOpen;
}
