import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from "undici";
import { certificatesIn } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";

/** A fault of the network or of a server, which the next try may not meet. */
export class PassingFailure extends Failure {}

const largestText = 4 * 2 ** 20;

/** Connections that heed the proxy variables, and trust a CA of the stack file beside the usual roots. */
export async function connected<Result>(
  authority: string | undefined,
  work: (client: Dispatcher) => Promise<Result>,
): Promise<Result> {
  const client = clientFor(authority);
  try {
    return await work(client);
  } finally {
    await client.destroy();
  }
}

function clientFor(authority: string | undefined): Dispatcher {
  const trust =
    authority === undefined
      ? {}
      : { ca: [...tls.getCACertificates(), ...certificatesIn(authority).map(String)] };
  try {
    return new EnvHttpProxyAgent({ connect: trust, requestTls: trust, proxyTls: trust });
  } catch {
    // The library's message could quote the URL, password and all.
    throw new Failure(
      "HTTPS_PROXY or HTTP_PROXY is not a URL. Write it as in http://proxy.example:3128.",
    );
  }
}

/** Follows redirects, and leaves the login behind when one leads to another server. */
export async function get(
  dispatcher: Dispatcher,
  url: string,
  headers: Record<string, string> = {},
): Promise<Response> {
  try {
    // Checksums are of the bytes as published, which fetch would unpack if they were marked as packed.
    return await fetch(url, { dispatcher, headers: { ...headers, "accept-encoding": "identity" } });
  } catch (error) {
    const cause = causeOf(error);
    const fix = cause.includes("certificate")
      ? "Give the server's CA in the stack file, or in NODE_EXTRA_CA_CERTS."
      : "Check this machine's route to it, and HTTPS_PROXY.";
    throw new PassingFailure(`${shown(url)} cannot be reached (${cause}). ${fix}`);
  }
}

export async function* bodyOf(response: Response, url: string): AsyncIterable<Uint8Array> {
  try {
    yield* response.body ?? [];
  } catch (error) {
    throw new PassingFailure(
      `${shown(url)} was cut off (${causeOf(error)}), and was not kept. Run keelson bundle again.`,
    );
  }
}

export async function smallBodyOf(response: Response, url: string): Promise<Buffer> {
  const chunks = [];
  let size = 0;
  for await (const chunk of bodyOf(response, url)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > largestText) {
      throw new Failure(
        `${shown(url)} is too large for what it should be. Check the mirror or proxy.`,
      );
    }
  }
  return Buffer.concat(chunks);
}

export async function requireOk(response: Response, url: string, fix: string): Promise<Response> {
  if (response.ok) return response;
  await response.body?.cancel();
  const answer = `${shown(url)} answered with status ${response.status}.`;
  const isPassing = response.status >= 500 || response.status === 429;
  throw isPassing
    ? new PassingFailure(`${answer} Try again later.`)
    : new Failure(`${answer} ${fix}`);
}

/** Servers drop and throttle requests. `pause` is in milliseconds. */
export async function persistently<Result>(
  attempt: () => Promise<Result>,
  pause: number,
): Promise<Result> {
  for (const factor of [1, 2]) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof PassingFailure)) throw error;
      await sleep(factor * pause);
    }
  }
  return attempt();
}

const shown = (url: string): string => url.replace(/\?.*/, "");

function causeOf(error: unknown): string {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return cause instanceof Error ? causeOf(cause) : message.trim() || String(code);
}
