import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { refusal } from "../../components/engine/pulumi/refusal.ts";
import { paths } from "../../components/spec/paths.ts";
import { installerFor } from "../fixtures/engine.ts";
import { away, surveyOf } from "../fixtures/facts.ts";
import { hostKeyFrom } from "../fixtures/keys.ts";
import { before, declareCluster, mocked, visiting } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

const spec = specOf({ nodes: nodeMap(1, 3) });
const current = (host, node) => ({ ...host, installers: [installerFor(node).digest] });
const outdated = (host) => ({ ...host, installers: ["of-another-release"] });
const changes = { "cp-1": current, "worker-1": outdated, "worker-2": away, "worker-3": current };
const visit = visiting(surveyOf(spec, spec, changes));
const pinned = Object.fromEntries(spec.nodes.map(({ name }) => [name, hostKeyFrom(name)]));
const sent = () => mocked.sendInstaller.mock.calls.map(([{ name }, key]) => [name, key]);

beforeEach(() => void mocked.sendInstaller.mockReset());
afterAll(() => void vi.resetAllMocks());

test("the installer goes to hosts that answer and lack it, and the state only names it", async () => {
  const { errors, commands } = await declareCluster(spec, { visit, pinned });
  expect(errors).toEqual([]);
  expect(sent()).toEqual([["worker-1", hostKeyFrom("worker-1")]]);

  const { create, stdin } = commands.find(({ id }) => id === "cp-1/scripts").inputs;
  expect(create).toContain(`/installers/${installerFor(spec.nodes[0]).digest} `);
  expect(stdin).not.toContain(`==> ${paths.scripts}/`);
});

test("a preview sends nothing", async () => {
  await declareCluster(spec, { visit, pinned, preview: true });
  expect(sent()).toEqual([]);
});

test("a refused run sends nothing", async () => {
  const skipping = specOf({ nodes: nodeMap(1, 3), kubernetesVersion: "1.37.0" });
  const { errors } = await declareCluster(skipping, { visit, pinned });
  expect(errors.join()).toContain("kubernetesVersion");
  expect(sent()).toEqual([]);
});

test("no command runs on a host that did not take it", async () => {
  mocked.sendInstaller.mockRejectedValue(refusal("The disk is full."));
  const { errors, commands } = await declareCluster(spec, { visit, pinned });
  expect(errors).toEqual(["The disk is full."]);
  const onHost = commands.map(({ id }) => id).filter((id) => id.startsWith("worker-1/"));
  expect(onHost).toEqual(["worker-1/machine"]);
});

test("a new release goes from host to host, and the Units roll after it", async () => {
  const older = (host) => ({ ...host, release: "of-another-release" });
  const run = await declareCluster(spec, { visit: visiting(surveyOf(spec, spec, { "*": older })) });
  expect(run.errors).toEqual([]);
  expect(before(run, "worker-1/scripts")).toContain("cp-1/scripts");
  expect(before(run, "worker-2/scripts")).toContain("worker-1/scripts");
  expect(before(run, "cp-1/runtime")).toContain("worker-3/scripts");
});
