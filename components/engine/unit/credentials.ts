import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { paths } from "../../spec/paths.ts";
import { type HostFile, renderFileSet } from "./file-set.ts";

export interface Credential {
  readonly path: string;
  readonly content: pulumi.Output<string>;
  /** Public text that changes whenever the content does. */
  readonly publicPart: pulumi.Output<string>;
  /** When a certificate becomes valid, in RFC 3339. */
  readonly validFrom?: pulumi.Output<string>;
}

/** By Unit. */
export type HostCredentials = Readonly<Record<string, readonly Credential[]>>;

/** For a Service that API servers call, in PEM form. */
export interface ServingCertificate {
  readonly certificate: pulumi.Output<string>;
  readonly privateKey: pulumi.Output<string>;
  readonly authority: pulumi.Output<string>;
}

export function joinCredentials(...sets: HostCredentials[]): HostCredentials {
  const joined: Record<string, readonly Credential[]> = {};
  for (const [unit, files] of sets.flatMap((set) => Object.entries(set))) {
    joined[unit] = [...(joined[unit] ?? []), ...files];
  }
  return joined;
}

export const digestOf = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 16);

/** Names a Unit's credentials in public, so that its own inputs need no secret. */
export function fingerprintOf(credentials: readonly Credential[]): pulumi.Output<string> {
  const parts = credentials.flatMap(({ path, publicPart }) => [path, publicPart]);
  return pulumi.unsecret(pulumi.all(parts).apply((parts) => digestOf(parts.join("\n"))));
}

export function credentialsFileSet(credentials: HostCredentials): pulumi.Output<string> {
  const files = Object.values(credentials).flatMap((set) => {
    const folder = pulumi.interpolate`${paths.keelson}/credentials/${fingerprintOf(set)}`;
    return set.map(({ path, content }) => ({ path: pulumi.concat(folder, path), content }));
  });
  return pulumi.secret(pulumi.output(files).apply((files: HostFile[]) => renderFileSet(files)));
}

/** The second from which all of these are valid. */
export function validFrom(credentials: HostCredentials): pulumi.Output<string> {
  const times = Object.values(credentials).flatMap((set) => set.flatMap((c) => c.validFrom ?? []));
  return pulumi.unsecret(
    pulumi.all(times).apply((times) => {
      const latest = Math.max(0, ...times.map((time) => Date.parse(time)));
      return String(Math.floor(latest / 1000));
    }),
  );
}
