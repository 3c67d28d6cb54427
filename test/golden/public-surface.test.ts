import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { keelsonProgram } from "../../cli/program.ts";

const root = join(import.meta.dirname, "../..");
const snapshot = join(import.meta.dirname, "public-surface.txt");

const parse = (path: string) =>
  ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
const textOf = (node?: ts.Node) => node?.getText().replace(/\s+/g, " ") ?? "";

/** One line for each key, however deep, so that a new key changes no line. */
function* membersOf(owner: string, written: ts.Node) {
  // The sections that several keys share have names, which the package does not export.
  const source = written.getSourceFile();
  const alias = source.statements.find(
    (each) => ts.isTypeAliasDeclaration(each) && each.name.text === textOf(written),
  );
  const type = alias && source.fileName.endsWith("settings-type.ts") ? alias.type : written;
  const values =
    ts.isTypeReferenceNode(type) && textOf(type.typeName) === "Record" && type.typeArguments[1];
  if (values && ts.isTypeLiteralNode(values)) return yield* membersOf(`${owner}.*`, values);
  if (ts.isTypeOperatorNode(type) && ts.isTypeLiteralNode(type.type.elementType ?? type)) {
    return yield* membersOf(`${owner}[]`, type.type.elementType);
  }
  if (!("members" in type)) return yield `${owner}: ${textOf(type)}`;
  for (const member of type.members) {
    const isHidden =
      ts.getJSDocTags(member).some(({ tagName }) => tagName.text === "internal") ||
      (member.name && ts.isPrivateIdentifier(member.name)) ||
      ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier;
    if (isHidden) continue;
    const name = `${owner}.${textOf(member.name) || "constructor"}${member.questionToken ? "?" : ""}`;
    if (member.parameters) yield signatureOf(name, member);
    else if (member.type) yield* membersOf(name, member.type);
    else yield name;
  }
}

/** For an alias of an interface that several components share. */
function* membersOfImported(owner: string, reference: ts.Node) {
  const source = reference.getSourceFile();
  const isIt = ({ name }) => name?.text === textOf(reference);
  const from = source.statements.find((each) =>
    each.importClause?.namedBindings?.elements?.some(isIt),
  );
  if (!from) return;
  const file = parse(join(dirname(source.fileName), from.moduleSpecifier.text));
  yield* membersOf(owner, file.statements.find(isIt));
}

function signatureOf(name: string, { parameters, type }) {
  const types = parameters.map(
    (each) => textOf(each.type) + (each.questionToken || each.initializer ? "?" : ""),
  );
  return `${name}(${types.join(", ")})${type ? `: ${textOf(type)}` : ""}`;
}

function* exportsOf(path: string, wanted?: string) {
  for (const statement of parse(path).statements) {
    if (ts.isExportDeclaration(statement)) {
      const all = [{ name: { text: wanted } }];
      for (const { name } of statement.exportClause?.elements ?? all) {
        if ((wanted ?? name.text) !== name.text) continue;
        if (wanted === undefined) yield `export ${name.text}`;
        yield* exportsOf(join(dirname(path), statement.moduleSpecifier.text), name.text);
      }
    } else if (wanted !== undefined && statement.name?.text === wanted) {
      if (statement.parameters) yield signatureOf(wanted, statement);
      else if (statement.members) yield* membersOf(wanted, statement);
      else if (/Args$/.test(wanted)) yield* membersOfImported(wanted, statement.type);
      // It extends the engine's declaration of the same name.
      if (statement.heritageClauses?.some((each) => textOf(each).includes(`engine.${wanted}`))) {
        yield* exportsOf(join(root, "components/engine/hosts.ts"), wanted);
      }
    }
  }
}

function* stackOutputs() {
  for (const { modifiers, declarationList } of parse(join(root, "index.ts")).statements) {
    if (!modifiers) continue;
    for (const { name } of declarationList.declarations[0].name.elements)
      yield `output ${name.text}`;
  }
}

function* commands() {
  for (const command of keelsonProgram().commands) {
    const words = command.registeredArguments.map((each) => each.name());
    yield ["keelson", command.name(), ...words].join(" ");
    for (const { flags } of command.options) yield `keelson ${command.name()} ${flags}`;
  }
}

test("nothing that users may rely on has gone or changed", async () => {
  const now = [...exportsOf(join(root, "stacks/library.ts")), ...stackOutputs(), ...commands()];
  const promised = readFileSync(snapshot, "utf8").split("\n").filter(Boolean);
  // --update can add lines but drop none. Edit the file for a change that breaks no user.
  expect(promised.filter((line) => !now.includes(line))).toEqual([]);
  await expect(`${[...new Set(now)].sort().join("\n")}\n`).toMatchFileSnapshot(snapshot);
});
