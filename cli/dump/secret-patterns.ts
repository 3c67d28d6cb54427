// How secrets look in text. Where a pattern has the group `secret`, only that is hidden.
const raw = String.raw;

const keyKinds = "api|access|secret|private|encryption|signing|master|license|client|account|ssh";
const words =
  "pass(?:word|wd|phrase)?|pwd|_pw|secret|token|credential|auth|authorization|cookie|signature|dsn";
/** The end of a name, so that `--token-file` and `secretName` stay readable. */
const name = raw`(?:${words}|(?:${keyKinds}|[-_.])key)s?(?:[-_]?(?:data|value|string|base|\d+))?`;
const harmless = raw`(?:true|false|null)(?![^\s"',}])|/(?:etc|var|run)/`;
const unlessHarmless = raw`(?!\\*["']?(?:${harmless}))`;
const quoted = raw`\\+".*?\\+"|"(?:[^"\\\n]|\\.){0,4096}"|'[^'\n]*'|\[[^\]\n]{0,4096}\]`;
const value = raw`${unlessHarmless}(?<secret>(?:${quoted})(?=[\s,;)}\]"]|$)|(?:Bearer |Basic )?\S+)`;
const quote = raw`\\*["']?`;
const base64 = "[A-Za-z0-9+/]";
const longBase64 = raw`(?<!${base64})(?=${base64}{60})(?=${base64}*[A-Z])(?=${base64}*[a-z])${base64}+=*`;
const keyArmor = "[A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----";

const assignment = (sign: string): string =>
  raw`${name}${quote}[ \t]*(?:${sign})[ \t]*(?![ \t])${value}`;

const settingPatterns = [
  assignment(":=|:"),
  // A line of a configuration file, whose value may have spaces or be a YAML block.
  raw`^(?:\d{4}-\S+ )?(?<indent>[ \t]{0,80})(?:- |export )?["']?[\w.-]{0,80}${name}["']?[ \t]*[:=][ \t]*${unlessHarmless}` +
    raw`(?<secret>[|>][-+\d]*(?:\s*\n\k<indent>[ \t].*){1,2000}|[^\s"'].*)`,
];

const caseInsensitivePatterns = [
  assignment("=>|:=|="),
  raw`--[\w-]{0,80}${name}(?:["'],)?\s+(?:- )?(?!["']?-)${value}`,
  raw`name${quote}: *${quote}[\w.-]{0,80}${name}${quote},?\s*${quote}value${quote}: *(?! )${value}`,
  raw`<[\w.-]{0,80}${name}>(?<secret>[^<\n]+)</`,
  raw`://[^\s:/@]{0,256}:(?<secret>[^\s/]{1,512})@`,
  raw`\bBearer +(?<secret>[\w.~+/=-]{16,})`,
  raw`\bcurl\b.{0,300}? (?:-u|--user)[ =]?["']?[^\s:]{1,256}:(?<secret>\S+)`,
];

const caseSensitivePatterns = [
  raw`-----BEGIN ${keyArmor}[^]{0,16384}?-----END ${keyArmor}`,
  // A log may begin inside a key, whose last line is a short one.
  raw`-----END ${keyArmor}(?<=(?<secret>[A-Za-z0-9+/=]+)\r?\n.{0,200})`,
  // Any other line of a key, a key in a kubeconfig, a Helm release. Hexadecimal digests stay.
  longBase64,
  // 32 bytes, as in an encryption configuration.
  raw`(?<!${base64})${base64}{43}=(?![\w"'/])|(?<!${base64})${base64}{43}=(?=["'](?:[\s,}]|$))`,
  raw`\beyJ[\w-]{8,}\.[\w-]*\.[\w-]*`,
  // A bootstrap token.
  raw`(?<![\w.-])[a-z0-9]{6}\.(?<secret>[a-z0-9]{16})(?![\w-]|\.\w)`,
  raw`\b(?:A[KS]IA[A-Z0-9]{16}|(?:gh[opsur]_|github_pat_|glpat-|xox[abprs]-)[\w-]{16,})`,
  raw`\bmysql\w*\b.{0,300}? -p(?<secret>\S+)`,
  // The kubelet quotes a container that it cannot start.
  raw`EnvVar\{Name:[^,]{0,256},Value:(?<secret>.{0,4096}?),ValueFrom:`,
];

/** For sentences, in which a word before a colon is no setting. */
export const prosePatterns: readonly RegExp[] = [
  ...caseInsensitivePatterns.map((source) => new RegExp(source, "dgim")),
  ...caseSensitivePatterns.map((source) => new RegExp(source, "dgm")),
];

export const secretPatterns: readonly RegExp[] = [
  ...settingPatterns.map((source) => new RegExp(source, "dgim")),
  ...prosePatterns,
];

const onlyLongBase64 = new RegExp(`^${longBase64}$`);
const secretName = new RegExp(`${name}$`, "i");
const harmlessValue = new RegExp(`^(?:${harmless}|$)`);

export function isLongBase64(text: string): boolean {
  return onlyLongBase64.test(text);
}

/** Whether a field, variable or flag of this name holds a secret, if it has this value. */
export function isSecretEntry(key: string, text: string): boolean {
  return secretName.test(key) && !harmlessValue.test(text);
}
