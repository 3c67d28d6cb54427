import type { Architecture } from "./architectures.ts";

interface Totals {
  readonly blobs: number;
  readonly bytes: number;
}

export interface NodeResult {
  readonly name: string;
  readonly architecture: Architecture;
  readonly sent: Totals;
  /** Packages of the distribution, which no bundle holds. */
  readonly missingPackages: readonly string[];
}

export interface NodeFailure {
  readonly name: string;
  readonly error: string;
}

export interface Report {
  readonly folder: string;
  readonly files: readonly string[];
  readonly images: readonly string[];
  readonly fetched: Totals;
  readonly nodes: readonly (NodeResult | NodeFailure)[];
}

export function megabytes(bytes: number): string {
  return `${(Math.ceil(bytes / 1e5) / 10).toFixed(1)} MB`;
}

export function describeReport({ folder, files, images, fetched, nodes }: Report): string {
  const summary = `${folder}: ${files.length} files and ${images.length} images, ${megabytes(fetched.bytes)} downloaded`;
  return [summary, ...nodes.map(describeNode)].join("\n");
}

function describeNode(node: NodeResult | NodeFailure): string {
  if ("error" in node) return node.error;
  const { name, architecture, sent, missingPackages } = node;
  const outcome = sent.blobs === 0 ? "up to date" : `${megabytes(sent.bytes)} sent`;
  const line = `${name} (${architecture}): ${outcome}`;
  if (missingPackages.length === 0) return line;
  return `${line}. It lacks the packages ${missingPackages.join(" ")}, which no bundle holds. Install them before pulumi up, unless the host reaches a package source.`;
}
