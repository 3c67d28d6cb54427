import { z } from "zod";
import { quote } from "../problems.ts";
import { matching, onOrOff, type Refuse, section, text, wholeNumber } from "./fields.ts";
import { normaliseHost } from "./names.ts";

const sshDefaults = { port: 22, user: "root" } as const;

const howToSet = "Set it with `pulumi config set --secret --path ssh.privateKey < FILE`.";

/** No message here may quote the value. */
function readPrivateKey(written: string, refuse: Refuse): string {
  const lines = written.trim().split(/\r\n?|\n/);
  const key = lines.map((line) => `${line.trim()}\n`).join("");
  const label = /^-----BEGIN ([A-Z\d ]*(?:PRIVATE KEY|PARAMETERS))-----/.exec(key)?.[1];
  if (/^(ssh-|ecdsa-|sk-)\S+ AAAA|^-+ ?BEGIN [A-Z\d ]*PUBLIC KEY/.test(key)) {
    return refuse(`is a public key. Use the private one, the file without .pub. ${howToSet}`);
  }
  if (key.startsWith("PuTTY-")) {
    return refuse("is a PuTTY key. Convert it with `puttygen FILE -O private-openssh -o OUT`.");
  }
  if (label === undefined) {
    const isPath = lines.length === 1 && /^[~./$]|^\w:\\|id_\w+$|\.(pem|key)$/.test(key.trim());
    const cause = isPath ? "is a path, not the key's own text" : "is not a PEM or OpenSSH key";
    return refuse(`${cause}. ${howToSet}`);
  }
  if (!key.startsWith(`-----BEGIN ${label}-----\n`)) {
    return refuse(`has lost its line breaks. ${howToSet}`);
  }
  return /\n-----END [A-Z\d ]*PRIVATE KEY-----\n$/.test(key)
    ? key
    : refuse(`is cut short: its last line is not the END line. ${howToSet}`);
}

/** The length of each type's key in SSH's wire format. */
const hostKeyBytes = new Map([
  ["ssh-ed25519", 51],
  ["ecdsa-sha2-nistp256", 104],
  ["ecdsa-sha2-nistp384", 136],
  ["ecdsa-sha2-nistp521", 172],
]);

/** Takes a line of a .pub file, of known_hosts or of ssh-keyscan. */
function readHostKey(written: string, refuse: Refuse): string {
  const fix = "Use the line in the host's /etc/ssh/ssh_host_ed25519_key.pub.";
  const [, type = "", encoded = ""] =
    /(?:^|\s)((?:ssh|ecdsa)-[\w-]+)\s+([A-Za-z\d+/]+=*)(?:\s|$)/.exec(written) ?? [];
  if (!type) return refuse(`is not a public key in the form "TYPE BASE64". ${fix}`);
  if (!hostKeyBytes.has(type)) {
    return refuse(`is of type ${quote(type)}, but only ed25519 and ecdsa keys work. ${fix}`);
  }
  const bytes = Buffer.from(encoded, "base64");
  return bytes.length === hostKeyBytes.get(type) && bytes.includes(type)
    ? `${type} ${bytes.toString("base64")}`
    : refuse(`is not a whole ${type} key. ${fix}`);
}

const port = wholeNumber(1, 65535);
const user = matching(
  /^\w[-\w.@\\$]{0,254}$/,
  "a user name",
  'Use letters, digits, "_", "-", "." or "@", as in ubuntu.',
);
const privateKey = text(readPrivateKey).optional();
const privateKeyPassword = z.string().optional();

const host = text(
  (value, refuse) =>
    normaliseHost(value) ??
    refuse(
      `${quote(value)} is not a host name or an IP address. Give the host alone; user and port have their own keys.`,
    ),
);
const hostKey = text(readHostKey).optional();

const bastion = section({
  host: host.describe("The name or address of the host through which SSH and the API are reached."),
  port: port.prefault(sshDefaults.port).describe("The bastion's SSH port."),
  user: user.optional().describe("The login there, if not `ssh.user`. It needs no sudo or shell."),
  privateKey: privateKey.describe("The key for the bastion, if not `ssh.privateKey`."),
  privateKeyPassword: privateKeyPassword.describe("That key's passphrase, as a Pulumi secret."),
  hostKey: hostKey.describe(
    "The bastion's public key, ed25519 or ecdsa, as `TYPE BASE64`. Without one, the key seen at first contact is pinned.",
  ),
}).optional();

export const sshFields = {
  port: port.prefault(sshDefaults.port).describe("The SSH port."),
  user: user
    .prefault(sshDefaults.user)
    .describe("The login: root, or a user whose sudo asks for no password."),
  privateKey: privateKey.describe(
    "The private key's text, as a Pulumi secret. Without one, the SSH agent is used.",
  ),
  privateKeyPassword: privateKeyPassword.describe("The key's passphrase, as a Pulumi secret."),
  bastion,
};

export const nodeSshFields = {
  host: host.optional().describe("Where SSH reaches the node, if not at its `address`."),
  port: port.optional().describe("Overrides `ssh.port`."),
  user: user.optional().describe("Overrides `ssh.user`."),
  privateKey: privateKey.describe("Overrides `ssh.privateKey`."),
  privateKeyPassword: privateKeyPassword.describe("Overrides `ssh.privateKeyPassword`."),
  hostKey: hostKey.describe(
    "The host's public key, ed25519 or ecdsa, as `TYPE BASE64`. Without one, the key seen at first contact is pinned.",
  ),
  bastion,
  direct: onOrOff.optional().describe("Whether to reach this node without any bastion."),
};

export const ssh = section(sshFields);
export const nodeSsh = section(nodeSshFields);
