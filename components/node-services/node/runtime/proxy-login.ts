import * as pulumi from "@pulumi/pulumi";
import type { Secret } from "../../../engine/feature.ts";
import { howToSetProxyPassword, type Spec } from "../../../spec/index.ts";
import { proxyFiles, proxyVariables } from "./render-proxy.ts";

/** The proxy's URL with its login, the same for every node. */
export function proxyLogin(spec: Spec): Secret[] {
  if (spec.proxy?.username === undefined) return [];
  const { url, username, password } = spec.proxy;
  if (password === undefined) {
    throw new pulumi.RunError(`proxy.password: is missing. ${howToSetProxyPassword}`);
  }
  const text = proxyVariables(url.replace("//", `//${encode(username)}:${encode(password)}@`));
  return [{ name: "proxy-login", text, files: [{ unit: "runtime", path: proxyFiles.login }] }];
}

/** Leaves nothing that systemd, bash or curl's configuration gives a meaning to. */
function encode(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*~]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
}
