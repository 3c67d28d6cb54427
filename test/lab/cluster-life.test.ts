import { afterAll, beforeAll, describe } from "vitest";
import { stopLab } from "../../lab/index.ts";
import { brokenAutoscaler, brokenEdits } from "./scenarios/bad-changes.ts";
import { changes } from "./scenarios/changes.ts";
import { cis } from "./scenarios/cis.ts";
import { creation } from "./scenarios/creation.ts";
import { destruction } from "./scenarios/destruction.ts";
import { kernelDrift } from "./scenarios/kernel-drift.ts";
import { networking } from "./scenarios/networking.ts";
import { objectDrift } from "./scenarios/object-drift.ts";
import { outages } from "./scenarios/outages.ts";
import { secrecy, security } from "./scenarios/security.ts";
import { sickWorker } from "./scenarios/sick-hosts.ts";
import { smallCluster } from "./scenarios/small-cluster.ts";
import { vpa } from "./scenarios/vpa.ts";
import { devSettings, Stack } from "./support/stack.ts";
import { thorough } from "./support/tags.ts";

// The scenarios share one cluster, and each starts from what the one before has left.
const stack = new Stack("dev", devSettings());

beforeAll(async () => {
  await stopLab();
  await stack.init();
  await stack.bootHosts();
  // What real servers bring: a smaller MTU, swap, a strict umask, and a disk of its own for etcd.
  await stack.on("worker-1", "ip link set eth0 mtu 1400");
  await stack.on("worker-1", "echo '/dev/zram0 partition 1048572 0 100' >>/proc/swaps");
  await stack.on("cp-2", "echo 'Defaults umask=0077, umask_override' >/etc/sudoers.d/umask");
  await stack.on("cp-3", "mkdir -p /var/lib/etcd/lost+found; mount --bind /var/lib/etcd{,}");
});
afterAll(async () => {
  if (!process.env.KEELSON_LAB_KEEP) await stopLab();
});

describe("creation", () => creation(stack));
describe("networking", () => networking(stack));
describe("security", () => security(stack));
describe("CIS benchmark", () => cis(stack));
describe("broken edits of the autoscaler", () => brokenAutoscaler(stack));
describe("vertical pod autoscaler", () => vpa(stack));
describe("changes", () => changes(stack));
describe("broken edits", () => brokenEdits(stack));
describe("drift of API objects", () => objectDrift(stack));
describe("drift in the kernel", thorough, () => kernelDrift(stack));
describe("a sick worker", thorough, () => sickWorker(stack));
describe("outages", () => outages(stack));
describe("secrecy", () => secrecy(stack));
describe("destruction", () => destruction(stack));
describe("a new stack on the same hosts", thorough, () => smallCluster());
