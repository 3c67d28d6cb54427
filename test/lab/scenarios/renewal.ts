import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test } from "vitest";
import {
  controlPlaneNames,
  eventually,
  expectNodesReady,
  expectOneEtcdCluster,
  expectServiceAnswers,
  nodeNames,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { startLoadTarget, underLoad } from "../support/load.ts";
import { succeeded } from "../support/stack.ts";
import { certificatesIn, servedCertificate } from "../support/tls-probes.ts";

/** Seconds that the leaves of each run last. They must outlive the run and its checks. */
const lifetimes = { creation: 270, waking: 330, recovery: 86_400 };
/** Controllers give up their leases this long after the API server stops knowing them. */
const decaySeconds = 20;

export const hasSubstitute = (stack) => "KEELSON_LAB_TLS_PROVIDER" in stack.lab.environment;

export function issueLeavesFor(stack, seconds) {
  stack.environment.KEELSON_LAB_LEAF_SECONDS = seconds?.toString();
}

/** Short leaves are due in every run, so a later run that only hibernates would roll them first. */
export function prepareRenewal(stack) {
  if (!hasSubstitute(stack)) return;
  stack.settings.hibernated = true;
  issueLeavesFor(stack, lifetimes.creation);
}

/**
 * Must come first on its cluster, which starts asleep. Each run issues the leaves of the next test,
 * so only the last one rolls. Leaves the cluster awake, with ordinary leaves and the load's target.
 */
export function renewal(stack) {
  beforeEach(({ skip }) => skip(!hasSubstitute(stack), "Only the tls substitute counts seconds."));

  const fromEachHost = (script) =>
    Promise.all(nodeNames(stack).map((host) => stack.on(host, script)));

  async function certificatesOnHosts({ ca }) {
    const texts = await fromEachHost("find /etc/kubernetes/pki -name '*.crt' -exec cat {} +");
    return certificatesIn(texts.join("\n")).filter((certificate) => certificate.ca === ca);
  }
  const authorities = async () =>
    new Set((await certificatesOnHosts({ ca: true })).map(({ fingerprint256 }) => fingerprint256));

  /** From the state, which also has those in kubeconfigs and Secrets. */
  async function lastLeafEnd() {
    const { resources } = JSON.parse(succeeded(await stack.pulumi("stack", "export"))).deployment;
    const ends = resources
      .filter(({ type, inputs }) => type.endsWith(":LocallySignedCert") && !inputs.isCaCertificate)
      .map(({ outputs }) => Date.parse(outputs.validityEndTime));
    return Math.max(...ends);
  }

  /** The hosts would renew their leaves. One that has begun ends first, and the next up starts the service again. */
  const stopRenewals = () =>
    fromEachHost(
      "mkdir -p /var/lib/keelson/renewal; flock /var/lib/keelson/renewal/lock systemctl stop keelson-renewal",
    );

  async function outlive(endInState, lifetime) {
    const held = await certificatesOnHosts({ ca: false });
    const end = Math.max(endInState, ...held.map(({ validToDate }) => validToDate.getTime()));
    const seconds = (end - Date.now()) / 1000;
    console.log(`Leaves of ${lifetime} s: ${seconds.toFixed(0)} s to spare`);
    expect(seconds, "KEELSON_LAB_LEAF_SECONDS had no effect").toBeLessThan(lifetime);
    await sleep(Math.max(0, seconds + decaySeconds) * 1000);
    const leaves = await certificatesOnHosts({ ca: false });
    expect(new Set(leaves.map(({ validToDate }) => validToDate < new Date()))).toEqual(
      new Set([true]),
    );
  }

  async function expectRecoveryByOneUp(pod, afterUp = async () => {}) {
    const [before, start] = [await authorities(), Date.now()];
    await stack.up();
    await afterUp();
    console.log(`Recovery from expired leaves: ${((Date.now() - start) / 1000).toFixed(0)} s`);
    expect(await authorities()).toEqual(before);
    await expectOneEtcdCluster(stack);
    await eventually(async () => {
      await expectNodesReady(stack);
      // With no controller running, a silent Node would have stayed Ready.
      const { items } = await stack.get("leases", "--namespace=kube-node-lease");
      const renewed = items.filter(({ spec }) => Date.parse(spec.renewTime) > start);
      expect(renewed.map(({ metadata }) => metadata.name)).toEqual(nodeNames(stack));
    }, 60);
    await startPods(stack, webPod(pod));
  }

  async function servedSerials() {
    const ports = { "kube-apiserver": 6443, etcd: 2379, "etcd peer": 2380, kubelet: 10250 };
    const serials = {};
    for (const [server, port] of Object.entries(ports)) {
      for (const host of server === "kubelet" ? nodeNames(stack) : controlPlaneNames(stack)) {
        const address = `${stack.settings.nodes[host].address}:${port}`;
        serials[`${host} ${server}`] = (await servedCertificate(stack, address)).serialNumber;
      }
    }
    return serials;
  }

  let endOfFirstLeaves;

  // In the time that the next test would spend waiting.
  test("leaves that are due do not wake a cluster that hibernates", async () => {
    endOfFirstLeaves = await lastLeafEnd();
    await stack.up();
    expect(await fromEachHost("crictl ps --quiet")).toEqual(nodeNames(stack).map(() => ""));
  });

  test("a cluster whose leaves all expired in its sleep wakes in one up", async () => {
    await outlive(endOfFirstLeaves, lifetimes.creation);
    stack.settings.hibernated = false;
    issueLeavesFor(stack, lifetimes.waking);
    await expectRecoveryByOneUp("woken", stopRenewals);
  });

  test("a running cluster whose leaves have all expired recovers in one up", async () => {
    await outlive(await lastLeafEnd(), lifetimes.waking);
    const { stderr } = await stack.run(["kubectl", "--request-timeout=10s", "get", "nodes"]);
    expect.soft(stderr).toContain("certificate has expired");

    issueLeavesFor(stack, lifetimes.recovery);
    await expectRecoveryByOneUp("recovered");
    await expectServiceAnswers(stack, { from: "woken", to: "recovered" });
  });

  test("inside the window, the preview warns and an up with no edit renews", async () => {
    issueLeavesFor(stack, undefined);
    await startLoadTarget(stack);
    const warning = /\bpki: .*expire/;
    expect.soft(await stack.preview()).toMatch(warning);
    const [serials, before] = [await servedSerials(), await authorities()];

    await underLoad(stack, "renewal", "worker-1", () => stack.up());

    const kept = Object.entries(await servedSerials()).filter(
      ([name, now]) => serials[name] === now,
    );
    expect(kept).toEqual([]);
    expect(await authorities()).toEqual(before);
    const after = await stack.pulumi("preview", "--diff", "--expect-no-changes");
    succeeded(after);
    expect(after.output).not.toMatch(warning);
  });
}
