import { expect, test } from "vitest";
import { renderMember } from "../../../components/node-services/etcd/render.ts";
import { flagsOf } from "../../fixtures/bundles.ts";
import { nodeMap, nodeOf, specOf } from "../../fixtures/specs.ts";

function member(controlPlanes: number) {
  const spec = specOf({ nodes: nodeMap(controlPlanes, 1) });
  return renderMember(spec, nodeOf(spec, "cp-1"));
}

test("a manifest at rest cannot found a cluster", () => {
  const flags = flagsOf(member(1));
  expect(flags["initial-cluster-state"]).toBe("existing");
  expect(flags).not.toHaveProperty("initial-cluster");
});

test("a member's files are the same in a cluster of any size", () => {
  expect(member(3).files).toEqual(member(1).files);
  expect(member(5).files).toEqual(member(1).files);
});

test("a member's script knows the other members, and not itself", () => {
  expect(member(1).settings.OTHER_ENDPOINTS).toBe("");
  expect(member(3).settings.OTHER_ENDPOINTS).toBe(
    "https://192.0.2.12:2379,https://192.0.2.13:2379",
  );
});

test("beyond loopback, a member listens on its cluster address only, and wants certificates", () => {
  const flags = flagsOf(member(3));
  const urls = Object.entries(flags)
    .filter(([name]) => name.startsWith("listen-"))
    .flatMap(([, value]) => value.split(","));
  expect(urls.filter((url) => new URL(url).hostname !== "127.0.0.1").sort()).toEqual([
    "https://192.0.2.11:2379",
    "https://192.0.2.11:2380",
  ]);
  expect(flags).toMatchObject({ "client-cert-auth": "true", "peer-client-cert-auth": "true" });
});
