import type { HostFile } from "../../engine/unit/file-set.ts";
import type { Flags } from "../../cluster/static-pod.ts";
import { toYaml } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";

/** One subject's share of an API server's configuration. */
export interface Fragment {
  readonly flags: Flags;
  readonly files: readonly HostFile[];
}

export const nothing: Fragment = { flags: {}, files: [] };

export function configFile(name: string, document: object): HostFile {
  return { path: `${paths.apiServerConfig}/${name}.yaml`, content: toYaml(document) };
}

export function combine(...fragments: readonly Fragment[]): Fragment {
  return {
    flags: Object.fromEntries(fragments.flatMap(({ flags }) => Object.entries(flags))),
    files: fragments.flatMap(({ files }) => files),
  };
}
