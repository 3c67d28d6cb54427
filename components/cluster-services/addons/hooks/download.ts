// Fetches a chart's archive, since the provider keeps its own copy to itself.
import { getCACertificates } from "node:tls";
import semver from "semver";
import { parse } from "yaml";
import { z } from "zod";
import { basicAuth, Http } from "../../../download/http.ts";
import { largestChart } from "./chart-files.ts";
import { HookError } from "./error.ts";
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

const fixes = {
  certificate: "Check that the system trusts its CA.",
  login: "Give its username and password in addonSecrets.",
  name: "Check its repository, name and version.",
};

/** As Helm does: with the system's CAs, and by the proxy variables except to this machine. */
export function downloadChart(address: ChartAddress): Promise<Buffer> {
  const direct = process.env.NO_PROXY ?? process.env.no_proxy ?? "";
  const noProxy = direct === "*" ? direct : `${direct},localhost,127.0.0.1,[::1]`;
  const options = {
    authorities: getCACertificates("system"),
    proxy: { noProxy, proxyTunnel: false },
    fixes,
  };
  const from = address.repository.startsWith("oci://") ? fromRegistry : fromRepository;
  return Http.use({ ...options, errorOf: (message) => new HookError(message) }, (http) =>
    from(address, basicAuth(address), http),
  );
}

async function fromRepository(
  { repository, name, version }: ChartAddress,
  login: Record<string, string>,
  http: Http,
): Promise<Buffer> {
  const indexUrl = new URL(`${repository}/index.yaml`);
  const read = async ({ href }: URL, headers: Record<string, string>): Promise<Buffer> =>
    http.read(await http.get(href, headers), href, largestChart);
  const all = versionsIn(
    String(await read(indexUrl, { ...login, "accept-encoding": "gzip" })),
    name,
  );
  const entry =
    all.find((each) => each.version === version) ??
    all.find((each) => semver.valid(each.version) === semver.valid(version));
  const url = entry?.urls[0] === undefined ? null : URL.parse(entry.urls[0], indexUrl.href);
  if (url === null) {
    throw http.fault(indexUrl.href, `lists no ${name} ${version}. Check its name and version.`);
  }
  if (url.protocol !== "oci:") return read(url, url.origin === indexUrl.origin ? login : {});
  // An index may point to a registry, as in oci://HOST/PATH/NAME:TAG.
  const [, path = "", chart = "", tag = version] =
    /^(.*)\/([^/:]+)(?::(.+))?$/.exec(url.pathname) ?? [];
  const address = { repository: `oci://${url.host}${path}`, name: chart, version: tag };
  return fromRegistry(address, url.host === indexUrl.host ? login : {}, http);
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
