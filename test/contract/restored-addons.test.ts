// Add-ons, their hooks and their kept objects after a restore, with the real engine, provider and API.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { changesIn, programFor } from "./addon-program.ts";
import { startBareApi } from "./bare-api.ts";
import { createStack } from "./stack.ts";

const api = await startBareApi();
const [first, second] = [await createStack(), await createStack()];
afterAll(() => Promise.all([api.remove(), first.remove(), second.remove()]));
const program = programFor(api);

// No controller ends a deletion in the foreground here.
const annotations = { "pulumi.com/deletionPropagationPolicy": "background" };
const configMap = (name, data = {}, more = {}) => ({
  ...{ apiVersion: "v1", kind: "ConfigMap", data },
  metadata: { name, annotations: { ...annotations, ...more } },
});
const folder = join(first.folder, "web");
mkdirSync(join(folder, "templates"), { recursive: true });
writeFileSync(join(folder, "Chart.yaml"), "apiVersion: v2\nname: web\nversion: 1.0.0\n");
writeFileSync(
  join(folder, "templates/all.yaml"),
  [
    configMap("web", { tag: "{{ .Values.tag }}", "v{{ .Values.tag }}": "" }),
    configMap("install-{{ .Values.tag }}", {}, { "helm.sh/hook": "pre-install" }),
    configMap("upgrade-{{ .Values.tag }}", {}, { "helm.sh/hook": "post-upgrade" }),
  ]
    .map((object) => JSON.stringify(object))
    .join("\n---\n"),
);
const web = (tag) => ({ web: { chart: { folder, values: { tag } } } });
const get = (name) => api.client().get(configMap(name));
const names = async () =>
  (await api.client().list("v1", "ConfigMap", "metadata.namespace=default")).map(
    ({ metadata }) => metadata.name,
  );

async function expectWeb(tag) {
  const { data, metadata } = await get("web");
  expect(data).toEqual({ tag: `${tag}`, [`v${tag}`]: "" });
  expect(metadata.annotations["keelson.io/on-removal"]).toBe("delete");
  expect(metadata.managedFields).toHaveLength(1);
}

test("a restore prunes what the add-ons made, and runs the hooks that the snapshot has not had", async () => {
  await first.up(program({}, { isEarlierRelease: true }));
  await api.kubectl("create configmap found");
  const old = { objects: [configMap("found"), configMap("made")] };
  await first.up(program({ addons: { ...web(1), old } }));
  await api.save("one.db");
  await first.up(program({ addons: web(2) }));
  await first.up(program({}));

  await api.restore("one.db");
  await first.up(program({ addons: web(3) }, { restoring: "one" }));
  await expectWeb(3);
  expect(await names()).toEqual(["found", "install-1", "upgrade-3", "web"]);
  const again = program({ addons: web(3) }, { restores: ["one"] });
  expect(changesIn(await first.preview(again))).toEqual([]);
});

test("a new stack whose restore stops halfway still knows the snapshot's objects for its own", async () => {
  await api.restore("one.db");
  // It comes after the transform that takes the object from the snapshot's field manager.
  const stop = ({ props }) => {
    if (props.kind === "ConfigMap") throw new Error("interrupted");
  };
  const stopped = program({ addons: web(1) }, { restoring: "two", transforms: [stop] });
  await expect(second.up(stopped)).rejects.toThrow("interrupted");

  await second.up(program({ addons: web(1) }, { restores: ["two"] }));
  await expectWeb(1);
  expect(await names()).toEqual(["found", "install-1", "web"]);
  await second.up(program({ addons: web(4) }, { restores: ["two"] }));
  await expectWeb(4);
  await second.up(program({}, { restores: ["two"] }));
  expect(await names()).toEqual(["found", "install-1", "upgrade-4"]);
});
