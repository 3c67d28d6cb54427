import { beforeEach, describe, expect, test, vi } from "vitest";
import { runOverSsh } from "../../../components/engine/ssh/ssh.ts";
import { blockedPorts } from "../../../components/node-services/blocked-ports/feature.ts";
import { features } from "../../../stacks/features.ts";
import { ailing, away, blankHost, seeingDead, surveyOf } from "../../fixtures/facts.ts";
import { nodeMap, specOf } from "../../fixtures/specs.ts";

vi.mock("../../../components/engine/ssh/ssh.ts", () => ({ runOverSsh: vi.fn() }));
beforeEach(() => void vi.mocked(runOverSsh).mockReset());

const metricsServer = { enabled: true };
const spec = specOf({ nodes: nodeMap(3, 2), metricsServer });
const blank = (of = spec) => new Map(of.nodes.map((node) => [node.name, blankHost(node)]));
const joining = (...changes) => surveyOf(specOf({ nodes: nodeMap(3, 1) }), spec, ...changes);
const behindUfw = (host) => ({ ...host, has: new Set([...host.has, "firewall"]) });

/** What becomes of "SOURCE TARGET PORT". By default it arrives, and a TCP port is as in `facts`. */
type Rules = (flow: string) => string | undefined;
const blocking =
  (pattern: RegExp, answer = "silent"): Rules =>
  (flow) =>
    pattern.test(flow) ? answer : undefined;

/** Runs the check on a simulated network. */
async function check(facts, rules: Rules, { of = spec, off = "", refused = "", key = "key" } = {}) {
  const nameAt = new Map(of.nodes.map(({ name, address }) => [address, name]));
  const counters = new Map(of.nodes.map(({ name }) => [name, 1000]));
  const tried = [];
  vi.mocked(runOverSsh).mockImplementation(async ({ host }, _, script) => {
    const source = nameAt.get(host);
    if (source === off) return { kind: "unreachable", detail: "timed out" };
    const [, tcp, udp, datagrams] = /^probe '(.*)' '(.*)' (\d+)/m.exec(script);
    const send = (ends) =>
      (ends.match(/\S+/g) ?? []).map((end) => {
        const [target, port] = [nameAt.get(end.split(":")[0]), end.split(":")[1]];
        tried.push(`${source} ${target} ${port}`);
        return { end, target, fate: target === off ? "silent" : rules(tried.at(-1)) };
      });
    const lines = send(tcp).map(({ end, target, fate }) => {
      const usual = facts.get(target).claim ? "open" : "refused";
      return `fact\tanswer\t${end}\t${fate ?? usual}\n`;
    });
    for (const { target, fate } of send(udp)) {
      counters.set(target, counters.get(target) + (fate ? 1 : Number(datagrams)));
    }
    const stdout = `${lines.join("")}fact\tunclaimed-datagrams\t${counters.get(source)}\n`;
    return { hostKey: key, exitCode: 0, stdout, stderr: "" };
  });
  const byNode = (value) => new Map(of.nodes.map(({ name }) => [name, value(name)]));
  const verdicts = byNode((name) => ({
    facts: facts.get(name),
    refusals: name === refused ? [{ path: name, message: "is unfit" }] : [],
  }));
  const survey = { verdicts, facts, hostKeys: byNode(() => "key") };
  const review = await blockedPorts.review({ features, spec: of, survey });
  const all = (kind) => review[kind].map(({ path, message }) => `${path}: ${message}`);
  return { refusals: all("refusals"), warnings: all("warnings"), tried };
}
const nothing = { refusals: [], warnings: [] };

