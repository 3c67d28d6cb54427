import type { z } from "zod";
import { fromJsonText, isMap, type Path, valueAt, walk } from "./json.ts";
import type { Problem } from "./problems.ts";
import { nameserver } from "./schema/dns.ts";
import { isBlank } from "./schema/fields.ts";
import { type ExtraArgs, flags } from "./schema/flags.ts";
import { defaultRanges, networkFields } from "./schema/network.ts";
import { nodeFields } from "./schema/nodes.ts";
import { kubernetesVersion as clusterVersion } from "./schema/sources.ts";
import { nodeSshFields, sshFields } from "./schema/ssh.ts";
import { vpaFields } from "./schema/vpa.ts";
import { releases } from "./versions.ts";

type Valid<Shape> = { [Key in keyof Shape]?: z.output<Shape[Key]> };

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
 * The values that must agree with each other, each parsed by itself. An invalid value is left out,
 * so that it hides no conflict among the rest.
 */
export interface Draft {
  /** The stack as written, for `validFields` and `asMap`. */
  written: Record<string, unknown>;
  nodes?: DraftNode[];
  network: Valid<typeof networkFields>;
  /** Includes ranges that the schema refuses, since they can still overlap. */
  writtenRanges: Record<keyof typeof defaultRanges, unknown>;
  vpa: Valid<typeof vpaFields>;
  nameservers: { path: Path; server?: string }[];
}

export type Check = (draft: Draft) => Iterable<Problem>;

export function draftOf(input: unknown): Draft {
  const { nodes, ssh, network, dns, vpa } = asMap(input);
  const stubs = asMap(fromJsonText(asMap(dns).stubDomains));
  const upstreams = fromJsonText(asMap(dns).upstreamNameservers);
  const { port } = validFields({ port: sshFields.port }, ssh);
  return {
    written: asMap(input),
    nodes: isMap(nodes)
      ? Object.entries(nodes).map(([name, node]) => draftNode(name, node, port))
      : undefined,
    network: validFields(networkFields, network),
    writtenRanges: {
      podCidr: asMap(network).podCidr || defaultRanges.podCidr,
      serviceCidr: asMap(network).serviceCidr || defaultRanges.serviceCidr,
    },
    vpa: validFields(vpaFields, vpa),
    nameservers: [...walk({ stubDomains: stubs, upstreamNameservers: upstreams }, ["dns"])].map(
      ([path, value]) => ({ path, server: nameserver.safeParse(value).data }),
    ),
  };
}

function draftNode(name: string, node: unknown, clusterPort?: number): DraftNode {
  const { address, role, lost, kubernetesVersion } = nodeFields;
  const valid = validFields({ address, role, lost, kubernetesVersion }, node);
  const { ssh } = asMap(node);
  const own = validFields({ host: nodeSshFields.host, port: nodeSshFields.port }, ssh);
  return {
    name,
    ...valid,
    sshHost: isBlank(asMap(ssh).host) ? valid.address : own.host,
    sshPort: isBlank(asMap(ssh).port) ? clusterPort : own.port,
  };
}

/** Leaves out a node whose `lost` is misspelt too, which would otherwise clash with its replacement. */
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

export function mapAt(value: unknown, ...path: Path): Record<string, unknown> {
  return asMap(valueAt(value, path));
}

const extraArgs = flags({});

/** A section's `extraArgs`. Empty if any of them is invalid. */
export function flagsIn(section: unknown): ExtraArgs {
  return validFields({ extraArgs }, section).extraArgs ?? {};
}

/** The fields of a section that are valid by themselves, with their defaults. */
export function validFields<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
  section: unknown,
): Valid<Shape> {
  if (!isMap(section) && !isBlank(section)) return {};
  const entries = Object.entries(shape).map(([key, field]) => {
    const value = asMap(section)[key];
    return [key, field.safeParse(isBlank(value) ? undefined : value).data];
  });
  return Object.fromEntries(entries) as Valid<Shape>;
}
