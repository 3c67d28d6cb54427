import { describe, expect, test } from "vitest";
import { repairReason, restagingReason } from "../../../components/engine/unit/repair.ts";
import { blankHost, drifted, livingHost } from "../../fixtures/facts.ts";
import { nodeOf, specOf } from "../../fixtures/specs.ts";

const spec = specOf();
const node = nodeOf(spec, "cp-1");
const applied = { digest: "second", history: ["first", "second"] };
const edited = "etcd.yaml was edited on the host";

test.each([
  ["the wanted files", {}, "second", undefined],
  ["new files, which Pulumi notices by itself", {}, "third", undefined],
  ["files without a public digest", {}, undefined, undefined],
  ["an edit that was taken back", {}, "first", "etcd goes back to earlier files"],
  [
    "a failing health check",
    { unhealthyReason: "is not healthy" },
    "second",
    "etcd is not healthy",
  ],
  [
    "drift",
    { drift: [drifted(edited), drifted("peer.key was deleted from the host")] },
    "second",
    `${edited}, peer.key was deleted from the host`,
  ],
  [
    "drift that made it ill",
    { drift: [drifted(edited)], unhealthyReason: "is not healthy" },
    "second",
    edited,
  ],
])("the reason for a repair, given %s", (_, changes, wanted, reason) => {
  const facts = livingHost(spec, node, { etcd: { ...applied, ...changes } });
  expect(repairReason(facts, "etcd", { digest: wanted })?.text).toBe(reason);
  expect(repairReason(facts, "kubelet", { digest: "current" })).toBeUndefined();
});

test("a reinstalled host gets its Units again", () => {
  expect(repairReason(blankHost(node), "etcd")?.text).toBe("etcd is not on the host");
});

describe("credentials that a killed run replaced", () => {
  const etcd = { digest: "files", fingerprint: "new", history: ["files", "old", "new"] };
  const facts = { ...livingHost(spec, node, { etcd }), staged: ["new"] };

  test.each([
    ["old", "etcd goes back to earlier files"],
    ["new", undefined],
    ["newer", undefined],
    [undefined, undefined],
  ])("give their Unit a reason only if an earlier set is wanted: %s", (fingerprint, reason) => {
    expect(repairReason(facts, "etcd", { digest: "files", fingerprint })?.text).toBe(reason);
  });

  test.each([
    [["old"], ["new"], "earlier credentials come back"],
    [["old"], ["old", "new"], undefined],
    [["new"], ["new"], undefined],
    [["newer"], ["new"], undefined],
  ])("are staged again only if they are gone: %j wanted, %j staged", (wanted, staged, reason) => {
    expect(restagingReason({ ...facts, staged }, wanted)?.text).toBe(reason);
  });
});

test("a reinstalled host gets its credentials again", () => {
  expect(restagingReason(blankHost(node), [])?.text).toBe("credentials is not on the host");
});

test.each([
  ["start", { unhealthyReason: "is not healthy" }],
  ["start", { unhealthyReason: "is not healthy", drift: [drifted("a", "none")] }],
  ["restart", { unknown: "gave no answer" }],
  ["restart", { unknown: "gave no answer", drift: [drifted("a", "none")] }],
  ["restart", { drift: [drifted("a", "reload"), drifted("b", "restart")] }],
  ["reload", { drift: [drifted("a", "reload"), drifted("b", "none")] }],
  ["apply", { drift: [drifted("a", "none")] }],
  ["restart", { digest: "second", history: ["current", "second"] }],
])("the code of a repair is %s, given %j", (code, changes) => {
  const facts = livingHost(spec, node, { etcd: changes });
  expect(repairReason(facts, "etcd", { digest: "current" }).code).toBe(code);
});
