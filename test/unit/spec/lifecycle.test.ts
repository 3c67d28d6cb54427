import { describe, expect, test } from "vitest";
import {
  minorOf,
  minorsBetween,
  releaseOf,
  toRedactedJson,
  waveSize,
} from "../../../components/spec/index.ts";
import { controlPlane, nodesOf, privateKey, problemsWith, specWith, withNode } from "./stacks.ts";

const plus = (nodes: object) => ({ nodes: { "cp-1": controlPlane, ...nodes } });
const lostWorker = { address: "192.0.2.99", lost: true };
const lostMember = { ...controlPlane, lost: true };

describe("lost nodes", () => {
  test("are set apart, sorted, and not counted", () => {
    const spec = specWith(plus({ z: lostWorker, a: { ...lostMember, lost: "true" } }));
    expect(spec.nodes.map(({ name }) => name)).toEqual(["cp-1"]);
    expect(spec.lostNodes.map(({ name }) => name)).toEqual(["a", "z"]);
    expect(spec.dns.replicas).toBe(1);
  });

  test("show their labels, but not their secrets", () => {
    const ssh = { privateKey, privateKeyPassword: "271828" };
    const spec = specWith(plus({ old: { ...lostWorker, ssh, labels: { auth: "shown" } } }));
    expect(toRedactedJson(spec)).not.toMatch(/PRIVATE KEY|271828/);
    expect(toRedactedJson(spec)).toContain('"auth": "shown"');
  });

  test("hold nothing against others, and may keep a runtime", () => {
    const machine = { ...controlPlane, ipv6Address: "2001:db8::1", providerId: "aws:///a/i-1" };
    const problems = problemsWith({
      nodes: { old: { ...machine, lost: true }, new: machine, older: lostWorker },
      api: { floatingAddress: lostWorker.address },
      cloud: { provider: "external" },
      addons: { cloud: { cloudController: true, files: ["cloud.yaml"] } },
      containerd: { runtimes: { crun: { nodes: ["old"] } } },
      network: {
        podCidr: "10.1.0.0/24",
        ipv6: { podCidr: "fd00:10::/56", serviceCidr: "fd00:20::/108" },
      },
    });
    expect(problems).toEqual([]);
  });

  test.each([1, 2, 4, 6, 7])("allow %i living control-plane nodes", (count) => {
    expect(problemsWith({ nodes: { ...nodesOf(count), old: lostMember } })).toEqual([]);
  });

  test.each<[object, RegExp]>([
    [{ old: lostMember }, /cannot be applied.*docs\/operations\.md/],
    [{ ...nodesOf(8), old: lostMember }, /has 8 living control-plane nodes/],
    [{ ...nodesOf(2), old: lostWorker }, /has 2 control-plane nodes/],
    [{ ...nodesOf(1), new: controlPlane, old: { ...lostMember, lost: "yes" } }, /^nodes.old.lost/],
  ])("are refused in case %#", (nodes, message) => {
    expect(problemsWith({ nodes })).toEqual([expect.stringMatching(message)]);
  });
});

