import { asMap, type Check, type Draft, flagsIn, validFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { etcdFields } from "../schema/etcd.ts";
import { writtenFlags } from "../schema/flags.ts";
import { versionFields } from "../schema/sources.ts";
import { minorsBetween } from "../versions.ts";

export const etcdChecks: Check[] = [oneQuota, removedFlags];

function* oneQuota({ written }: Draft): Generator<Problem> {
  const { quota } = validFields({ quota: etcdFields.quota }, written.etcd);
  if (quota !== undefined && "quota-backend-bytes" in flagsIn(written.etcd)) {
    yield problemAt(
      ["etcd", "quota"],
      "would be overridden by quota-backend-bytes in etcd.extraArgs. Keep one of them.",
    );
  }
}

function* removedFlags({ written }: Draft): Generator<Problem> {
  const { etcd } = validFields({ etcd: versionFields.etcd }, written.versions);
  // By minor, since semver puts 3.7.0-rc.0 before 3.7.0.
  if (etcd === undefined || minorsBetween("3.7", etcd) < 0) return;
  for (const { key, name } of writtenFlags(asMap(written.etcd).extraArgs)) {
    if (!name.startsWith("experimental-")) continue;
    yield problemAt(
      ["etcd", "extraArgs", key],
      `etcd 3.7 removed the experimental- flags, and versions.etcd is ${etcd}. Use the flag without the prefix, or a feature gate.`,
    );
  }
}
