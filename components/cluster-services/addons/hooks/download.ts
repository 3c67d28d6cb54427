// Fetches a chart's archive, since the provider keeps its own copy to itself.
import semver from "semver";
import { parse } from "yaml";
import { z } from "zod";
import { HookError } from "./error.ts";
import { bodyOf, type Get, shown, withHttp } from "./http.ts";
import { fromRegistry } from "./registry.ts";

export interface ChartAddress {
  readonly repository: string;
  readonly name: string;
  readonly version: string;
  readonly username?: string | undefined;
  readonly password?: string | undefined;
}

const index = z.object({ entries: z.record(z.string(), z.unknown()) });
const versions = z.array(z.object({ version: z.string(), urls: z.array(z.string()).catch([]) }));

export function downloadChart(address: ChartAddress): Promise<Buffer> {
  const { repository, username, password } = address;
  const login =
    username && `Basic ${Buffer.from(`${username}:${password ?? ""}`).toString("base64")}`;
  const from = repository.startsWith("oci://") ? fromRegistry : fromRepository;
  return withHttp((get) => from(address, login, get));
}

async function fromRepository(
  { repository, name, version }: ChartAddress,
  login: string | undefined,
  get: Get,
): Promise<Buffer> {
  const indexUrl = new URL(`${repository}/index.yaml`);
  const answer = await get(indexUrl, { authorization: login, "accept-encoding": "gzip" });
  const all = versionsIn((await bodyOf(answer, indexUrl)).toString(), name);
  const entry =
    all.find((each) => each.version === version) ??
    all.find((each) => semver.valid(each.version) === semver.valid(version));
  const url = entry?.urls[0] === undefined ? null : URL.parse(entry.urls[0], indexUrl.href);
  if (url === null) {
    throw new HookError(
      `${shown(indexUrl)} lists no ${name} ${version}. Check its name and version.`,
    );
  }
  if (url.protocol !== "oci:") {
    const authorization = url.origin === indexUrl.origin ? login : undefined;
    return bodyOf(await get(url, { authorization }), url);
  }
  // An index may point to a registry, as in oci://HOST/PATH/NAME:TAG.
  const [, path = "", chart = "", tag = version] =
    /^(.*)\/([^/:]+)(?::(.+))?$/.exec(url.pathname) ?? [];
  const address = { repository: `oci://${url.host}${path}`, name: chart, version: tag };
  return fromRegistry(address, url.host === indexUrl.host ? login : undefined, get);
}

function versionsIn(text: string, name: string): z.output<typeof versions> {
  // An index has tens of megabytes at times, and the other charts' sections would take a minute to parse.
  const sections = text
    .split(/^(?=\S| {2}[-\w.]+:$)/m)
    .filter((section) => !/^ {2}[-\w.]+:\r?\n/.test(section) || section.startsWith(`  ${name}:`));
  try {
    // Without a schema, a version such as 1.10 stays text.
    const options = { schema: "failsafe", uniqueKeys: false, logLevel: "error" } as const;
    return versions.parse(index.parse(parse(sections.join(""), options)).entries[name]);
  } catch {
    return [];
  }
}
