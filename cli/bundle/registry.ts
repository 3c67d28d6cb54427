// The pull side of the OCI distribution API.
import type { Dispatcher, Response } from "undici";
import { z } from "zod";
import { fromJsonText, type Spec } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { get, requireOk, smallBodyOf } from "./http.ts";
import type { ImageName } from "./image-name.ts";

interface Server {
  readonly base: string;
  /** Tells a mirror which registry it mirrors. */
  readonly query: string;
  /** The credentials, as the value of an Authorization header. */
  readonly basic: string | undefined;
  readonly authority: string | undefined;
}

interface Endpoint {
  readonly server: Server;
  readonly name: string;
}

const tokenResponse = z.object({
  token: z.string().optional(),
  access_token: z.string().optional(),
});
const loginFix = "Check the image's name, and images.credentials.";

/** Where containerd would look, in its order: the mirror, then the registry itself. */
export function endpointsOf(spec: Spec, { registry, repository }: ImageName): Endpoint[] {
  const account = spec.images.credentials[registry];
  const login = account && Buffer.from(`${account.username}:${account.password ?? ""}`);
  const basic = login && `Basic ${login.toString("base64")}`;
  const host = registry === "docker.io" ? "registry-1.docker.io" : registry;
  const authority = spec.images.certificateAuthorities[registry];
  const server = { base: `https://${host}`, query: "", basic, authority };
  const origin = { server, name: repository };
  const url = spec.mirrors.registries[registry];
  if (url === undefined) return [origin];
  // What follows /v2 is a project, which goes before the repository's name.
  const [, base = url, project = ""] = /^(\w+:\/\/.+)\/v2\/(.*)$/.exec(`${url}/`) ?? [];
  const query = `?ns=${encodeURIComponent(registry)}`;
  const mirror = { base, query, basic, authority: spec.mirrors.certificateAuthority };
  return [{ server: mirror, name: project + repository }, origin];
}

/** One image's repository on one server. */
export class Repository {
  readonly #server: Server;
  readonly #name: string;
  readonly #client: Dispatcher;
  #authorization: Record<string, string> = {};

  constructor({ server, name }: Endpoint, client: Dispatcher) {
    this.#client = client;
    this.#server = server;
    this.#name = name;
  }

  url(path: string): string {
    return `${this.#server.base}/v2/${this.#name}/${path}`;
  }

  /** Logs in on each 401, since a token may expire between requests. */
  async get(path: string, accept = "*/*"): Promise<Response> {
    const url = this.url(path);
    const request = (): Promise<Response> =>
      get(this.#client, url + this.#server.query, { accept, ...this.#authorization });
    let response = await request();
    // A 401 from another origin, after a redirect, must not get the credentials.
    if (response.status === 401 && new URL(response.url).origin === new URL(url).origin) {
      await response.body?.cancel();
      const challenge = response.headers.get("www-authenticate") ?? "";
      this.#authorization = headersOf(await this.#authorize(challenge));
      response = await request();
    }
    const isRefused = [401, 403].includes(response.status);
    return requireOk(response, url, isRefused ? loginFix : "Check the image's name and version.");
  }

  async #authorize(challenge: string): Promise<string | undefined> {
    if (!/^bearer /i.test(challenge)) return this.#server.basic;
    const field = (name: string): string | undefined =>
      new RegExp(`\\b${name}="([^"]*)"`, "i").exec(challenge)?.[1];
    const realm = URL.parse(field("realm") ?? "");
    const safeProtocols = [new URL(this.#server.base).protocol, "https:"];
    if (realm === null || !safeProtocols.includes(realm.protocol)) {
      throw new Failure(
        `${this.#server.base} names no safe place to log in. Check its token service.`,
      );
    }
    const service = field("service");
    if (service !== undefined) realm.searchParams.set("service", service);
    realm.searchParams.set("scope", field("scope") ?? `repository:${this.#name}:pull`);

    const response = await get(this.#client, realm.href, headersOf(this.#server.basic));
    await requireOk(response, realm.href, loginFix);
    const token = tokenIn(await smallBodyOf(response, realm.href));
    if (token === undefined) throw new Failure(`${realm.origin} gave no token. ${loginFix}`);
    return `Bearer ${token}`;
  }
}

function headersOf(authorization: string | undefined): Record<string, string> {
  return authorization === undefined ? {} : { authorization };
}

/** Ignores a token that no header can hold, since fetch's error would quote the token. */
function tokenIn(body: Buffer): string | undefined {
  const { data } = tokenResponse.safeParse(fromJsonText(body.toString()));
  return [data?.token, data?.access_token].find((text = "") => /^[!-~]+$/.test(text));
}
