import { globSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { featureNames, featureWords, mayImport, ownTerms, partOf } from "../fixtures/layers.ts";

/** Source text by path from the project's root. */
type Sources = Record<string, string>;

const root = join(import.meta.dirname, "../..");
const product: Sources = Object.fromEntries(
  globSync(["index.ts", "{cli,components,stacks}/**/*.ts"], { cwd: root }).map((path) => [
    path,
    readFileSync(join(root, path), "utf8"),
  ]),
);

function nodesOf(text: string) {
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node) => {
    nodes.push(node);
    node.forEachChild(visit);
  };
  visit(ts.createSourceFile("source.ts", text, ts.ScriptTarget.Latest, true));
  return nodes;
}

/** Node erases only `import type`; `import type { X }` still loads the module. */
function importsOf(path: string, text: string) {
  const found = (specifier: ts.Node | undefined, atRunTime: boolean, bindings?: ts.Node) => {
    if (!specifier || !ts.isStringLiteralLike(specifier)) return [];
    const isOurs = specifier.text.startsWith(".");
    const target = isOurs ? join(dirname(path), specifier.text) : specifier.text;
    const names =
      bindings && ts.isNamedImports(bindings)
        ? bindings.elements.map(({ propertyName, name }) => (propertyName ?? name).text)
        : ["*"];
    return [{ target, isOurs, atRunTime, names }];
  };
  return nodesOf(text).flatMap((node) => {
    if (ts.isImportDeclaration(node)) {
      const atRunTime = node.importClause?.phaseModifier !== ts.SyntaxKind.TypeKeyword;
      return found(node.moduleSpecifier, atRunTime, node.importClause?.namedBindings);
    }
    if (ts.isExportDeclaration(node)) return found(node.moduleSpecifier, !node.isTypeOnly);
    if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword) {
      return found(node.arguments[0], true);
    }
    return [];
  });
}

function wrongWayImports(sources: Sources) {
  return Object.entries(sources).flatMap(([path, text]) =>
    importsOf(path, text)
      .filter(({ isOurs, target }) => isOurs && target !== "package.json")
      .filter(({ target }) => !mayImport(partOf(path), partOf(target)))
      .map(({ target }) => `${path} imports ${target}`),
  );
}

const pureBuiltinNames =
  /^(createHash|createPrivateKey|hkdfSync|X509Certificate|isIP(v[46])?|isDeepStrictEqual)$/;
