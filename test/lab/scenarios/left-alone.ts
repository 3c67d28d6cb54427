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

/** Seconds. All nodes and Secrets must take their turns in half of it, and two nodes need four minutes. */
const lifetime = 600;

/** Needs a healthy cluster, and leaves it with ordinary leaves. Takes two ups and three lifetimes. */
export function leftAlone(stack) {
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
    let secrets;
    // With one control-plane node, a renewal takes the API away for a moment.
    await eventually(async () => {
      secrets = JSON.parse(
        await asRoot(
          "get secrets -n kube-system -l keelson.io/feature --field-selector type=kubernetes.io/tls -o json",
        ),
      );
    }, 90);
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

  test(
    "with no up for three lifetimes, no leaf expires, and the next up works",
    { timeout: (3 * lifetime + 1200) * 1000 },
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
        while (Date.now() < start + 3 * lifetime * 1000) {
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
