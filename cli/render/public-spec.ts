import {
  authorityKeys,
  isSecretKey,
  type NodeSpec,
  type Path,
  type Spec,
  standInRecoveryKey,
  toRedactedJson,
} from "../../components/spec/index.ts";
import { standInFor } from "../stand-ins.ts";

const hidden = "[secret]";

/** The program refuses a login without its password. A private key would have to parse. */
export function standInForSecrets(path: Path, number: number): string | undefined {
  const key = String(path.at(-1));
  if (key === "recoveryKey") return standInRecoveryKey;
  const isPassword = isSecretKey(key) && !key.startsWith("privateKey");
  return standInFor(path, number) ?? (isPassword ? hidden : undefined);
}

/** What is hidden from `keelson check` is hidden from the program, and so from all that it renders. */
export function withoutSecrets(spec: Spec): Spec {
  const redacted = JSON.parse(toRedactedJson(spec)) as Spec;
  const ownAuthorities = Object.values(authorityKeys).flatMap((key) => {
    const own = redacted.pki[key];
    return own ? [[key, { ...own, privateKey: hidden }] as const] : [];
  });
  return {
    ...redacted,
    backup: { ...redacted.backup, recoveryKey: spec.backup.recoveryKey && standInRecoveryKey },
    nodes: redacted.nodes.map(withoutLogin),
    pki: { ...redacted.pki, ...Object.fromEntries(ownAuthorities) },
  };
}

/** With no key and no agent, the survey is skipped, as in the preview of a pull request. */
function withoutLogin(node: NodeSpec): NodeSpec {
  const { host, port, user } = node.ssh;
  return { ...node, ssh: { host, port, user } };
}