const impureExpression =
  /^(Date\.now|new Date(\(\))?|Date\(\)|Math\.random|(process|console|performance|crypto)\.\w+|(fetch|setTimeout|setInterval)\(.*)$/s;

function isImpureModule({ target, names }: { target: string; names: string[] }) {
  if (!isBuiltin(target)) return /^(@pulumi\/|ssh2)/.test(target);
  return !target.startsWith("node:path") && !names.every((name) => pureBuiltinNames.test(name));
}

/** Checks the spec, every render*.ts, and all that they load. */
function impurities(sources: Sources) {
  const pure = new Set(
    Object.keys(sources).filter(
      (path) => partOf(path) === "components/spec" || basename(path).startsWith("render"),
    ),
  );
  const problems = [];
  // A Set's iterator also visits what is added on the way.
  for (const path of pure) {
    const text = sources[path] ?? "";
    for (const loaded of importsOf(path, text).filter(({ atRunTime }) => atRunTime)) {
      if (loaded.isOurs) pure.add(loaded.target);
      else if (isImpureModule(loaded)) problems.push(`${path} loads ${loaded.target}`);
    }
    for (const node of nodesOf(text).filter(ts.isExpression)) {
      if (impureExpression.test(node.getText())) problems.push(`${path} uses ${node.getText()}`);
    }
  }
  return problems;
}

function configReaders(sources: Sources) {
  const reader = /^(Config|allConfig|getConfig|PULUMI_CONFIG)$/;
  return Object.entries(sources)
    .filter(([path, text]) =>
      importsOf(path, text).some(({ target }) => target.startsWith("@pulumi/pulumi")),
    )
    .filter(([, text]) =>
      nodesOf(text).some((node) => ts.isIdentifier(node) && reader.test(node.text)),
    )
    .map(([path]) => path);
}

function namesAFeature(node: ts.Node) {
  if (ts.isPropertyAccessExpression(node) && /(^|[.#])spec$/.test(node.expression.getText())) {
    return !["nodes", "lostNodes", "api"].includes(node.name.text);
  }
  const isText = ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node);
  if (!isText && !ts.isIdentifier(node)) return false;
  const words = node.text.replace(/[-_]|(?=[A-Z])/g, " ").toLowerCase();
  const isWholeName = isText && featureNames.includes(node.text) && !ownTerms.includes(node.text);
  return isWholeName || featureWords.test(words);
}

/** In names, in text, and in the keys that it reads from the spec. */
function featuresNamedByTheEngine(sources: Sources) {
  return Object.entries(sources)
    .filter(([path]) => partOf(path) === "components/engine")
    .flatMap(([path, text]) =>
      nodesOf(text)
        .filter(namesAFeature)
        .map((node) => `${path} has ${node.getText()}`),
    );
}

/** What the SDK documents, and the config that stacks/config.ts reads whole. */
const publicRuntime = ["isDryRun", "invoke", "allConfig"];

function usersOfPulumiInternals(sources: Sources) {
  const isInternal = (node: ts.Node) =>
    (ts.isPropertyAccessExpression(node) &&
      /^(pulumi\.)?runtime$/.test(node.expression.getText()) &&
      !publicRuntime.includes(node.name.text)) ||
    (ts.isIdentifier(node) && node.text.startsWith("__pulumi")) ||
    (ts.isStringLiteralLike(node) && node.text.startsWith("@pulumi/pulumi/"));
  return Object.entries(sources)
    .filter(([, text]) => text.includes("@pulumi/pulumi") && nodesOf(text).some(isInternal))
    .map(([path]) => path);
}

describe("the product", () => {
  test("imports one way: index.ts, stacks, features, then workload, cluster, engine and spec", () => {
    expect(Object.keys(product)).toContain("components/spec/index.ts");
    expect(wrongWayImports(product)).toEqual([]);
  });

  test("has an engine whose TypeScript names no feature", () => {
    expect(featureNames).toEqual(expect.arrayContaining(["etcd", "floating-address", "resume"]));
    expect(featuresNamedByTheEngine(product)).toEqual([]);
  });

  test("uses Pulumi's internals in one file", () => {
    expect(usersOfPulumiInternals(product)).toEqual(["components/engine/pulumi/internals.ts"]);
  });

  test("keeps the spec and rendering free of Pulumi, I/O, clock and randomness", () => {
    expect(impurities(product)).toEqual([]);
  });

  test("reads Pulumi's config in one file", () => {
    expect(configReaders(product)).toEqual(["stacks/config.ts"]);
  });
});

describe("the rules", () => {
  test.each([
    ["components/cluster-services/dns/index.ts", 'import type { Pki } from "../../pki/index.ts"'],
    ["components/operations/backup/feature.ts", 'import "../restore/index.ts"'],
    ["components/engine/host.ts", 'export * from "../node-services/etcd/index.ts"'],
    ["components/engine/host.ts", 'import "../cluster/founding.ts"'],
    ["components/spec/index.ts", 'import "../engine/hosts.ts"'],
    ["components/node-services/node/index.ts", 'import "../../../stacks/config.ts"'],
    ["cli/main.ts", 'await import("../lab/main.ts")'],
  ])("refuse in %s: %s", (path, text) => {
    expect(wrongWayImports({ [path]: text })).toHaveLength(1);
  });

  test.each([
    'import { type Output } from "@pulumi/pulumi"',
    'import { readFileSync } from "node:fs"',
    'import { createHash, randomUUID } from "node:crypto"',
    "Date.now()",
    "new Date()",
    "Math.random()",
    "process.env.HOME",
  ])("refuse in a file that a render.ts loads: %s", (text) => {
    const sources = { "components/a/render.ts": 'import "./b.ts"', "components/a/b.ts": text };
    expect(impurities(sources)).toHaveLength(1);
  });

  test.each([
    'unit === "kubelet"',
    'isUp(node, "runtime")',
    "facts.etcdMembers",
    "const isFloatingAddress = true",
    "spec.network.cni",
    "`${node}/pod-network`",
    "plan.restoration",
  ])("refuse in the engine: %s", (text) => {
    expect(featuresNamedByTheEngine({ "components/engine/a.ts": text })).toHaveLength(1);
  });

  test("notice another user of Pulumi's internals", () => {
    const text = 'import * as pulumi from "@pulumi/pulumi"; pulumi.runtime.getMonitor()';
    expect(usersOfPulumiInternals({ "index.ts": text })).toEqual(["index.ts"]);
  });

  test("notice another reader of config", () => {
    const text = 'import * as pulumi from "@pulumi/pulumi"; new pulumi.Config()';
    expect(configReaders({ "index.ts": text })).toEqual(["index.ts"]);
  });
});
