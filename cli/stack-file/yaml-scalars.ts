import type { Scalar } from "yaml";
import { isSecretKey, type Path } from "../../components/spec/index.ts";

export interface ParsedScalar {
  readonly written: string;
  readonly tag: string | undefined;
  readonly value: string | number | boolean | null;
  /** Pulumi hands a timestamp on as text, but in a format of its own. */
  readonly isTimestamp?: boolean;
}

/** Keys that request an operation with any new value, which is usually a date. */
const requestKeys = ["maintenance rebootedAt", "maintenance restartedAt", "restore requestedAt"];

const timestamp =
  /^\d{4}-\d\d?-\d\d?([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| +\d\d?:\d\d?:\d\d?(\.\d+)?)?$/;

/** Follows Go's yaml.v3, which Pulumi uses: YAML 1.1's numbers, but not its yes, no, on and off. */
export function readScalar({ source: written = "", type, tag }: Scalar): ParsedScalar {
  const isTyped = tag === undefined ? type === "PLAIN" : /:(int|float|bool|null)$/.test(tag);
  if (!isTyped) return { written, tag, value: written };
  return { written, tag, value: readUnquoted(written), isTimestamp: timestamp.test(written) };
}

function readUnquoted(written: string): ParsedScalar["value"] {
  if (/^(|~|null|Null|NULL)$/.test(written)) return null;
  if (/^(true|True|TRUE)$/.test(written)) return true;
  if (/^(false|False|FALSE)$/.test(written)) return false;
  if (/^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(written)) return NaN;
  if (!/^([-+\d]|\.\d)/.test(written)) return written;
  const sign = written.startsWith("-") ? -1 : 1;
  const digits = written.replace(/^[-+]|_/g, "");
  if (/^0[0-7]+$/.test(digits)) return sign * parseInt(digits, 8);
  const value = /^[.\d]/.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(value) ? sign * value : written;
}

/** Says how Pulumi would change what was typed at `path`, if the change matters there. */
export function explainAlteration(scalar: ParsedScalar, path: Path): string | undefined {
  const { written, tag, value, isTimestamp } = scalar;
  const fix = "Put it in quotes.";
  if (tag !== undefined && !/:(str|int|float|bool|null)$/.test(tag)) {
    return `starts with "!", which Pulumi reads as a tag. ${fix}`;
  }
  // The schema reads Pulumi's spelling of a date as it reads the user's, and takes any number.
  if (requestKeys.includes(path.join(" ")) && !Number.isNaN(value)) return undefined;
  if (isTimestamp) return `is a date, which Pulumi would respell. ${fix}`;
  if (Number.isNaN(value)) return `is not a finite number, so Pulumi cannot read it. ${fix}`;
  if (value === null || String(value) === written) return undefined;
  if (path[0] === "addons" || path[0] === "addonSecrets") {
    return typeof value === "number" ? explainInAddon(written, path) : undefined;
  }

  const isUnder = (...keys: string[]): boolean => keys.some((key) => path.includes(key));
  const cause = `Pulumi reads ${written.slice(0, 40)} as ${String(value)}.`;
  if (isUnder("labels", "taints")) return `${cause} ${fix}`;
  // TRUE means true to any flag, and a secret must not be quoted back.
  if (typeof value === "boolean" || isSecretKey(String(path.at(-1)))) return undefined;
  if (isUnder("extraArgs", "kubernetesVersion", "versions")) return `${cause} ${fix}`;
  // Other programs' settings include file modes, which are meant as octal.
  const isOctalByMistake = /^0\d/.test(written) && Number(written) !== value && !isUnder("config");
  return isOctalByMistake ? `${cause} Remove the leading zero.` : undefined;
}

/** Quotes nothing, since any value of an add-on may be a secret. */
function explainInAddon(written: string, path: Path): string | undefined {
  const isFileMode = /^0o?[0-7]+$/.test(written) && /mode|mask|perm/i.test(String(path.at(-1)));
  return isFileMode
    ? undefined
    : "is a number that Pulumi would respell, as it does 1.10 and 010. Put it in quotes, or write it as a plain decimal without spare zeros.";
}
