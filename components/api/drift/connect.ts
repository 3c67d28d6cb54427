import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import pLimit from "p-limit";
import { parse } from "yaml";
import type { Send } from "../../cluster/api-request.ts";
import { NoAnswer } from "./client.ts";

interface Kubeconfig {
  readonly clusters: [{ cluster: Record<"server" | "certificate-authority-data", string> }];
  readonly users: [{ user: Record<"client-certificate-data" | "client-key-data", string> }];
}

const connections = 16;
const connectionTimeout = 5000;
// An admission webhook may take 30 seconds.
const answerTimeout = 40_000;

/** Talks to the API as the provider does, with the provider's kubeconfig. */
export function connect(kubeconfig: string): Send {
  const { clusters, users } = parse(kubeconfig) as Kubeconfig;
  const [{ cluster }, { user }] = [clusters[0], users[0]];
  const agent = new Agent({
    ca: Buffer.from(cluster["certificate-authority-data"], "base64"),
    cert: Buffer.from(user["client-certificate-data"], "base64"),
    key: Buffer.from(user["client-key-data"], "base64"),
    // A user's own CA may be an intermediate, and the kubeconfig has only that.
    allowPartialTrustChain: true,
    keepAlive: true,
  });
  const limit = pLimit(connections);

  return ({ method, path, contentType, body }) =>
    limit(
      () =>
        new Promise((resolve, reject) => {
          const fail = ({ code = "a timeout" }: NodeJS.ErrnoException): void => {
            reject(new NoAnswer(`the API did not answer (${code})`));
          };
          // Node would take port 0, which stands for no route, for 443.
          if (new URL(cluster.server).port === "0") {
            reject(new NoAnswer("this machine has no route to the API"));
            return;
          }
          const headers = {
            "User-Agent": "keelson",
            ...(contentType && { "Content-Type": contentType }),
            // Node sets no Content-Length for the body of a DELETE.
            ...(body && { "Content-Length": Buffer.byteLength(body) }),
          };
          const timeout = path === "/version" ? connectionTimeout : answerTimeout;
          const call = request(cluster.server + path, { method, headers, agent, timeout });
          call.on("error", fail).on("timeout", () => call.destroy(new Error()));
          call.on("response", (answer) => {
            text(answer).then((text) => {
              resolve({ status: answer.statusCode ?? 0, text });
            }, fail);
          });
          call.end(body);
        }),
    );
}