describe("versions", () => {
  const pinned = (cluster: string, pin: string, lost = false) => ({
    kubernetesVersion: cluster,
    ...plus({ w: { address: "192.0.2.21", kubernetesVersion: pin, lost } }),
  });

  test.each([
    ["1.35.0", "1.35.0"],
    ["1.35.0", "1.35.0-rc.1"],
    ["1.35.0-rc.10", "1.35.0-rc.2"],
    ["1.35.0-beta.0", "1.35.0-alpha.3"],
    ["1.35.9", "1.32.0"],
  ])("a cluster at %s takes a pin at %s", (cluster, pin) => {
    const { nodes } = specWith(pinned(cluster, `v${pin}`));
    expect(nodes.map((node) => node.kubernetesVersion)).toEqual([cluster, pin]);
  });

  test.each([
    ["1.35.0-rc.1", "1.35.0", "is later than kubernetesVersion"],
    ["1.34.3", "1.34.10", "is later than kubernetesVersion"],
    ["1.36.0-alpha.1", "1.32.9", "is 4 minors behind"],
    ["1.33.0", "1.31.0", "is not supported"],
  ])("a cluster at %s refuses a pin at %s, unless it is lost", (cluster, pin, message) => {
    expect(problemsWith(pinned(cluster, pin))).toEqual([
      expect.stringContaining(`nodes.w.kubernetesVersion: ${pin} ${message}`),
    ]);
    expect(problemsWith(pinned(cluster, pin, true))).toEqual([]);
  });

  test("a control-plane node takes no pin", () => {
    expect(problemsWith(withNode({ kubernetesVersion: "1.34.3" }))).toEqual([
      expect.stringContaining("is only for workers"),
    ]);
  });

  test.each(["1.35.0-rc", "1.35.0-rc.01", "1.35.0-gke.1", "1.35.0-rc.1+a"])(
    "%s is not one of upstream's forms",
    (version) => {
      const message: unknown = expect.stringContaining("is not a full version");
      expect(problemsWith(pinned(version, version))).toEqual([message, message]);
    },
  );

  test("a pre-release belongs to its minor", () => {
    expect(minorOf("1.35.0-rc.1")).toBe("1.35");
    expect(releaseOf("1.35.0-rc.1").minor).toBe("1.35");
    expect(minorsBetween("1.34.3", "1.35.0-rc.1")).toBe(1);
    expect(minorsBetween("1.35.0", "1.9.0")).toBe(-26);
    expect(minorsBetween("1.37.0", "2.0.0")).toBeGreaterThanOrEqual(100);
    expect(minorsBetween("2.0.0", "1.37.0")).toBeLessThanOrEqual(-100);
  });

  test.each(["3.7.0-rc.0", "3.10.1", "4.0.0"])("etcd %s has no experimental flags", (version) => {
    const etcd = { extraArgs: { "--experimental_a": 1, "not-experimental-b": 1 } };
    expect(problemsWith({ etcd, versions: { etcd: version } })).toEqual([
      expect.stringContaining("etcd.extraArgs.--experimental_a: etcd 3.7 removed"),
    ]);
    expect(problemsWith({ etcd })).toEqual([]);
  });
});

describe("rollout", () => {
  test.each([
    [undefined, 0, 1],
    [undefined, 29, 2],
    ["29%", 100, 29],
    ["100%", 4, 4],
    ["3", 9, 3],
    [1000, 2, 1000],
  ])("%s of %i living workers is a wave of %i", (maxUnavailable, workers, size) => {
    const nodes = { ...nodesOf(3, workers), old: lostWorker };
    expect(waveSize(specWith({ nodes, rollout: { maxUnavailable } }))).toBe(size);
  });

  test.each([0, 1001, 1.5, "0%", "101%", "2.5%", "all", true])("refuses %s", (maxUnavailable) => {
    expect(problemsWith({ rollout: { maxUnavailable } })).toEqual([
      expect.stringContaining("Use a whole number from 1 to 1000, or a percentage"),
    ]);
  });
});

test("a marker is the same however its moment is spelt", () => {
  const markers = (at: string) => {
    const restore = { requestedAt: at, file: "a" };
    const spec = specWith({ maintenance: { restartedAt: at }, restore });
    return [spec.maintenance.restartedAt, spec.restore?.requestedAt];
  };
  expect(markers("2030-01-31")).toEqual(markers("2030-01-31T00:00:00Z"));
  expect(markers("again")).toEqual(["again", "again"]);
});

test("hibernation takes Pulumi's text for a switch, and a deadline within bounds", () => {
  expect(specWith({ hibernated: "true", hibernation: { timeout: "1m30s" } })).toMatchObject({
    hibernated: true,
    hibernation: { timeoutSeconds: 90 },
  });
  expect(problemsWith({ hibernated: "yes", hibernation: { timeout: "0s" } })).toEqual([
    "hibernated: is text. Write it as true or false.",
    'hibernation.timeout: "0s" is not allowed. Use 5s to 2h.',
  ]);
});

test.each(["a\nb", "a\u200bb", " ", "a".repeat(101), false, ["a"]])(
  "maintenance.rebootedAt refuses case %#",
  (rebootedAt) => {
    expect(problemsWith({ maintenance: { rebootedAt } })).toEqual([
      expect.stringContaining("Use one line of at most 100 printable characters"),
    ]);
  },
);
