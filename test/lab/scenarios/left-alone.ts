import { X509Certificate } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test } from "vitest";
import {
  controlPlaneNames,
  eventually,
  expectNodesReady,
  nodeNames,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { keelson } from "../support/keelson.ts";
import { hasSubstitute, issueLeavesFor } from "./renewal.ts";

/**
 * Needs a healthy cluster, and leaves it with ordinary leaves. All nodes and Secrets must take their
 * turns in half of `lifetime`, which is in seconds.
 */
export function leftAlone(stack, { lifetime, lifetimes }) {
  beforeEach(({ skip }) => skip(!hasSubstitute(stack), "Only the tls substitute counts seconds."));

  /** The kubeconfig in the outputs expires, so this asks as root on a control-plane host. */
  const asRoot = (words) =>
    stack.on(controlPlaneNames(stack)[0], `kubectl --kubeconfig /root/.kube/config ${words}`);

  /** By host and path, or by Secret. */
  async function leaves() {
    const script = `cd /etc/kubernetes
      for file in $(find pki -name '*.crt' ! -name '*ca.crt'); do echo "$file $(base64 -w0 "$file")"; done
      for file in *.conf; do echo "$file $(sed -n 's/.*client-certificate-data: //p' "$file")"; done`;
    const lines = [];
    for (const host of nodeNames(stack)) {
      lines.push(...(await stack.on(host, script)).split("\n").map((line) => `${host}:${line}`));
    }
    const read = () =>
      asRoot(
        "get secrets -n kube-system -l keelson.io/feature --field-selector type=kubernetes.io/tls -o json",
      );
    // With one control-plane node, a renewal takes the API away for about two minutes.
    const isAlone = controlPlaneNames(stack).length === 1;
    const secrets = JSON.parse(await (isAlone ? eventually(read, 180) : read()));
    lines.push(...secrets.items.map(({ metadata, data }) => `${metadata.name} ${data["tls.crt"]}`));
    const entries = lines.map((line) => line.split(" "));
    return new Map(entries.map(([name, data]) => [name, new X509Certificate(atob(data))]));
  }

  const identities = (all) =>
    [...all].map(([name, { subject, subjectAltName, issuer, publicKey }]) => ({
      ...{ name, subject, subjectAltName, issuer },
      key: publicKey.export({ type: "spki", format: "pem" }),
    }));
  const byName = (one, other) => one.name.localeCompare(other.name);

  const journals = () =>
    Promise.all(
      nodeNames(stack).map((host) => stack.on(host, "journalctl -u keelson-renewal -n 80")),
    );

  /** No other host starts or ends a renewal between a process's restart and its last gate. */
  async function expectOneNodeAtATime(since) {
    const units = "-u keelson-renewal -u kubelet -u containerd";
    const command = `journalctl ${units} -o short-unix --since @${Math.floor(since / 1000)}`;
    const event =
      /^(\S+) .*(?:Started kubelet|RunPodSandbox for name:\W+(?:etcd|kube-(?!proxy))|Renewed the certificates of (\S+)\.$)/gm;
    const perHost = nodeNames(stack).map(async (host) => {
      const lines = [...(await stack.on(host, command)).matchAll(event)];
      return lines.map(([, at, renewed]) => ({ at: Number(at), host, renewed }));
    });
    const events = (await Promise.all(perHost)).flat().sort((one, other) => one.at - other.at);
    const ends = events.filter(({ renewed }) => renewed && renewed !== "kubectl");
    expect(new Set(ends.map(({ host }) => host))).toEqual(new Set(nodeNames(stack)));
    expect(ends.filter((end) => events[events.indexOf(end) - 1]?.host !== end.host)).toEqual([]);
  }

  test(
    `with no up for ${lifetimes * lifetime} s, no leaf of ${lifetime} s expires, and the next up works`,
    { timeout: (lifetimes * lifetime + 1200) * 1000 },
    async () => {
      const { settings } = stack;
      try {
        stack.settings = { ...settings, pki: { ...settings.pki, leafValidity: "200d" } };
        issueLeavesFor(stack, lifetime);
        await stack.up();
        issueLeavesFor(stack, undefined);
        const first = await leaves();
        const start = Math.max(...[...first.values()].map(({ validFromDate }) => +validFromDate));

        let least = Infinity;
        while (Date.now() < start + lifetimes * lifetime * 1000) {
          await sleep(20_000);
          const now = Date.now();
          for (const [name, { validToDate }] of await leaves()) {
            least = Math.min(least, (validToDate - now) / 1000);
            if (least <= 0) expect.fail(`${name} has expired.\n${(await journals()).join("\n")}`);
          }
        }
        console.log(`Leaves of ${lifetime} s: at least ${least.toFixed(0)} s to spare`);
        expect(least, "KEELSON_LAB_LEAF_SECONDS had no effect").toBeLessThan(lifetime);
        expect(identities(await leaves()).sort(byName)).toEqual(identities(first).sort(byName));
        await expectOneNodeAtATime(start);
        for (const worker of nodeNames(stack).filter(
          (it) => !controlPlaneNames(stack).includes(it),
        )) {
          expect(await stack.on(worker, "find /var/lib/keelson -name authorities")).toBe("");
        }

        // The hosts go on renewing, so a look may meet a restart.
        await eventually(async () => {
          await asRoot("wait nodes --all --for condition=Ready --timeout 5s");
          if (first.has("metrics-server")) await asRoot("top nodes");
          const { stdout } = await keelson(stack, "status", "--json", "--no-preview");
          const { expiry, attention, driftedObjects } = JSON.parse(stdout);
          expect(Date.parse(expiry.certificate.at)).toBeGreaterThan(Date.now());
          expect(driftedObjects).toEqual([]);
          const faults = /not renewed|a certificate expired|on the host|unfinished|was stopped/;
          expect(attention.filter(({ message }) => faults.test(message))).toEqual([]);
        }, 240);
        expect(await stack.preview()).not.toMatch(/hosts expired|an expired|edited on|not renewed/);
      } finally {
        issueLeavesFor(stack, undefined);
        stack.settings = settings;
      }

      await stack.up();
      const soon = Date.now() + 86_400_000;
      expect([...(await leaves())].filter(([, { validToDate }]) => validToDate < soon)).toEqual([]);
      await expectNodesReady(stack);
      await startPods(stack, webPod("after-renewals"));
      await stack.kubectl("delete", "pod", "after-renewals", "--wait=false");
      await stack.expectNothingToDo();
    },
  );
}
