import type { z } from "zod";
import { fromJsonText, isMap, type Path, walk } from "./json.ts";
import type { Problem } from "./problems.ts";
import { nameserver } from "./schema/dns.ts";
import { isBlank } from "./schema/fields.ts";
import { normaliseDomain } from "./schema/names.ts";
import { defaultRanges, networkFields } from "./schema/network.ts";
import { nodeFields } from "./schema/nodes.ts";
import { pkiFields } from "./schema/pki.ts";
import { kubernetesVersion as clusterVersion } from "./schema/sources.ts";
import { nodeSshFields, sshFields } from "./schema/ssh.ts";
import { vpaFields } from "./schema/vpa.ts";
import { releases } from "./versions.ts";

type Sound<Shape> = { [Key in keyof Shape]?: z.output<Shape[Key]> };

export interface DraftNode {
  name: string;
  address?: string;
  role?: string;
  lost?: boolean;
  kubernetesVersion?: string;
  sshHost?: string;
  sshPort?: number;
}

/**
 * The values that must agree with each other, each read by itself. One that is wrong is left out,
 * so that it hides no conflict among the rest.
 */
export interface Draft {
  /** The stack as written, for `soundFields` and `asMap`. */
  written: Record<string, unknown>;
  nodes?: DraftNode[];
  network: Sound<typeof networkFields>;
  /** Also those that the schema refuses, which can still overlap. */
  writtenRanges: Record<keyof typeof defaultRanges, unknown>;
  pki: Sound<typeof pkiFields>;
  vpa: Sound<typeof vpaFields>;
  stubDomains: { path: Path; domain?: string }[];
  nameservers: { path: Path; server?: string }[];
}

export type Check = (draft: Draft) => Iterable<Problem>;

export function draftOf(input: unknown): Draft {
  const { nodes, ssh, network, pki, dns, vpa } = asMap(input);
  const stubs = asMap(fromJsonText(asMap(dns).stubDomains));
  const upstreams = fromJsonText(asMap(dns).upstreamNameservers);
  const { port } = soundFields({ port: sshFields.port }, ssh);
  return {
    written: asMap(input),
    nodes: isMap(nodes)
      ? Object.entries(nodes).map(([name, node]) => draftNode(name, node, port))
      : undefined,
    network: soundFields(networkFields, network),
    writtenRanges: {
      podCidr: asMap(network).podCidr || defaultRanges.podCidr,
      serviceCidr: asMap(network).serviceCidr || defaultRanges.serviceCidr,
    },
    pki: soundFields(pkiFields, pki),
    vpa: soundFields(vpaFields, vpa),
    stubDomains: Object.keys(stubs).map((written) => ({
      path: ["dns", "stubDomains", written],
      domain: normaliseDomain(written),
    })),
    nameservers: [...walk({ stubDomains: stubs, upstreamNameservers: upstreams }, ["dns"])].map(
      ([path, value]) => ({ path, server: nameserver.safeParse(value).data }),
    ),
  };
}

function draftNode(name: string, node: unknown, clusterPort?: number): DraftNode {
  const { address, role, lost, kubernetesVersion } = nodeFields;
  const sound = soundFields({ address, role, lost, kubernetesVersion }, node);
  const { ssh } = asMap(node);
  const own = soundFields({ host: nodeSshFields.host, port: nodeSshFields.port }, ssh);
  return {
    name,
    ...sound,
    sshHost: isBlank(asMap(ssh).host) ? sound.address : own.host,
    sshPort: isBlank(asMap(ssh).port) ? clusterPort : own.port,
  };
}

/** Leaves out a node whose `lost` is misspelt too, which would else clash with its replacement. */
export function livingNodes({ nodes = [] }: Draft): DraftNode[] {
  return nodes.filter(({ lost }) => lost === false);
}

/** The cluster's Kubernetes version. If that is wrong, the latest minor, which has the most fields. */
export function versionOf({ written }: Draft): string {
  return clusterVersion.safeParse(written.kubernetesVersion).data ?? releases.at(-1)?.minor ?? "";
}

export function asMap(value: unknown): Record<string, unknown> {
  return isMap(value) ? value : {};
}

/** The fields of a section that are fine by themselves, with their defaults. */
export function soundFields<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
  section: unknown,
): Sound<Shape> {
  if (!isMap(section) && !isBlank(section)) return {};
  const entries = Object.entries(shape).map(([key, field]) => {
    const value = asMap(section)[key];
    return [key, field.safeParse(isBlank(value) ? undefined : value).data];
  });
  return Object.fromEntries(entries) as Sound<Shape>;
}
