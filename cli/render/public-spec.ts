import {
  isSecretKey,
  type Path,
  type Spec,
  standInRecoveryKey,
  toRedactedJson,
} from "../../components/spec/index.ts";
import { standInFor } from "../stack-file/stand-ins.ts";

/** A feature refuses a login without its password. A private key would have to parse. */
export function standInForSecrets(path: Path, number: number): string | undefined {
  const key = String(path.at(-1));
  if (key === "recoveryKey") return standInRecoveryKey;
  const isPassword = isSecretKey(key) && !key.startsWith("privateKey");
  return standInFor(path, number) ?? (isPassword ? "[secret]" : undefined);
}

/** What is hidden from `keelson check` is hidden from all that is rendered. */
export function withoutSecrets(spec: Spec): Spec {
  return JSON.parse(toRedactedJson(spec)) as Spec;
}
