import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { featureWords, mayImport, partOf } from "../fixtures/layers.ts";
import { scriptFolders, scriptPath } from "../fixtures/scripts.ts";

/** Source text by path from the project's root. */
type Sources = Record<string, string>;

const root = join(import.meta.dirname, "../..");
const product: Sources = Object.fromEntries(
  globSync("components/**/*.{sh,jq}", { cwd: root }).map((path) => [
    path,
    readFileSync(join(root, path), "utf8"),
  ]),
);

/** The scripts and jq modules that a file loads into its own process. */
function loadedBy(path: string, text: string): string[] {
  const own = [...scriptFolders].find(([, folder]) => folder === join(root, dirname(path)))?.[0];
  const named = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, ...parts]) => parts);
  return [
    ...named(/source "\$KEELSON\/bin\/([\w/-]+\.sh)"/g).map(([name]) => name),
    ...named(/source "\$\{BASH_SOURCE\[0\]%\/\*\}\/([\w./-]+)"/g).map(([name]) =>
      join(own === "cluster" ? "host" : own, name),
    ),
    ...named(/-L "\$KEELSON\/bin\/([\w-]+)"(?:.*\\\n)*.*include \\?"([\w-]+)/g).map(
      ([folder, name]) => `${folder}/${name}.jq`,
    ),
  ].map((name) =>
    relative(root, scriptPath(name) ?? expect.fail(`${path} loads ${name}, which hosts lack`)),
  );
}

const wrongWayLoads = (sources: Sources) =>
  Object.entries(sources).flatMap(([path, text]) =>
    loadedBy(path, text)
      .filter((target) => !mayImport(partOf(path), partOf(target)))
      .map((target) => `${path} loads ${target}`),
  );

function filesInCycles(sources: Sources) {
  return Object.keys(sources).filter((start) => {
    const reached = new Set(loadedBy(start, sources[start]));
    // A Set's iterator also visits what is added on the way.
    for (const path of reached)
      loadedBy(path, sources[path] ?? "").forEach((each) => reached.add(each));
    return reached.has(start);
  });
}

/** Only the engine loads a driver that the script's own feature does not bring. */
const foreignDrivers = (sources: Sources) =>
  Object.entries(sources)
    .filter(([path]) => partOf(path) !== "components/engine")
    .flatMap(([path, text]) =>
      [...text.matchAll(/\buse_driver (\S+)/g)]
        .filter(([, unit]) => unit !== '"$UNIT"' && unit !== basename(partOf(path)))
        .map(([call]) => `${path} has ${call}`),
    );

/** The engine's own folder for what it sets aside, and SELinux's command. */
const ownWords = /restorecon|BACKUPS|\/var\/backups\/|(make_backups|new_backup)_folder/g;

const featuresNamedByTheEngine = (sources: Sources) =>
  Object.entries(sources)
    .filter(([path]) => partOf(path) === "components/engine")
    .flatMap(([path, text]) =>
      text
        .split("\n")
        .filter((line) =>
          featureWords.test(line.replace(ownWords, "").replace(/[-_]/g, " ").toLowerCase()),
        )
        .map((line) => `${path} has ${line}`),
    );

describe("the product's scripts", () => {
  test("load nothing of another feature, or of a layer above", () => {
    const member = "components/node-services/etcd/scripts/member.sh";
    expect(loadedBy(member, product[member])).toContain("components/cluster/scripts/static-pod.sh");
    expect(wrongWayLoads(product)).toEqual([]);
  });

  test("load no driver of another feature", () => expect(foreignDrivers(product)).toEqual([]));

  test("have no jq module that includes another, on which jq 1.8.2 crashes", () => {
    const including = Object.keys(product).filter((path) =>
      /^(include|import) "/m.test(product[path]),
    );
    // That one is a whole program, and no module.
    expect(including).toEqual(["components/node-services/pod-network/scripts/nodes.jq"]);
  });

  test("have no cycle", () => expect(filesInCycles(product)).toEqual([]));

  test("have an engine that names no feature", () => {
    expect(featuresNamedByTheEngine(product)).toEqual([]);
  });

  test("define no hook of the survey twice", () => {
    const hooks = Object.entries(product)
      .filter(([path]) => path.endsWith("/survey.sh"))
      .flatMap(([, text]) => text.match(/^\w+(?=\(\))/gm));
    expect(hooks).toEqual([...new Set(hooks)]);
  });
});

describe("the rules", () => {
  test.each([
    ["components/operations/backup/scripts/take.sh", 'source "$KEELSON/bin/etcd/snapshot.sh"'],
    [
      "components/operations/backup/scripts/take.sh",
      'source "${BASH_SOURCE[0]%/*}/../node/kubelet.sh"',
    ],
    [
      "components/operations/backup/scripts/take.sh",
      `jq -L "$KEELSON/bin/node" 'include "allocatable"; .'`,
    ],
    ["components/engine/scripts/unit.sh", 'source "$KEELSON/bin/host/static-pod.sh"'],
  ])("refuse in %s: %s", (path, text) => {
    expect(wrongWayLoads({ [path]: text })).toHaveLength(1);
  });

  test.each(["use_driver etcd good", '(use_driver "$unit" good && logs)'])("refuse %s", (text) => {
    expect(foreignDrivers({ "components/operations/backup/scripts/a.sh": text })).toHaveLength(1);
  });

  test("notice a cycle", () => {
    const sources = {
      "components/engine/scripts/base.sh": 'source "$KEELSON/bin/host/move.sh"',
      "components/engine/scripts/move.sh": 'source "$KEELSON/bin/host/base.sh"',
    };
    expect(filesInCycles(sources)).toHaveLength(2);
  });

  test.each(["remove_unit floating-address", "is_etcd_up", "download kubelet"])(
    "refuse in the engine: %s",
    (text) => expect(featuresNamedByTheEngine({ "components/engine/a.sh": text })).toHaveLength(1),
  );
});
