import type { Port } from "../engine/feature.ts";

/** TCP ports that must be free on a host, and that no other host needs to reach. */
export const localPorts = (nodes: "all" | "control-plane", ...numbers: number[]): Port[] =>
  numbers.map((number) => ({ protocol: "tcp", number, nodes, openTo: "nobody" }));
