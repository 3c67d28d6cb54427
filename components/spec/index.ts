export {
  addressesOf,
  apiServiceAddress,
  controlPlaneNodes,
  dnsServiceAddress,
  localApiUrl,
  podRanges,
  ports,
  serviceRanges,
  usesVxlan,
  waveSize,
  workerNodes,
} from "./topology.ts";
export { isWithin } from "./addresses.ts";
export { downloadsOf, imagesOf, officialImagesOf } from "./artifacts.ts";
export {
  combineOverrides,
  compareText,
  fromJsonText,
  isMap,
  type JsonObject,
  type JsonValue,
  mergeConfig,
  type Path,
  sortKeys,
  valueAt,
} from "./json.ts";
export { limits, tooLarge } from "./limits.ts";
export { parseSpec } from "./parse.ts";
export { firstOf, formatPath, type Problem, problemAt, quote, SpecError } from "./problems.ts";
export { findExposedSecrets, namespace, parsePulumiConfig } from "./pulumi-config.ts";
export { isSecretKey, toRedactedJson } from "./redact.ts";
export type { Bastion, NodeSpec, Spec, StaticPodSpec, Taint } from "./resolve.ts";
export {
  generationsOf,
  type RotatingKey,
  rotatingKeys,
  rotationStages,
  type RotationStep,
} from "./rotation.ts";
export { authorityKeys, certificatesIn, howToSetKey } from "./schema/pki-authorities.ts";
export { howToSetSecret } from "./schema/backup-s3.ts";
export { itemsOf, valuesOf } from "./schema/flag-kinds.ts";
export { isDeletedWith, isNamedBy, type ObjectName } from "./schema/object-names.ts";
export { howToSetProxyPassword } from "./schema/proxy.ts";
export { howToMakeRecoveryKey, recoveryKeysIn, standInRecoveryKey } from "./schema/recovery-key.ts";
export { restartLabel } from "./restart-label.ts";
export { staysSecret } from "./secret-paths.ts";
export { runcShim } from "./schema/runtimes.ts";
export { decodeUtf8, decodeUtf8Stream } from "./utf8.ts";
export { kubeletSkew, minorOf, minorsBetween, releaseOf } from "./versions.ts";
export { toYaml } from "./yaml.ts";
