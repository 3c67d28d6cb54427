// Downloads by the machine that runs Keelson: a bundle's files and images, and charts.
import { getCACertificates } from "node:tls";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";

export interface HttpOptions {
  /** Trusted beside Node's own CAs, in PEM form. */
  readonly authorities: readonly string[];
  /** Adjusts how the proxy variables apply. */
  readonly proxy?: Pick<EnvHttpProxyAgent.Options, "noProxy" | "proxyTunnel">;
  /** What the user can do about an untrusted certificate, a refused login and a wrong name. */
  readonly fixes: Readonly<Record<"certificate" | "login" | "name", string>>;
  readonly errorOf: (message: string, isTransient: boolean) => Error;
}

export class Http {
  readonly #options: HttpOptions;
  readonly #dispatcher: EnvHttpProxyAgent;

  static async use<Result>(
    options: HttpOptions,
    work: (http: Http) => Promise<Result>,
  ): Promise<Result> {
    const http = new Http(options);
    return work(http).finally(() => http.#dispatcher.destroy());
  }

  private constructor(options: HttpOptions) {
    this.#options = options;
    const tls = { ca: [...getCACertificates(), ...options.authorities] };
    const settings = { ...options.proxy, connect: tls, requestTls: tls, proxyTls: tls };
    try {
      this.#dispatcher = new EnvHttpProxyAgent(settings);
    } catch {
      // The library's message could quote the URL, password and all.
      const fix = "Write it as in http://proxy.example:3128.";
      throw options.errorOf(`HTTPS_PROXY or HTTP_PROXY is not a URL. ${fix}`, false);
    }
  }

  /** The message leaves out the URL's login and its query, which may hold a token. */
  fault(url: string, text: string, isTransient = false): Error {
    return this.#options.errorOf(
      `${url.replace(/\?.*|(?<=^\w+:\/\/)[^/]*@/g, "")} ${text}`,
      isTransient,
    );
  }

  /** Follows redirects, and drops the Authorization header when one leads to another origin. */
  async request(url: string, more: Record<string, string> = {}): Promise<Response> {
    // fetch's error would quote the login.
    if (/^\w+:\/\/[^/]*@/.test(url))
      throw this.fault(url, `has a login in it. ${this.#options.fixes.login}`);
    // Checksums are of the published bytes, and fetch would decompress a gzip-encoded response.
    const headers = { "accept-encoding": "identity", ...more };
    return fetch(url, { dispatcher: this.#dispatcher, headers }).catch((error: unknown) => {
      const cause = causeOf(error);
      const fix = cause.includes("certificate")
        ? this.#options.fixes.certificate
        : "Check this machine's route to it, and HTTPS_PROXY.";
      throw this.fault(url, `cannot be reached (${cause}). ${fix}`, true);
    });
  }

  async requireOk(response: Response, url: string): Promise<Response> {
    const { ok, status, body } = response;
    if (ok) return response;
    await body?.cancel();
    const isTransient = status >= 500 || status === 429;
    const fix = this.#options.fixes[[401, 403].includes(status) ? "login" : "name"];
    const text = `answered with status ${status}. ${isTransient ? "Try again later." : fix}`;
    throw this.fault(url, text, isTransient);
  }

  async get(url: string, headers?: Record<string, string>): Promise<Response> {
    return this.requireOk(await this.request(url, headers), url);
  }

  async *stream(response: Response, url: string): AsyncIterable<Uint8Array> {
    try {
      yield* response.body ?? [];
    } catch (error) {
      throw this.fault(url, `was cut off (${causeOf(error)}), and was not kept. Try again.`, true);
    }
  }

  async read(response: Response, url: string, mostBytes = 4 * 2 ** 20): Promise<Buffer> {
    const chunks = [];
    let size = 0;
    for await (const chunk of this.stream(response, url)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= mostBytes) continue;
      const text = `is too large: the limit is ${mostBytes >> 20} MiB. Check the server or proxy.`;
      throw this.fault(url, text);
    }
    return Buffer.concat(chunks);
  }
}

/** Empty without a user name. */
export function basicAuth(
  login?: Partial<Record<"username" | "password", string>>,
): Record<string, string> {
  const { username, password = "" } = login ?? {};
  const encoded = Buffer.from(`${username ?? ""}:${password}`).toString("base64");
  return username ? { authorization: `Basic ${encoded}` } : {};
}

function causeOf(error: unknown): string {
  const { cause, message, code } = error as NodeJS.ErrnoException;
  return cause instanceof Error ? causeOf(cause) : message.trim() || String(code);
}
