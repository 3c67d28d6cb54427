import { expect, test } from "vitest";
import { chooseApiUrl, type PortState } from "../../../components/api/route.ts";
import { apiUrl } from "../../../components/cluster/api-url.ts";
import { editNode, nodeMap, specOf } from "../../fixtures/specs.ts";

// Only the facts that the choice reads, since fixtures/facts.ts loads Pulumi's SDK.
const blankHost = (node, changes = {}) => ({
  arrival: node.address,
  has: new Set(),
  units: new Map(),
  ...changes,
});
const livingHost = (_, node) =>
  blankHost(node, { units: new Map(["runtime", "kube-apiserver"].map((unit) => [unit, {}])) });

/** Every address that `answers` leaves out is silent. */
async function choose(stack: object, answers: Record<string, PortState>, factsOf = livingHost) {
  const spec = specOf(stack);
  const surveyed = spec.nodes.map((node) => [node.name, factsOf(spec, node)] as const);
  const tried: string[] = [];
  const route = await chooseApiUrl(
    spec,
    new Map(surveyed.filter(([, f]) => f)),
    async ({ host }) => {
      tried.push(host);
      return answers[host] ?? "silent";
    },
  );
  return { route, tried };
}

const blank = (_, node) => blankHost(node);
const publicAddress = "198.51.100.11";
const withSshHost = editNode("cp-1", { ssh: { host: publicAddress } }, nodeMap(1, 0));
const withEndpoint = { api: { endpoint: "api.example.com:443" } };

test("prefers a server that answers to a first node that is dead or stopped", async () => {
  const { route, tried } = await choose({}, { "192.0.2.12": "refused", "192.0.2.13": "open" });
  expect(route).toBe("https://192.0.2.13:6443");
  expect(tried).toEqual(["192.0.2.11", "192.0.2.12", "192.0.2.13"]);
});

test("takes a refused connection for a route to a server that is yet to start", async () => {
  const { route } = await choose({}, { "192.0.2.12": "refused" }, blank);
  expect(route).toBe("https://192.0.2.12:6443");
});

test("takes a refusal from a running server's address for no route", async () => {
  const { route } = await choose(withEndpoint, { "192.0.2.12": "refused" });
  expect(route).toBe("https://api.example.com:443");
});

test("uses api.endpoint only when no node can be reached", async () => {
  expect((await choose(withEndpoint, {})).route).toBe("https://api.example.com:443");
  const { route } = await choose(withEndpoint, { "192.0.2.11": "open" });
  expect(route).toBe("https://192.0.2.11:6443");
});

test("uses an SSH address that is translated to the node's own", async () => {
  const { route } = await choose(withSshHost, { [publicAddress]: "refused" }, blank);
  expect(route).toBe("https://198.51.100.11:6443");
});

test.each([
  ["cluster", ["192.0.2.11"]],
  ["all", [publicAddress, "192.0.2.11"]],
])("on a host with two devices and api.listen %s, tries %j", async (listen, expected) => {
  const factsOf = (_, node) => blankHost(node, { arrival: publicAddress });
  const { tried } = await choose({ ...withSshHost, api: { listen } }, {}, factsOf);
  expect(tried).toEqual(expected);
});

test("a floating address opens the SSH host too, since API servers then bind all", async () => {
  const factsOf = (_, node) => blankHost(node, { arrival: publicAddress });
  const api = { floatingAddress: "192.0.2.100" };
  expect((await choose({ ...withSshHost, api }, {}, factsOf)).tried).toContain(publicAddress);
});

test("without a route, names what it tried and the ways out", async () => {
  expect((await choose(withSshHost, {})).route).toEqual({
    path: "api",
    message:
      'this machine cannot reach port 6443 at 198.51.100.11, 192.0.2.11. Open that port, set api.listen to "all" to use the SSH addresses, or set api.endpoint to a balancer.',
  });
});

test("excuses silence behind a host firewall only until Keelson has opened it", async () => {
  const has = new Set(["firewall"]);
  const before = await choose({}, {}, (_, node) => blankHost(node, { has }));
  const after = await choose({}, {}, (spec, node) => ({ ...livingHost(spec, node), has }));
  expect(before.route).toBe("https://192.0.2.11:6443");
  expect(after.route).toMatchObject({ path: "api" });
});

test("does not knock on hosts that were not surveyed", async () => {
  const result = await choose({}, {}, () => undefined);
  expect(result).toEqual({ route: "https://192.0.2.11:6443", tried: [] });
});

test("puts an IPv6 address in brackets", () => {
  expect(apiUrl({ host: "2001:db8::1", port: 6443 })).toBe("https://[2001:db8::1]:6443");
});
