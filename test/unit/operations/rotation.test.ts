import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { rotationText } from "../../../components/cluster/rotation-stages.ts";
import { checkRotation, rotationWarnings } from "../../../components/operations/rotation/check.ts";
import { generationsOf } from "../../../components/spec/index.ts";
import { ailing, away, surveyOf, unitFacts, wiped } from "../../fixtures/facts.ts";
import { specOf } from "../../fixtures/specs.ts";

const at = (generation, stage, key = "ca") =>
  specOf({ rotation: { [key]: { generation, stage } } });
const first = specOf();
const [trust, switched, retired] = ["trust", "switch", "retire"].map((stage) => at(2, stage));

/** These Units of a host have applied the stages of `spec`. */
const having =
  (spec, names = ["kubelet", "etcd", "rotation"], rest = {}) =>
  (host) => {
    const rotation = rotationText(spec) || undefined;
    const units = names
      .filter((name) => host.units.has(name))
      .map((name) => {
        const fingerprint = name === "rotation" ? undefined : "keys";
        return [name, unitFacts({ fingerprint, rotation, ...rest })];
      });
    return { ...host, units: new Map([...host.units, ...units]) };
  };

function refusals(from, to, ...changes) {
  const facts = surveyOf(from, to, { "*": having(from) }, ...changes);
  return checkRotation(to, facts, rotationText(from)).map(
    ({ path, message }) => `${path}: ${message}`,
  );
}

describe("the stages of a rotation", () => {
  test.each([
    ["start", first, trust],
    ["go on", trust, switched],
    ["end", switched, retired],
    ["start again", retired, at(3, "trust")],
    ["step back from switch", switched, trust],
    ["step back from trust", trust, first],
    ["stay", switched, switched],
  ])("may %s", (_, from, to) => expect(refusals(from, to)).toEqual([]));

  test.each([
    [first, switched, "or to { generation: 2, stage: trust }"],
    [first, retired, "no stage can be skipped"],
    [trust, retired, "or to { generation: 2, stage: switch }"],
    [switched, first, "or to { generation: 2, stage: trust }"],
    [retired, switched, "A retired key cannot come back"],
    [retired, first, "A retired key cannot come back"],
    [retired, at(3, "retire"), "no stage can be skipped"],
  ])("are refused out of order (%#)", (from, to, text) => {
    expect(refusals(from, to)).toEqual([expect.stringContaining(text)]);
    // Without hosts, as in a pull request's preview, the state knows.
    expect(refusals(from, to, { "*": away })).toEqual([expect.stringContaining(text)]);
  });

  test("wait for the last Unit of the last node", () => {
    const behind = { "worker-1": having(first, ["kubelet"]) };
    expect(refusals(trust, switched, behind)).toEqual([
      expect.stringContaining("has not reached kubelet on worker-1 yet"),
    ]);
    expect(refusals(trust, trust, behind)).toEqual([]);
    expect(refusals(trust, first, behind)).toEqual([]);
  });

  test("wait for Secrets to be rewritten", () => {
    expect(refusals(switched, retired, { "*": having(trust, ["rotation"]) })).toEqual([
      expect.stringContaining("has not reached the work inside the cluster"),
    ]);
    const stale = having(switched, ["rotation"], {
      unhealthyReason: "found Secrets under an old key",
    });
    expect(refusals(switched, retired, { "cp-2": stale })).toEqual([
      expect.stringContaining("has finished the stage before"),
    ]);
  });

  test("go on to a restore from wherever the workers were when the control plane was lost", () => {
    const lost = { "cp-1": wiped, "cp-2": wiped, "cp-3": wiped };
    const behind = { "worker-1": having(switched, ["pod-network"]) };
    expect(refusals(retired, retired, lost, behind)).toEqual([]);
  });

  test("switch the signer of tokens only while every kubelet would restart after the API servers", () => {
    const [from, to] = ["trust", "switch"].map((stage) => at(2, stage, "serviceAccountKey"));
    expect(refusals(from, to)).toEqual([]);
    expect(refusals(from, to, { "worker-1": ailing("balancer") })).toEqual([
      expect.stringContaining("would keep tokens of the old key"),
    ]);
  });

  test("do not move while every host is blank", () => {
    expect(refusals(switched, retired, { "*": wiped })).toEqual([
      expect.stringContaining("no host has the cluster's keys"),
    ]);
    expect(refusals(switched, switched, { "*": wiped })).toEqual([]);
  });

  test("never leave a Unit with a key that another does not trust", () => {
    const row = [first, trust, switched, retired, at(3, "trust"), at(3, "switch"), at(3, "retire")];
    const index = fc.nat(row.length - 2);
    const property = fc.property(
      index,
      fc.boolean(),
      fc.constantFrom(...row),
      (low, isMixed, to) => {
        const [from, other] = [row[low], row[low + Number(isMixed)]];
        fc.pre(refusals(from, to, { "cp-2": having(other) }).length === 0);
        const wanted = generationsOf(to.rotation.ca);
        for (const applied of [from, other].map(({ rotation }) => generationsOf(rotation.ca))) {
          expect(wanted.trusted).toContain(applied.active);
          expect(applied.trusted).toContain(wanted.active);
        }
      },
    );
    fc.assert(property, { seed: 6, numRuns: 200 });
  });
});

test("only the run that retires a key says what is lost", () => {
  const [before, after] = ["switch", "retire"].map((stage) => at(2, stage, "encryptionKey"));
  const warnings = (from, to, change = having(from)) =>
    rotationWarnings(to, surveyOf(from, to, { "*": change }), rotationText(from));
  const warning = { path: "rotation.encryptionKey", message: expect.stringContaining("snapshots") };
  expect(warnings(before, after)).toEqual([warning]);
  expect(warnings(before, after, away)).toEqual([warning]);
  expect(warnings(after, after)).toEqual([]);
  expect(warnings(before, before)).toEqual([]);
});
