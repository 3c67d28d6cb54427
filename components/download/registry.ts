// The pull side of the OCI distribution API.
import type { Response } from "undici";
import { z } from "zod";
import { fromJsonText } from "../spec/index.ts";
import type { Http } from "./http.ts";

export interface Endpoint {
  /** The server's URL. */
  readonly base: string;
  readonly name: string;
  /** Tells a mirror which registry it mirrors. */
  readonly query?: string;
  /** The credentials, as headers. */
  readonly login: Record<string, string>;
}

const grant = z.object({ token: z.string().optional(), access_token: z.string().optional() });

export const registryUrl = (registry: string): string =>
  `https://${registry === "docker.io" ? "registry-1.docker.io" : registry}`;

/** One repository on one server. */
export class Repository {
  readonly http: Http;
  readonly #endpoint: Endpoint;
  #authorization: Record<string, string> = {};

  constructor(endpoint: Endpoint, http: Http) {
    this.http = http;
    this.#endpoint = endpoint;
  }

  url(path: string): string {
    return `${this.#endpoint.base}/v2/${this.#endpoint.name}/${path}`;
  }

  /** Logs in on each 401, since a token may expire between requests. */
  async get(path: string, accept = "*/*"): Promise<Response> {
    const url = this.url(path);
    const request = (): Promise<Response> =>
      this.http.request(url + (this.#endpoint.query ?? ""), { accept, ...this.#authorization });
    let response = await request();
    // A 401 from another origin, after a redirect, must not get the credentials.
    if (response.status === 401 && new URL(response.url).origin === new URL(url).origin) {
      await response.body?.cancel();
      this.#authorization = await this.#authorize(response.headers.get("www-authenticate") ?? "");
      response = await request();
    }
    return this.http.requireOk(response, url);
  }

  async #authorize(challenge: string): Promise<Record<string, string>> {
    const { base, name, login } = this.#endpoint;
    if (!/^bearer /i.test(challenge)) return login;
    const field = (name: string): string | undefined =>
      new RegExp(`\\b${name}="([^"]*)"`, "i").exec(challenge)?.[1];
    const realm = URL.parse(field("realm") ?? "");
    if (realm === null || ![new URL(base).protocol, "https:"].includes(realm.protocol)) {
      throw this.http.fault(base, "names no safe place to log in. Check its token service.");
    }
    const service = field("service");
    if (service !== undefined) realm.searchParams.set("service", service);
    realm.searchParams.set("scope", field("scope") ?? `repository:${name}:pull`);

    const body = await this.http.read(await this.http.get(realm.href, login), realm.href);
    const { data } = grant.safeParse(fromJsonText(body.toString()));
    // fetch's error would quote a token that no header can hold.
    const token = [data?.token, data?.access_token].find((text = "") => /^[!-~]+$/.test(text));
    if (token !== undefined) return { authorization: `Bearer ${token}` };
    throw this.http.fault(realm.origin, "gave no token. Check the name and the login.");
  }
}
