// Requests to a chart's repository or registry.
import { getCACertificates } from "node:tls";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import { largestChart } from "./chart-files.ts";
import { HookError } from "./error.ts";

/** Follows redirects, and drops the credentials on a redirect to another server. */
export type Get = (url: URL, headers: Record<string, string | undefined>) => Promise<Response>;

/** As Helm does: with the system's CAs, and by the proxy variables except to this machine. */
export async function withHttp<Result>(work: (get: Get) => Promise<Result>): Promise<Result> {
  const tls = { ca: [...getCACertificates(), ...getCACertificates("system")] };
  const direct = process.env.NO_PROXY ?? process.env.no_proxy ?? "";
  const noProxy = direct === "*" ? direct : `${direct},localhost,127.0.0.1,[::1]`;
  const dispatcher = new EnvHttpProxyAgent({
    connect: tls,
    requestTls: tls,
    proxyTunnel: false,
    noProxy,
  });
  const get: Get = (url, more) => {
    // fetch would unpack an archive that is marked as packed.
    const all = Object.entries<string | undefined>({ "accept-encoding": "identity", ...more });
    const headers = all.filter((header): header is [string, string] => header[1] !== undefined);
    return fetch(url, { dispatcher, headers }).catch((error: unknown) => {
      const { code = "no answer" } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
      throw new HookError(
        `${shown(url)} cannot be reached (${code}). Check this machine's route to it, HTTPS_PROXY, and that the system trusts its CA.`,
      );
    });
  };
  try {
    return await work(get);
  } finally {
    await dispatcher.destroy();
  }
}

export async function bodyOf({ ok, status, body }: Response, url: URL): Promise<Buffer> {
  if (!ok) {
    const fix = [401, 403].includes(status)
      ? "Give its username and password in addonSecrets."
      : "Check its repository, name and version.";
    throw new HookError(`${shown(url)} answered with status ${status}. ${fix}`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      if (size > largestChart) break;
      chunks.push(chunk);
    }
  } catch {
    throw new HookError(`${shown(url)} was cut off. Run pulumi up again.`);
  }
  if (size > largestChart) {
    throw new HookError(`${shown(url)} is larger than 100 MiB, Helm's limit.`);
  }
  return Buffer.concat(chunks);
}

/** A query may hold a token. */
export const shown = ({ origin, pathname }: URL): string => origin + pathname;
