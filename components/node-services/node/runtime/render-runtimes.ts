import type { types } from "@pulumi/kubernetes";
import { type JsonObject, type NodeSpec, runcShim, type Spec } from "../../../spec/index.ts";

type Runtime = Spec["containerd"]["runtimes"][string];

const installedByKeelson = ["containerd-shim-runc-v2", "/usr/local/sbin/runc"];
const labelOf = (name: string): string => `keelson.io/runtime-${name}`;

function runtimesOn(spec: Spec, node: NodeSpec): [string, Runtime][] {
  return Object.entries(spec.containerd.runtimes).filter(
    ([, { nodes }]) => nodes?.includes(node.name) ?? true,
  );
}

/** The `runtimes` table of a node's config.toml. */
export function renderRuntimes(spec: Spec, node: NodeSpec): JsonObject {
  const extra = runtimesOn(spec, node).map(([name, each]) => [name, renderEntry(each)] as const);
  return { runc: renderEntry({ type: runcShim, options: {} }), ...Object.fromEntries(extra) };
}

function renderEntry({
  type,
  binary,
  options,
}: Pick<Runtime, "type" | "binary" | "options">): JsonObject {
  // The cgroup driver must be the kubelet's.
  const own = {
    ...(type === runcShim && { SystemdCgroup: true }),
    ...(binary && { BinaryName: binary }),
    ...options,
  };
  // containerd reads even an empty table as options, which some shims refuse.
  return { runtime_type: type, ...(Object.keys(own).length > 0 && { options: own }) };
}

/** containerd starts without these programs, and only the runtime's first pod would fail. */
export function runtimeSettings(spec: Spec, node: NodeSpec): Record<string, string> {
  const programs = runtimesOn(spec, node)
    .map(
      ([, { type, binary }]) =>
        binary ?? ["containerd-shim", ...type.split(".").slice(-2)].join("-"),
    )
    .filter((program) => !installedByKeelson.includes(program));
  return programs.length > 0 ? { RUNTIME_PROGRAMS: programs.join(" ") } : {};
}

export function runtimeLabels(spec: Spec, node: NodeSpec): Record<string, string> {
  return Object.fromEntries(runtimesOn(spec, node).map(([name]) => [labelOf(name), "true"]));
}

export function renderRuntimeClass(
  name: string,
  { tolerates, overhead }: Runtime,
): Omit<types.input.node.v1.RuntimeClass, "apiVersion" | "kind"> {
  const tolerations = tolerates.map((key) => ({ key, operator: "Exists" }));
  return {
    metadata: { name },
    handler: name,
    scheduling: {
      nodeSelector: { [labelOf(name)]: "true" },
      ...(tolerations.length > 0 && { tolerations }),
    },
    ...(Object.keys(overhead).length > 0 && { overhead: { podFixed: overhead } }),
  };
}
