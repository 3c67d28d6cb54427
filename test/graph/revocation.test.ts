import { afterAll, expect, test, vi } from "vitest";
import { filesIn } from "../../cli/summary/host-commands.ts";
import { emptyLedger } from "../../components/operations/revocation/ledger.ts";
import { surveyOf } from "../fixtures/facts.ts";
import { before, declareCluster, dueIn, mocked, visiting } from "../fixtures/mock-cluster.ts";
import { summaryBetween } from "../fixtures/previews.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

afterAll(() => void vi.resetAllMocks());

const pki = { users: { ann: {} } };
const built = specOf({ nodes: nodeMap(3, 2), pki });
const commandOf = ({ commands }, id) => commands.find((each) => each.id === id);

async function run(spec, ledger, hosts = {}) {
  mocked.readLedger.mockResolvedValue(ledger);
  const result = await declareCluster(spec, { visit: visiting(surveyOf(built, spec, hosts)) });
  expect(result.errors).toEqual([]);
  return result;
}

const first = await run(built, emptyLedger);
const ledger = first.resources.find(({ id }) => id === "revocations").inputs.input;
const restartedUnits = (later) => [
  ...new Set(summaryBetween(first, later).restarts.flatMap(({ units }) => units)),
];

test("an unchanged stack changes nothing", async () => {
  expect(summaryBetween(first, await run(built, ledger)).outcome).toBe("unchanged");
});

test("a removed user restarts the API servers, once every host has the list", async () => {
  const later = await run(specOf({ nodes: nodeMap(3, 2) }), ledger);
  expect(restartedUnits(later)).toEqual(["kube-apiserver"]);
  expect(summaryBetween(first, later).revocations).toMatchObject([{ kind: "user", name: "ann" }]);
  expect(dueIn(later)["cp-3/revocations"]).toBe("the revocations change");
  expect(commandOf(later, "cp-1/kube-apiserver").dependencies).toContain(
    commandOf(later, "cp-3/revocations").urn,
  );
  expect(before(later, "cp-3/revocations")).toContain("revocations");
});

test("a removed worker restarts nothing, and is refused after its drain", async () => {
  const later = await run(specOf({ nodes: nodeMap(3, 1), pki }), ledger);
  expect(restartedUnits(later)).toEqual([]);
  expect(commandOf(later, "cp-1/revocations").inputs.create).toMatch(/ system:node:worker-2$/);
  expect(before(later, "cp-1/revocations-enforce")).toContain("cp-3/roster");
});

test("a revocation that one control-plane host alone holds reaches all, and a worker has no say", async () => {
  const holding = (name) => (host) => {
    const names = [{ name, since: 1, until: 9e9, accepted: [] }];
    const list = JSON.stringify({ names, clientSerials: [], peerSerials: [] });
    return { ...host, appliedFiles: new Map([["/var/lib/keelson/revocations.json", list]]) };
  };
  const later = await run(built, ledger, { "cp-3": holding("bo"), "worker-1": holding("cy") });
  const [{ content }] = filesIn(commandOf(later, "cp-1/revocations").inputs.stdin).values();
  expect(JSON.parse(content).names).toMatchObject([{ name: "bo" }]);
  expect(restartedUnits(later)).toEqual([]);
});
