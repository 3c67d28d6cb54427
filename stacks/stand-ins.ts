// What a preview puts in place of a value that only `pulumi up` will know.
import { nthAddress } from "../components/spec/addresses.ts";
import { type Path, standInRecoveryKey } from "../components/spec/index.ts";

/** Reserved, so that no real address or range is in the way. */
const noAddresses = "240.0.0.0/8";

/** Numbered, since no two nodes may share an address. Undefined leaves the key out. */
export function standInFor(path: Path, number: number): string | undefined {
  const key = path.at(-1);
  if (path.includes("ssh") && key !== "host") return undefined;
  if (key === "address" || key === "floatingAddress") return nthAddress(noAddresses, number);
  if (key === "recoveryKey") return standInRecoveryKey;
  if (key === "ipv6Address") return `100::${number}`;
  const name = `known-after-up-${number}.invalid`;
  if (key === "providerId") return `unknown://${name}`;
  if (path[0] === "proxy" && key === "url") return `http://${name}:3128`;
  const isUrl = path[0] === "mirrors" || (path[0] === "backup" && key === "endpoint");
  return isUrl ? `https://${name}` : name;
}
