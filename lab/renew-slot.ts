// Usage: renew-slot.ts NAME ADDRESS
// Run by a host's daemon between two boots. Prints the host's new cgroups, one on each line.
import { renewSlot } from "./host-slot.ts";

const [name, address] = process.argv.slice(2);
if (!name || !address) throw new Error("Usage: renew-slot.ts NAME ADDRESS");
console.log((await renewSlot(name, address)).join("\n"));
