import ssh2 from "ssh2";
import type { NodeSpec } from "../spec/index.ts";
import { type ConnectionFailure, loginOf } from "./login.ts";

export interface Answer {
  /** In authorized_keys format. */
  readonly hostKey: string;
  readonly exitCode: number | undefined;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Exchange {
  /** Judges the host's key at the handshake, before the login. */
  readonly accepts: (hostKey: string) => boolean;
  /** In milliseconds, from the start or from the last call of `progress`. */
  readonly timeout: number;
  /** Milliseconds between probes. Three that go unanswered end the connection. */
  readonly keepalive?: number;
  /** Feeds the command and ends its input. Returns "stdout" if it reads that itself. */
  readonly attach: (channel: ssh2.ClientChannel, progress: () => void) => "stdout" | undefined;
}

// The command plugin pins an RSA host key with a signature algorithm that OpenSSH refuses.
const hostKeyTypes: ssh2.ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
];
const connectTimeout = 15_000;
const commandTimeout = 90_000;

/**
 * Runs one command. The host's key is reported, not judged: the caller sends nothing secret, and
 * must compare the key with the pinned one before it believes the answer.
 */
export function runOverSsh(
  ssh: NodeSpec["ssh"],
  command: string,
  input: string,
): Promise<Answer | ConnectionFailure> {
  return execute(ssh, command, {
    accepts: () => true,
    timeout: commandTimeout,
    attach: (channel) => void channel.end(input),
  });
}

/** Connects, runs one command, and disconnects. */
export async function execute(
  ssh: NodeSpec["ssh"],
  command: string,
  { accepts, timeout, attach, keepalive = 0 }: Exchange,
): Promise<Answer | ConnectionFailure> {
  const login = await loginOf(ssh);
  if ("kind" in login) return login;
  const client = new ssh2.Client();
  let hostKey = "";
  let deadline: NodeJS.Timeout | undefined;

  return new Promise<Answer | ConnectionFailure>((resolve) => {
    const lose = (detail: string): void => {
      resolve({ kind: "unreachable", detail });
    };
    deadline = setTimeout(lose, timeout, "it stopped answering");
    client.on("error", (error) => {
      resolve(classify(error));
    });
    client.on("close", () => {
      lose("it closed the connection");
    });
    client.on("ready", () => {
      client.exec(command, (error, channel) => {
        if (error) lose(error.message);
        else {
          const taken = attach(channel, () => void deadline?.refresh());
          collect(channel, taken === "stdout", (result) => {
            resolve({ hostKey, ...result });
          });
        }
      });
    });
    client.connect({
      ...login,
      host: ssh.host,
      port: ssh.port,
      username: ssh.user,
      readyTimeout: connectTimeout,
      keepaliveInterval: keepalive,
      algorithms: { serverHostKey: preferring(ssh.hostKey) },
      hostVerifier: (key: Buffer) => {
        hostKey = `${key.toString("ascii", 4, 4 + key.readUInt32BE())} ${key.toString("base64")}`;
        return accepts(hostKey);
      },
    });
    client.setNoDelay(true);
  }).finally(() => {
    clearTimeout(deadline);
    deadline = undefined;
    client.end().destroy();
  });
}

export function explainFailure({ ssh }: NodeSpec, { kind, detail }: ConnectionFailure): string {
  const target = `${ssh.host}:${ssh.port}`;
  return {
    unreachable: `${target} is unreachable over SSH (${detail}). Check that the host is on, and its address, ssh.port and firewall. If it is gone for good, mark it lost: true.`,
    "no-credentials": `there is no key to log in with. Set ssh.privateKey, or start an SSH agent.`,
    "bad-key": `ssh.privateKey cannot be used (${detail}). Check ssh.privateKeyPassword, and that the key is in OpenSSH's format (ssh-keygen -p converts it).`,
    agent: `the SSH agent does not work (${detail}). Start it again, or unset SSH_AUTH_SOCK.`,
    login: `${target} rejected the SSH key for user ${ssh.user}. Check ssh.user, and that the key is in that user's authorized_keys.`,
    "host-key-type": `${target} has no Ed25519 or ECDSA host key. Run ssh-keygen -A there, and restart sshd.`,
  }[kind];
}

function preferring(hostKey = ""): ssh2.ServerHostKeyAlgorithm[] {
  return [
    ...new Set([...hostKeyTypes.filter((type) => hostKey.startsWith(type)), ...hostKeyTypes]),
  ];
}

function collect(
  channel: ssh2.ClientChannel,
  isStdoutTaken: boolean,
  done: (end: Omit<Answer, "hostKey">) => void,
): void {
  let stdout = "";
  let stderr = "";
  if (!isStdoutTaken) channel.on("data", (data: Buffer) => (stdout += data.toString()));
  channel.stderr.on("data", (data: Buffer) => (stderr += data.toString()));
  channel.on("close", (exitCode?: number | null) => {
    done({ exitCode: exitCode ?? undefined, stdout, stderr });
  });
}

function classify({ level, message }: Error & ssh2.ClientErrorExtensions): ConnectionFailure {
  if (level === "client-authentication") return { kind: "login", detail: message };
  if (level === "agent") return { kind: "agent", detail: message };
  if (message.includes("no matching host key")) return { kind: "host-key-type", detail: message };
  return { kind: "unreachable", detail: message };
}
