// The way to a port: straight from this machine, or through a bastion.
import { connect, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Bastion } from "../../spec/index.ts";
import { bastionKeyOf, holdBastionTo } from "./bastion-pins.ts";
import { logIn, type Session } from "./handshake.ts";
import type { ConnectionFailure } from "./login.ts";

export interface Destination {
  readonly host: string;
  readonly port: number;
  readonly bastion?: Bastion | undefined;
}

export interface DialFailure extends ConnectionFailure {
  /** What the network said, if it said anything that holds for all ports or just this one. */
  readonly answer?: "refused" | "no-route";
}

const bastionTimeout = 5000;

/** The stream does not keep the process alive, so a caller that waits on it needs a timer. */
export function dial(to: Destination, timeout: number): Promise<Duplex | DialFailure> {
  return to.bastion ? dialThrough(to.bastion, to, timeout) : dialStraight(to, timeout);
}

function dialStraight({ host, port }: Destination, timeout: number): Promise<Socket | DialFailure> {
  const keepAlive = { keepAlive: true, keepAliveInitialDelay: 15_000 };
  const socket = connect({ host, port, timeout, noDelay: true, ...keepAlive });
  return new Promise((resolve) => {
    socket.on("connect", () => {
      resolve(socket.setTimeout(0).unref());
    });
    socket.on("timeout", () => {
      socket.destroy();
      resolve(silence(timeout));
    });
    socket.on("error", ({ code = "", message }: NodeJS.ErrnoException) => {
      const answer = ({ ECONNREFUSED: "refused", ENETUNREACH: "no-route" } as const)[code];
      resolve({ kind: "unreachable", detail: message || code, answer });
    });
  });
}

async function dialThrough(
  bastion: Bastion,
  { host, port }: Destination,
  timeout: number,
): Promise<Duplex | DialFailure> {
  const session = await sessionWith(bastion);
  if ("kind" in session) return { ...session, failedAtBastion: true };
  const { client, hostKey } = session;
  // The session may be that of another cluster in this process.
  if (!holdBastionTo(bastion, hostKey)) {
    return { kind: "host-key-mismatch", detail: hostKey, failedAtBastion: true };
  }
  return new Promise((resolve) => {
    let isLate = false;
    const deadline = setTimeout(() => {
      isLate = true;
      resolve(silence(timeout));
    }, timeout);
    const settle = (error: Error | undefined, channel?: Duplex): void => {
      clearTimeout(deadline);
      if (isLate) channel?.destroy();
      else resolve(channel ?? notForwarded(error));
    };
    try {
      client.forwardOut("127.0.0.1", 0, host, port, settle);
    } catch (error) {
      // The session has just ended.
      settle(error as Error);
    }
  });
}

function silence(timeout: number): DialFailure {
  return { kind: "unreachable", detail: `no answer in ${timeout / 1000} seconds` };
}

/** RFC 4254's SSH_OPEN_ADMINISTRATIVELY_PROHIBITED. */
const prohibited = 1;

function notForwarded(error: (Error & { reason?: unknown }) | undefined): DialFailure {
  const detail = error?.message.replace("(SSH) Channel open failure: ", "") ?? "";
  if (error?.reason === prohibited) return { kind: "forwarding", detail, failedAtBastion: true };
  return { kind: "unreachable", detail, answer: /refused/i.test(detail) ? "refused" : undefined };
}

/** One for all nodes behind a bastion, since many logins at once would trip its MaxStartups. */
const sessions = new Map<string, Promise<Session | ConnectionFailure>>();

function sessionWith(bastion: Bastion): Promise<Session | ConnectionFailure> {
  const key = JSON.stringify(bastion);
  const session = sessions.get(key) ?? openSession(bastion, () => sessions.delete(key));
  sessions.set(key, session);
  return session;
}

async function openSession(
  bastion: Bastion,
  forget: () => void,
): Promise<Session | ConnectionFailure> {
  const session = await logIn(bastion, () => dialStraight(bastion, bastionTimeout), {
    pinned: bastionKeyOf(bastion),
  });
  if ("kind" in session) forget();
  else session.client.on("close", forget);
  return session;
}