describe("a new cluster", () => {
  test("passes where blank hosts refuse connections and count datagrams", async () => {
    const { tried, ...found } = await check(blank(), () => undefined);
    expect(found).toEqual(nothing);
    expect(tried.filter((flow) => flow.startsWith("worker-1")).sort()).toEqual([
      ...["cp-1", "cp-2", "cp-3"].flatMap((cp) => [`worker-1 ${cp} 10250`, `worker-1 ${cp} 6443`]),
      "worker-1 worker-2 10250",
      "worker-1 worker-2 4789",
    ]);
  });

  test("is refused with the source, target, port, purpose and fix", async () => {
    expect((await check(blank(), blocking(/cp-1 cp-2 2380/))).refusals).toEqual([
      "nodes.cp-2: port 2380/tcp of 192.0.2.12 is blocked for cp-1 (192.0.2.11): packets are dropped. It carries etcd's replication. Allow it in the firewalls, security groups and routes between them; docs/firewalls.md lists all that nodes need.",
    ]);
  });

  test.each([
    [/cp-1 6443/, "rejected", /cp-1: port 6443\/tcp .* and 1 more: packets are rejected/],
    [/worker-2 4789/, "silent", /worker-2: port 4789\/udp .* for worker-1 .* VXLAN/],
    [/^cp-3 worker-1 10250/, "silent", /worker-1: port 10250\/tcp .* for cp-3 .* logs and exec/],
  ])("names %s once", async (pattern, answer, message) => {
    const { refusals } = await check(blank(), blocking(pattern, answer));
    expect(refusals).toEqual([expect.stringMatching(message)]);
  });

  test("only warns of ports that carry metrics", async () => {
    const of = specOf({ nodes: nodeMap(3, 2), metricsServer, metrics: { enabled: true } });
    const rules = blocking(/cp-1 2381|worker-1 worker-2 10250/);
    expect(await check(blank(of), rules, { of })).toMatchObject({
      refusals: [],
      warnings: [expect.stringContaining("2381/tcp"), expect.stringContaining("metrics-server")],
    });
  });

  test("needs no UDP without the tunnel", async () => {
    const of = specOf({ network: { routing: "direct" } });
    expect(await check(blank(of), blocking(/4789/), { of })).toMatchObject(nothing);
  });

  test("takes work that is linear in its workers", async () => {
    const cost = async (workers) => {
      const of = specOf({ nodes: nodeMap(3, workers), metricsServer });
      vi.mocked(runOverSsh).mockClear();
      const { tried } = await check(blank(of), () => undefined, { of });
      return [tried.length, vi.mocked(runOverSsh).mock.calls.length];
    };
    const [few, more] = [await cost(10), await cost(30)];
    expect([more[0] - few[0], more[1] - few[1]]).toEqual([20 * 11, 20 * 3]);
  });
});

describe("no port counts as blocked", () => {
  test("that fails only once", async () => {
    const seen = new Set();
    const once: Rules = (flow) => (seen.has(flow) ? undefined : (seen.add(flow), "silent"));
    expect(await check(blank(), once)).toMatchObject(nothing);
  });

  test("on a host that has gone off since the survey", async () => {
    expect(await check(blank(), () => undefined, { off: "cp-2" })).toMatchObject(nothing);
  });

  test("on a host that was not surveyed, or is refused anyway", async () => {
    const facts = joining({ "cp-2": away });
    const { tried } = await check(facts, () => undefined, { refused: "cp-3" });
    expect(new Set(tried.join(" ").match(/cp-\d/g))).toEqual(new Set(["cp-1"]));
  });

  test("on the word of a host with another key", async () => {
    expect(await check(blank(), () => "silent", { key: "other" })).toMatchObject(nothing);
  });

  test("behind a firewall that the run will open", async () => {
    const facts = blank();
    facts.set("cp-1", behindUfw(facts.get("cp-1")));
    expect(await check(facts, blocking(/ cp-1 /))).toMatchObject(nothing);
  });
});

describe("a living cluster", () => {
  test("costs no visit while no host is new", async () => {
    await check(surveyOf(spec, spec, { "cp-1": ailing("etcd") }), () => "silent");
    expect(runOverSsh).not.toHaveBeenCalled();
  });

  test("is tried only to and from a newcomer", async () => {
    const { tried, ...found } = await check(joining(), () => undefined);
    expect(found).toEqual(nothing);
    expect(tried).toEqual(expect.arrayContaining(["worker-2 cp-1 6443", "worker-1 worker-2 4789"]));
    expect(tried.filter((flow) => !flow.includes("worker-2"))).toEqual([]);
  });

  test("knows that a running server does not refuse", async () => {
    const { refusals } = await check(joining(), blocking(/cp-1 6443/, "refused"));
    expect(refusals).toEqual([expect.stringMatching(/6443.* for worker-2 .* rejected/)]);
  });

  test("is open to a newcomer on the API's port alone, behind its firewalls", async () => {
    const { refusals, warnings } = await check(joining({ "cp-1": behindUfw }), blocking(/ cp-1 /));
    expect([...refusals, ...warnings]).toEqual([expect.stringContaining("cp-1: port 6443/tcp")]);
  });

  test.each([
    ["a Unit is down", { "cp-2": ailing("kube-scheduler") }],
    ["a member of etcd is dead", { "*": seeingDead("cp-3") }],
  ])("is only warned while %s", async (_, change) => {
    expect(await check(joining(change), blocking(/cp-1 6443/))).toMatchObject({
      refusals: [],
      warnings: [expect.stringContaining("cp-1: port 6443/tcp")],
    });
  });
});
