import { text } from "./fields.ts";

export const howToMakeRecoveryKey = "Make one with `keelson recovery-key`.";

/** Well-formed, for a preview or a rendering that cannot know the real one. age's own example. */
export const standInRecoveryKey = `AGE-SECRET-KEY-1${"GFPYYSJZ".repeat(6)}GFPQ4EGAEX`;

const identity = /^AGE-SECRET-KEY-(PQ-)?1[AC-HJ-NP-Z02-9]{58}$/;

/** The keys in a text such as `age-keygen` writes. The first one seals, and all of them open. */
export function recoveryKeysIn(written: string): string[] {
  return written
    .replace(/#.*/g, "")
    .split(/\s+/)
    .filter((word) => word !== "");
}

/** No message here may quote the value. */
export const recoveryKey = text((written, refuse) => {
  const keys = recoveryKeysIn(written.toUpperCase());
  return keys.length > 0 && keys.every((key) => identity.test(key))
    ? keys.join("\n")
    : refuse(
        `is not a secret key of age, which starts with AGE-SECRET-KEY-1. ${howToMakeRecoveryKey}`,
      );
})
  // Optional, since `keelson check` cannot read an encrypted value. conflicts/backup.ts wants it for a bucket.
  .optional()
  .describe(
    "Seals the cluster's keys into its snapshots, as a Pulumi secret. Required with `s3`. Further lines hold earlier keys.",
  );
