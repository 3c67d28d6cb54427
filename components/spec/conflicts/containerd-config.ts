import { checkFields, type Program } from "../config-files/check-fields.ts";
import { containerdConfig, latestContainerd } from "../config-files/containerd-fields.ts";
import { runcOptions, runtimePlugin } from "../config-files/containerd-fields.ts";
import { type Check, type Draft, livingNodes, mapAt, validFields } from "../draft.ts";
import { valueAt } from "../json.ts";
import { firstAtEachPath, formatPath, type Problem, problemAt, quote } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { runcShim, runtimeFields } from "../schema/runtimes.ts";
import { versionFields } from "../schema/sources.ts";
import { defaultVersions, minorsBetween } from "../versions.ts";

export const containerdConfigChecks: Check[] = [eachBlock, declaredOptions, defaultRuntime];

const clusterBlock = ["containerd", "config"];
const blockOf = (node: string): string[] => ["nodes", node, ...clusterBlock];
const pluginPath = ["plugins", runtimePlugin];
const runtimesPath = [...pluginPath, "containerd", "runtimes"];
const defaultRuntimePath = [...pluginPath, "containerd", "default_runtime_name"];

function programOf({ written }: Draft): Program {
  const given = versionFields.containerd.safeParse(valueAt(written, ["versions", "containerd"]));
  const version = given.data ?? defaultVersions.containerd;
  const isUnknown = minorsBetween(latestContainerd, version) > 0;
  return { name: "containerd", version, versionKey: "versions.containerd", isUnknown };
}

function* eachBlock(draft: Draft): Generator<Problem> {
  const program = programOf(draft);
  for (const block of [clusterBlock, ...livingNodes(draft).map(({ name }) => blockOf(name))]) {
    yield* checkFields(containerdConfig, mapAt(draft.written, ...block), block, program);
    yield* runtimeEntries(draft, block, program);
    yield* cniFolders(draft, block);
  }
}

/** The type that Keelson writes for a runtime, if it writes that runtime. */
function ownTypeOf(draft: Draft, name: string): string | undefined {
  const declared = mapAt(draft.written, "containerd", "runtimes");
  if (name === "runc") return runcShim;
  return Object.hasOwn(declared, name)
    ? validFields(runtimeFields, declared[name]).type
    : undefined;
}

function writtenTypeOf(draft: Draft, block: string[], name: string): unknown {
  const typeIn = (each: string[]): unknown =>
    mapAt(draft.written, ...each, ...runtimesPath, name).runtime_type;
  return typeIn(block) ?? typeIn(clusterBlock);
}

function* declaredOptions(draft: Draft): Generator<Problem> {
  for (const name of Object.keys(mapAt(draft.written, "containerd", "runtimes"))) {
    if (ownTypeOf(draft, name) !== runcShim) continue;
    const path = ["containerd", "runtimes", name, "options"];
    yield* checkFields(runcOptions, mapAt(draft.written, ...path), path, programOf(draft));
  }
}

function* runtimeEntries(draft: Draft, block: string[], program: Program): Generator<Problem> {
  for (const name of Object.keys(mapAt(draft.written, ...block, ...runtimesPath))) {
    const entry = [...block, ...runtimesPath, name];
    const own = ownTypeOf(draft, name);
    const type = writtenTypeOf(draft, block, name) ?? own;
    if (own !== undefined && type !== own) {
      yield problemAt(
        [...entry, "runtime_type"],
        "is managed by Keelson. Give another shim its own name and type in containerd.runtimes.",
      );
    } else if (isBlank(type)) {
      yield problemAt(
        [...entry, "runtime_type"],
        "is missing, so no pod could use this runtime. Correct the runtime's name, or declare it in containerd.runtimes.",
      );
    } else if (type === runcShim) {
      const path = [...entry, "options"];
      yield* checkFields(runcOptions, mapAt(draft.written, ...path), path, program);
    }
  }
}

function defaultRuntime(draft: Draft): Problem[] {
  const problems = livingNodes(draft).flatMap(({ name }) => [...defaultRuntimeOn(draft, name)]);
  return firstAtEachPath(problems);
}

function* defaultRuntimeOn(draft: Draft, node: string): Generator<Problem> {
  const [own = [], shared = []] = [blockOf(node), clusterBlock].map((block) => [
    ...block,
    ...defaultRuntimePath,
  ]);
  const path = valueAt(draft.written, own) === undefined ? shared : own;
  const name = valueAt(draft.written, path);
  if (typeof name !== "string" || name === "runc") return;
  if (!isBlank(writtenTypeOf(draft, blockOf(node), name))) return;
  const declared = mapAt(draft.written, "containerd", "runtimes");
  if (!Object.hasOwn(declared, name)) {
    yield problemAt(
      path,
      `${quote(name)} is no runtime. Use runc, or add it to containerd.runtimes.`,
    );
  } else if (validFields(runtimeFields, declared[name]).nodes?.includes(node) === false) {
    yield problemAt(
      path,
      `names a runtime that ${formatPath([node])} lacks. Add the node to ${formatPath(["containerd", "runtimes", name, "nodes"])}, or remove this and give pods a runtimeClassName.`,
    );
  }
}

const cniPlugins = "/opt/cni/bin";

function* cniFolders(draft: Draft, block: string[]): Generator<Problem> {
  if (draft.network.cni !== "builtin") return;
  const cni = mapAt(draft.written, ...block, ...pluginPath, "cni");
  const names = (key: string, folder: string): boolean =>
    [cni[key]].flat().some((each) => each === folder || each === `${folder}/`);
  const works = {
    bin_dir: isBlank(cni.bin_dir) || names("bin_dir", cniPlugins),
    bin_dirs: isBlank(cni.bin_dirs) || names("bin_dirs", cniPlugins),
    conf_dir: cni.conf_dir === undefined || names("conf_dir", "/etc/cni/net.d"),
    conf_template: isBlank(cni.conf_template),
  };
  for (const [key] of Object.entries(works).filter(([, isFine]) => !isFine)) {
    yield problemAt(
      [...block, ...pluginPath, "cni", key],
      `would displace Keelson's pod network, which is in ${cniPlugins} and /etc/cni/net.d. Remove it, or set network.cni to "none".`,
    );
  }
}
