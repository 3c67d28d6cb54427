import { setFlagsFromString } from "node:v8";

/** Smaller clusters have memory to spare, and their previews should be quick. */
const manyNodes = 50;

/** For a large cluster, collects garbage more often, which saves memory and costs some time. */
export function fitHeapTo(nodeCount: number): void {
  if (nodeCount < manyNodes) return;
  setFlagsFromString("--optimize-for-size");
  setFlagsFromString("--semi-space-growth-factor=1");
}
