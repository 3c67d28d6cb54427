// What the operator's known_hosts files say of a host. OpenSSH's own ssh-keygen reads them.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import ssh2 from "ssh2";
import type { ConnectionFailure } from "./login.ts";

export interface KnownKey {
  /** In authorized_keys format. */
  readonly key: string;
  readonly isRevoked: boolean;
  /** The host as known_hosts spells it. */
  readonly name: string;
  readonly file: string;
  readonly line: number;
}

interface Address {
  readonly host: string;
  readonly port: number;
}

/** As `ssh-keygen -l` prints it. */
export function keyFingerprint(key: string): string {
  const bytes = Buffer.from(key.split(" ")[1] ?? "", "base64");
  return `SHA256:${createHash("sha256").update(bytes).digest("base64").replace(/=+$/, "")}`;
}

export async function knownKeysOf(address: Address): Promise<KnownKey[] | ConnectionFailure> {
  const name = address.port === 22 ? address.host : `[${address.host}]:${address.port}`;
  try {
    return (await Promise.all(knownHostsFiles().map((file) => lookUp(name, file)))).flat();
  } catch (error) {
    return { kind: "known-hosts-unread", detail: (error as Error).message };
  }
}

function knownHostsFiles(): string[] {
  const chosen = process.env.KEELSON_KNOWN_HOSTS;
  if (chosen) return chosen.split(delimiter).filter(Boolean);
  return [join(homedir(), ".ssh", "known_hosts"), "/etc/ssh/ssh_known_hosts"]
    .flatMap((file) => [file, `${file}2`])
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** A run visits each host several times. */
const answers = new Map<string, Promise<KnownKey[]>>();

async function lookUp(name: string, file: string): Promise<KnownKey[]> {
  const { size, ctimeMs } = statSync(file);
  if (size === 0) return [];
  const question = JSON.stringify([name, file, size, ctimeMs]);
  const answer = answers.get(question) ?? askKeygen(name, file);
  answers.set(question, answer);
  return answer;
}

async function askKeygen(name: string, file: string): Promise<KnownKey[]> {
  const output = await new Promise<string>((resolve, reject) => {
    execFile("ssh-keygen", ["-F", name, "-f", file], (error, stdout, stderr) => {
      // It ends with 1 if the host is not listed.
      if (error === null || error.code === 1) resolve(stdout);
      else reject(new Error(`${file}: ${stderr.trim() || error.message}`));
    });
  });
  const entries = output.matchAll(
    /^# Host .* found: line (\d+).*\n\s*(@\S+\s+)?\S+\s+(\S+)\s+(\S+)/gm,
  );
  return [...entries].flatMap(([, line, marker = "", type = "", encoded = ""]) => {
    const key = `${type} ${encoded}`;
    // An authority's key is no host's. OpenSSH too passes over a damaged line.
    if (marker.startsWith("@cert-authority") || ssh2.utils.parseKey(key) instanceof Error)
      return [];
    return [{ key, isRevoked: marker !== "", name, file, line: Number(line) }];
  });
}

export function contradiction(seen: string, { name, file, line }: KnownKey): ConnectionFailure {
  const detail = `is not the one in line ${line} of ${file}; someone may be intercepting the connection. It showed ${keyFingerprint(seen)}. If the host was reinstalled, compare that with \`ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub\` on its console, then run \`ssh-keygen -R '${name}' -f '${file}'\`.`;
  return { kind: "known-hosts", detail };
}

export function revocation({ key, file, line }: KnownKey): ConnectionFailure {
  const detail = `is ${keyFingerprint(key)}, which line ${line} of ${file} revokes. Give the host a new key.`;
  return { kind: "known-hosts", detail };
}
