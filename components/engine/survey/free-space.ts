import type { Facts } from "./facts.ts";

const leastMebibytes = 64;

/** What to say of a host that has too little room to stage a change, if it has. */
export function lackOfSpace({ freeSpace }: Facts): string | undefined {
  if (freeSpace === undefined || freeSpace >= leastMebibytes * 1024) return undefined;
  return `the file system of /var/lib/keelson or /etc has less than ${leastMebibytes} MiB free, and changes need room there. Free some space; df -h /var/lib /etc shows which.`;
}
