import tls from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from "undici";
import { certificatesIn } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { TransientError } from "../retry.ts";

const maxSmallBodyBytes = 4 * 2 ** 20;

/** The client uses the proxy variables, and trusts `authority`, a PEM text, beside the default CAs. */
export async function withClient<Result>(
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

/** fetch follows redirects, and drops the Authorization header when one leads to another origin. */
export async function get(
  dispatcher: Dispatcher,
  url: string,
  headers: Record<string, string> = {},
): Promise<Response> {
  try {
    // Checksums are of the published bytes, and fetch would decompress a gzip-encoded response.
    return await fetch(url, { dispatcher, headers: { ...headers, "accept-encoding": "identity" } });
  } catch (error) {
    const cause = causeOf(error);
    const fix = cause.includes("certificate")
      ? "Give the server's CA in the stack file, or in NODE_EXTRA_CA_CERTS."
      : "Check this machine's route to it, and HTTPS_PROXY.";
    throw new TransientError(`${withoutQuery(url)} cannot be reached (${cause}). ${fix}`);
  }
}

export async function* bodyOf(response: Response, url: string): AsyncIterable<Uint8Array> {
  try {
    yield* response.body ?? [];
  } catch (error) {
    throw new TransientError(
      `${withoutQuery(url)} was cut off (${causeOf(error)}), and was not kept. Run keelson bundle again.`,
    );
  }
}

export async function smallBodyOf(response: Response, url: string): Promise<Buffer> {
  const chunks = [];
  let size = 0;
  for await (const chunk of bodyOf(response, url)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxSmallBodyBytes) {
      throw new Failure(
        `${withoutQuery(url)} is too large for what it should be. Check the mirror or proxy.`,
      );
    }
  }
  return Buffer.concat(chunks);
}

export async function requireOk(response: Response, url: string, fix: string): Promise<Response> {
  if (response.ok) return response;
  await response.body?.cancel();
  const answer = `${withoutQuery(url)} answered with status ${response.status}.`;
  if (response.status < 500 && response.status !== 429) throw new Failure(`${answer} ${fix}`);
  throw new TransientError(`${answer} Try again later.`);
}

/** A query may hold a token. */
const withoutQuery = (url: string): string => url.replace(/\?.*/, "");

function causeOf(error: unknown): string {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return cause instanceof Error ? causeOf(cause) : message.trim() || String(code);
}
