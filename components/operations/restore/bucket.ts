// Reads the bucket from this machine. Only a new stack does: its hosts have no login yet, and the
// name of the cluster's folder is in the snapshot.
import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as tlsRequest } from "node:https";
import { text } from "node:stream/consumers";
import type { Spec } from "../../spec/index.ts";

export type Bucket = NonNullable<Spec["backup"]["s3"]>;

const idleTimeout = 30_000;
const clusterFolder = /^([a-z]+-)?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\/$/;

/** The snapshots of every cluster below the prefix, as IDENTITY/NAME. */
export async function listSnapshots(bucket: Bucket): Promise<string[]> {
  const folders = await list(bucket, "", "Prefix");
  const paths = [];
  for (const folder of folders.filter((each) => clusterFolder.test(each))) {
    paths.push(...(await list(bucket, folder, "Key")));
  }
  return paths.filter((path) => /^[-\w]+\/[-\w.]+\.db$/.test(path));
}

export function readSnapshot(bucket: Bucket, path: string): Promise<AsyncIterable<Buffer>> {
  return get(bucket, bucket.prefix + path);
}

/** The folders or the objects directly in a folder, without the stack's prefix. */
async function list(bucket: Bucket, folder: string, tag: "Prefix" | "Key"): Promise<string[]> {
  const query = new URLSearchParams({ "list-type": "2", delimiter: "/" });
  query.set("prefix", bucket.prefix + folder);
  const paths = [];
  for (;;) {
    const page = await text(await get(bucket, `?${query.toString()}`));
    paths.push(...textsOf(page, tag).map((path) => path.slice(bucket.prefix.length)));
    const [token] = textsOf(page, "NextContinuationToken");
    if (token === undefined) return paths;
    query.set("continuation-token", token);
  }
}

function textsOf(xml: string, tag: string): string[] {
  return [...xml.matchAll(new RegExp(`<${tag}>([^<]+)<`, "g"))].map(([, found = ""]) => found);
}

async function get(bucket: Bucket, resource: string): Promise<IncomingMessage> {
  const { endpoint, pathStyle, region, accessKeyId, secretAccessKey = "" } = bucket;
  const root = pathStyle
    ? `${endpoint}/${bucket.bucket}`
    : endpoint.replace("//", `//${bucket.bucket}.`);
  const url = new URL(`${root}/${resource}`);
  const { default: aws4 } = await import("aws4");
  const { headers, path } = aws4.sign(
    { service: "s3", region, host: url.host, path: url.pathname + url.search },
    { accessKeyId, secretAccessKey },
  );
  const options = { headers, path, ca: bucket.certificateAuthority, timeout: idleTimeout };

  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const call = (url.protocol === "https:" ? tlsRequest : plainRequest)(url, options, resolve);
    call.on("timeout", () => call.destroy(new Error(`${url.origin} stopped answering`)));
    call.on("error", reject).end();
  });
  if (answer.statusCode === 200) return answer;
  const [reason = "no reason"] = textsOf(await text(answer), "Message");
  throw new Error(`${url.origin} answered ${answer.statusCode ?? 0}: ${reason.slice(0, 300)}`);
}
