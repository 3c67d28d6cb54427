import * as pulumi from "@pulumi/pulumi";
import type { Credential, HostCredentials } from "../host/credentials.ts";
import type { Hosts } from "../host/index.ts";
import { paths } from "../host/paths.ts";
import { declareSecretText } from "../host/secret-text.ts";
import { controlPlaneNodes, howToSetSecret, type Spec } from "../spec/index.ts";
import { renderBackup } from "./render.ts";

export { s3Settings } from "./render.ts";

export interface BackupsArgs {
  readonly spec: Spec;
  readonly hosts: Hosts;
}

/** Snapshots of etcd on each control-plane host, and in the bucket if there is one. */
export class Backups extends pulumi.ComponentResource {
  constructor(name: string, { spec, hosts }: BackupsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("keelson:index:Backups", name, {}, opts);
    const unit = renderBackup(spec);
    for (const node of controlPlaneNodes(spec)) hosts.declareUnit(node, unit, { parent: this });
    this.registerOutputs();
  }
}

/** The bucket's login, for control-plane hosts. */
export function backupCredentials(
  name: string,
  spec: Spec,
  parent: pulumi.Resource,
): HostCredentials {
  if (spec.backup.s3 === undefined) return {};
  const { secretAccessKey, certificateAuthority } = spec.backup.s3;
  if (secretAccessKey === undefined) {
    throw new pulumi.RunError(`backup.s3.secretAccessKey: is missing. ${howToSetSecret}`);
  }
  const folder = `${paths.keelson}/s3`;
  const secret = declareSecretText(`${name}/bucket-login`, secretAccessKey, parent);
  const files: Credential[] = [{ path: `${folder}/secret`, ...secret }];
  if (certificateAuthority !== undefined) {
    const content = pulumi.output(certificateAuthority);
    files.push({ path: `${folder}/ca.crt`, content, publicPart: content });
  }
  return { backup: files };
}
