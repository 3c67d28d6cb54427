import { RunError } from "@pulumi/pulumi";
import type { Feature, Secret } from "../../engine/feature.ts";
import { howToSetSecret, type Spec } from "../../spec/index.ts";
import { paths } from "../../spec/paths.ts";
import { renderBackup } from "./render.ts";

declare module "../../engine/survey/facts.ts" {
  interface Facts {
    /** The file names of the host's snapshots. */
    readonly snapshots: readonly string[];
  }
}

/** Snapshots of etcd on each control-plane host, and in the bucket if there is one. */
export const backups: Feature = {
  name: "backups",
  survey: ["operations/backup/survey.sh"],
  scripts: { folder: import.meta.dirname, installedAs: "backup", nodes: "control-plane" },
  stage: "upkeep",
  units: [{ name: "backup", nodes: "control-plane", phase: "after-roll", render: renderBackup }],
  secrets: bucketLogin,

  facts: ({ values }) => ({ snapshots: values("snapshot") }),
};

function bucketLogin({ backup: { s3 } }: Spec): Secret[] {
  if (s3 === undefined) return [];
  const { secretAccessKey, certificateAuthority } = s3;
  if (secretAccessKey === undefined) {
    throw new RunError(`backup.s3.secretAccessKey: is missing. ${howToSetSecret}`);
  }
  const at = (file: string): Secret["files"] => [
    { unit: "backup", path: `${paths.keelson}/s3/${file}` },
  ];
  const login = { name: "bucket-login", text: secretAccessKey, files: at("secret") };
  if (certificateAuthority === undefined) return [login];
  return [login, { text: certificateAuthority, files: at("ca.crt") }];
}
