import { expect, test } from "vitest";
import { surveyOf } from "../fixtures/facts.ts";
import { declareCluster, dueIn, visiting } from "../fixtures/mock-cluster.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

const built = specOf({ nodes: nodeMap(1, 2), maintenance: { rebootedAt: "monday" } });
const spec = specOf({ nodes: nodeMap(1, 3), maintenance: { rebootedAt: "friday" } });
const hasRebooted = (host) => ({ ...host, reboots: ["monday", "friday"] });
const facts = surveyOf(built, spec, { "worker-1": hasRebooted });
const run = await declareCluster(spec, { visit: visiting(facts) });
const command = (id: string) => run.commands.find((each) => each.id === id);

test("only nodes that have not met the request are due, and the preview says why", () => {
  expect(run.errors).toEqual([]);
  const steps = Object.entries(dueIn(run)).filter(([id]) => /\/(reboot|resume)$/.test(id));
  expect(Object.fromEntries(steps)).toEqual({
    "cp-1/reboot": "the node drains and reboots",
    "cp-1/resume": "the node drains and reboots",
    "worker-2/reboot": "the node drains and reboots",
    "worker-2/resume": "the node drains and reboots",
    "worker-3/reboot": "a new node needs no reboot",
    "worker-3/resume": "a new node needs no reboot",
  });
});

test("a reboot is two commands, of which the second dials until the host is back", () => {
  const [reboot, resume] = [command("cp-1/reboot"), command("cp-1/resume")];
  expect(reboot.inputs.create).toMatch(/maintenance\/reboot\.sh \S+\/cp-1 friday$/);
  expect(resume.inputs.create).toMatch(/maintenance\/resume\.sh \S+\/cp-1 friday$/);
  expect(resume.inputs.connection).toEqual({
    ...reboot.inputs.connection,
    dialErrorLimit: 120,
    perDialTimeout: 5,
  });
  expect(resume.plain.connection).toBe("[secret]");
  expect(resume.dependencies).toContain(reboot.urn);
  expect(command("worker-1/reboot").dependencies).toContain(resume.urn);
});

test("the API is used only once every node is back", () => {
  const provider = run.resources.find(({ type }) => type === "pulumi:providers:kubernetes");
  expect(provider.dependencies).toContain(command("worker-2/resume").urn);
});
