// Credentials of the cluster, copied so that a test can try them again after a rotation.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { controlPlaneNames } from "./cluster.ts";
import { answerTo } from "./tls-probes.ts";

export const pkiFile = (stack, name) => stack.on("cp-1", `cat /etc/kubernetes/pki/${name}`);

export const bearer = (token) => ({ headers: [`Authorization: Bearer ${token.trim()}`] });

export const controlPlaneUrls = (stack, port = 6443) =>
  controlPlaneNames(stack).map((name) => `https://${stack.settings.nodes[name].address}:${port}`);

/** One client of each CA, and a token of the service account `default`. */
export async function currentCallers(stack) {
  const { user } = parse(readFileSync(stack.kubeconfig, "utf8")).users[0];
  const pair = async (stem) => ({
    cert: await pkiFile(stack, `${stem}.crt`),
    key: await pkiFile(stack, `${stem}.key`),
  });
  return {
    admin: { cert: atob(user["client-certificate-data"]), key: atob(user["client-key-data"]) },
    frontProxy: { ...(await pair("front-proxy-client")), headers: ["X-Remote-User: visitor"] },
    token: bearer(await stack.kubectl("create", "token", "default", "--duration=6h")),
    etcd: await pair("apiserver-etcd-client"),
  };
}

async function answers(stack, { port, path, authority }, caller) {
  const ca = caller.ca ?? (await pkiFile(stack, authority));
  const ask = (url) => answerTo(stack, url + path, { ...caller, ca });
  return Promise.all(controlPlaneUrls(stack, port).map(ask));
}

/** From each API server: 200 if it knows the caller, whatever its rights, and 401 if not. */
export const apiAnswers = (stack, caller) =>
  answers(stack, { port: 6443, path: "/api", authority: "ca.crt" }, caller);

export const etcdAnswers = (stack, caller) =>
  answers(stack, { port: 2379, path: "/version", authority: "etcd/ca.crt" }, caller);

/** By the names of `currentCallers`. */
export async function answersToAll(stack, { admin, frontProxy, token, etcd }) {
  return {
    admin: await apiAnswers(stack, admin),
    frontProxy: await apiAnswers(stack, frontProxy),
    token: await apiAnswers(stack, token),
    etcd: await etcdAnswers(stack, etcd),
  };
}
