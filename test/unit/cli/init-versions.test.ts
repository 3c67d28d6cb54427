import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { entriesOf } from "../../../cli/init/host-list.ts";
import { init } from "../../../cli/init/init.ts";
import { defaultVersions } from "../../../components/spec/versions.ts";
import { findWarnings } from "../../fixtures/engine.ts";
import { surveyOf } from "../../fixtures/facts.ts";
import { specOf } from "../../fixtures/specs.ts";

test.for([
  ["{}", defaultVersions],
  ['{ "keelson:versions.etcd": { value: "3.6.1" } }', { ...defaultVersions, etcd: undefined }],
  ['{ "keelson:versions": { value: { etcd: "3.6.1" } } }', undefined],
])("init pins the versions that the project's %s leaves open", async ([config, pins]) => {
  const folder = mkdtempSync(join(tmpdir(), "keelson-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "Pulumi.yaml"), `name: keelson\nconfig: ${config}\n`);
  const entries = entriesOf("192.0.2.11", "hosts");
  const { text } = await init({ entries, folder, note: () => 0, kubernetesVersion: "1.34.3" });
  expect(parse(text).config["keelson:versions"]).toEqual(pins);
});

test("a new minor of Kubernetes names the pins that are a minor behind", () => {
  const versions = { containerd: "2.0.0", etcd: "3.6.0" };
  const built = specOf({ versions, kubernetesVersion: "1.33.4" });
  const warningsOf = (spec) => findWarnings(spec, surveyOf(built, spec));
  expect(warningsOf(built)).toEqual([]);
  expect(warningsOf(specOf({ versions }))).toMatchObject([
    { message: expect.stringContaining(`towards containerd: "${defaultVersions.containerd}".`) },
  ]);
});
