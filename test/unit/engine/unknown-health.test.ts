import { expect, test } from "vitest";
import { isDown, isUp } from "../../../components/engine/survey/facts.ts";
import { repairReason } from "../../../components/engine/unit/repair.ts";
import { checkRotation } from "../../../components/operations/rotation/check.ts";
import { checkFeatures, parseFacts } from "../../fixtures/engine.ts";
import { running, surveyOf, unchecked, wiped } from "../../fixtures/facts.ts";
import { specOf } from "../../fixtures/specs.ts";

const parse = (...rows: string[][]) =>
  parseFacts(rows.map((row) => ["fact", ...row].join("\t")).join("\n"), new Date());

test("a Unit whose check broke off is neither up nor down, and has a reason to run", () => {
  const host = parse(["unit", "etcd", "a", "a"], ["unknown", "etcd", "could not be checked: oom"]);
  expect([isUp(host, "etcd"), isDown(host, "etcd")]).toEqual([false, false]);
  expect(repairReason(host, "etcd").text).toBe(
    "the health of etcd is unknown: it could not be checked: oom",
  );
});

test("its applied version stands in for the one that it did not report", () => {
  const { versions } = parse(
    ...["etcd", "runtime"].map((unit) => ["unknown", unit, "did not answer"]),
    ["applied-version", "etcd", "3.6.11"],
    ["version", "etcd", "3.6.12"],
    ["applied-version", "runtime", "2.2.0"],
  );
  expect(Object.fromEntries(versions)).toEqual({ etcd: "3.6.12", containerd: "2.2.0" });
});

test.each([
  [
    "an upgrade",
    { kubernetesVersion: "1.35.0" },
    [{ "cp-2": unchecked("kubelet") }],
    "the kubelet on cp-2 may be down",
  ],
  [
    "an upgrade of etcd",
    { versions: { etcd: "3.7.0" } },
    [{ "*": running({ etcd: "3.6.11" }), "cp-2": unchecked("etcd") }],
    "etcd on cp-2 is not known to be healthy",
  ],
  [
    "a rejoin",
    {},
    [{ "cp-1": unchecked("etcd"), "cp-2": wiped, "cp-3": wiped }],
    "etcd has lost its quorum",
  ],
])("it is no proof of health for %s", (_, edit, changes, refusal) => {
  const spec = specOf(edit);
  const problems = checkFeatures(spec, surveyOf(specOf(), spec, ...changes));
  expect(problems.map(({ message }) => message).join()).toContain(refusal);
});

test("it is no proof that a rotation's stage has ended", () => {
  const spec = specOf({ rotation: { ca: { generation: 2, stage: "retire" } } });
  const rotation = "ca:2:switch";
  const switched = (host) => ({
    ...host,
    units: new Map(
      [...host.units].map(([name, unit]) => [name, { ...unit, fingerprint: "f", rotation }]),
    ),
  });
  const problems = (...changes) =>
    checkRotation(spec, surveyOf(spec, spec, { "*": switched }, ...changes), rotation);
  expect(problems()).toEqual([]);
  expect(problems({ "cp-1": unchecked("rotation") })[0].message).toContain("does not show");
});
