import { fitHeapTo } from "./stacks/heap.ts";
import "./stacks/quick-start.ts";

// Static imports would be loaded before the line above has run.
const { Cluster } = await import("./stacks/cluster.ts");
const { readConfig } = await import("./stacks/config.ts");

const settings = readConfig();
fitHeapTo(settings.spec.nodes.length);

// Not the stack's name: renaming a stack must not rename, and so replace, its keys.
const cluster = new Cluster("cluster", settings);

export const { kubeconfig, endpoint, caCertificate, nodes, certificateExpiry } = cluster;
export const { userKubeconfigs, certificates, bootstrapTokens, pendingNodes } = cluster;
