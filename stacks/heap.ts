import { setFlagsFromString } from "node:v8";

/** Smaller clusters have memory to spare, and their previews should be quick. */
const manyNodes = 50;

/** The program then collects its garbage more often, which costs it some time. */
export function fitHeapTo(nodeCount: number): void {
  if (nodeCount < manyNodes) return;
  setFlagsFromString("--optimize-for-size");
  setFlagsFromString("--semi-space-growth-factor=1");
}
