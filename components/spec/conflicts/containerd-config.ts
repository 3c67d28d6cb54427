import { checkFields, type Program } from "../config-files/check-fields.ts";
import { containerdConfig, latestContainerd } from "../config-files/containerd-fields.ts";
import { runcOptions, runtimePlugin } from "../config-files/containerd-fields.ts";
import { asMap, type Check, type Draft, livingNodes, soundFields } from "../draft.ts";
import { isMap } from "../json.ts";
import { formatPath, type Problem, problemAt, quote } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { runcShim, runtimeFields } from "../schema/runtimes.ts";
import { versionFields } from "../schema/sources.ts";
import { defaultVersions, minorsBetween } from "../versions.ts";

export const containerdConfigChecks: Check[] = [
  fieldsAndTypes,
  runtimeEntries,
  defaultRuntime,
  cniFolders,
];

const pluginPath = ["containerd", "config", "plugins", runtimePlugin];

function mapAt({ written }: Draft, ...path: string[]): Record<string, unknown> {
  return path.reduce((map, key) => asMap(map[key]), written);
}

function programOf({ written }: Draft): Program {
  const { containerd: version = defaultVersions.containerd } = soundFields(
    { containerd: versionFields.containerd },
    written.versions,
  );
  const isUnknown = minorsBetween(latestContainerd, version) > 0;
  return { name: "containerd", version, versionKey: "versions.containerd", isUnknown };
}

function fieldsAndTypes(draft: Draft): Iterable<Problem> {
  const path = ["containerd", "config"];
  return checkFields(containerdConfig, mapAt(draft, ...path), path, programOf(draft));
}

function* runtimeEntries(draft: Draft): Generator<Problem> {
  const program = programOf(draft);
  const types = new Map<string, string | undefined>([["runc", runcShim]]);
  for (const [name, runtime] of Object.entries(mapAt(draft, "containerd", "runtimes"))) {
    const { type } = soundFields(runtimeFields, runtime);
    const { options } = asMap(runtime);
    types.set(name, type);
    if (type === runcShim && isMap(options)) {
      yield* checkFields(
        runcOptions,
        options,
        ["containerd", "runtimes", name, "options"],
        program,
      );
    }
  }
  const table = [...pluginPath, "containerd", "runtimes"];
  for (const [name, entry] of Object.entries(mapAt(draft, ...table))) {
    const { runtime_type: type = types.get(name), options } = asMap(entry);
    const typePath = [...table, name, "runtime_type"];
    if (types.has(name) && type !== types.get(name)) {
      yield problemAt(
        typePath,
        "is managed by Keelson. Give another shim its own name and type in containerd.runtimes.",
      );
    } else if (!types.has(name) && isBlank(type)) {
      yield problemAt(
        typePath,
        "is missing, so no pod could use this runtime. Correct the runtime's name, or declare it in containerd.runtimes.",
      );
    } else if (type === runcShim && isMap(options)) {
      yield* checkFields(runcOptions, options, [...table, name, "options"], program);
    }
  }
}

function* defaultRuntime(draft: Draft): Generator<Problem> {
  const section = [...pluginPath, "containerd"];
  const { default_runtime_name: name, runtimes } = mapAt(draft, ...section);
  if (typeof name !== "string" || name === "runc") return;
  if (!isBlank(asMap(asMap(runtimes)[name]).runtime_type)) return;
  const path = [...section, "default_runtime_name"];
  const declared = mapAt(draft, "containerd", "runtimes");
  if (!Object.hasOwn(declared, name)) {
    yield problemAt(
      path,
      `${quote(name)} is no runtime. Use runc, or add it to containerd.runtimes.`,
    );
    return;
  }
  const { nodes } = soundFields(runtimeFields, declared[name]);
  const without = livingNodes(draft).find((node) => nodes?.includes(node.name) === false);
  if (without) {
    yield problemAt(
      path,
      `applies to every node, and ${formatPath([without.name])} is not in ${formatPath(["containerd", "runtimes", name, "nodes"])}. Remove this, and give pods a runtimeClassName.`,
    );
  }
}

const cniPlugins = "/opt/cni/bin";

function* cniFolders(draft: Draft): Generator<Problem> {
  if (draft.network.cni !== "builtin") return;
  const cni = mapAt(draft, ...pluginPath, "cni");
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
      [...pluginPath, "cni", key],
      `would displace Keelson's pod network, which is in ${cniPlugins} and /etc/cni/net.d. Remove it, or set network.cni to "none".`,
    );
  }
}
