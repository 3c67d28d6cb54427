// The edits that neither a restart nor a drain can apply to a node that has joined.
import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import type { NodeSpec, Problem, Spec } from "../spec/index.ts";
import { isMap } from "../spec/json.ts";
import { formatPath } from "../spec/problems.ts";
import {
  type Files,
  flagsOf,
  kubeletSetting,
  type KubeletSettings,
  kubeletSettingsIn,
  kubeletSettingsOf,
  staticPodFlagsIn,
  valueAt,
} from "./applied-settings.ts";
import type { FactsByNode } from "./facts.ts";

interface Edit {
  readonly path: string;
  readonly from: string;
  readonly to: string;
  /** What would break, and the way to the new value. */
  readonly advice: string;
}

const images = ["plugins", "io.containerd.cri.v1.images"];
const runtime = ["plugins", "io.containerd.cri.v1.runtime"];
const runtimes = [...runtime, "containerd", "runtimes"];

const byReplacing = (key: string): string =>
  `Set it back. To get there, replace one node at a time: add a node with a new name on a blank host, with the value in nodes.NAME.${key}, and remove an old one. Once all nodes have the value, it can be the cluster's.`;
const byRebuilding = "Set it back. Another value needs a new cluster.";

/** A folder is the same with a slash at its end. */
function textOf(value: unknown, fallback: string): string {
  if (value === undefined || value === "") return fallback;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.startsWith("/") ? posix.resolve(text) : text;
}

export function checkUnsafeEdits(spec: Spec, facts: FactsByNode): Problem[] {
  const edits = spec.nodes.flatMap((node) => {
    const { units, appliedFiles } = facts.get(node.name) ?? {};
    // Without a kubelet, no pod has run there.
    if (!appliedFiles || !units?.has("kubelet")) return [];
    return [
      ...containerdEdits(spec, node, appliedFiles),
      ...kubeletEdits(node, appliedFiles),
      ...storageEdits(spec, appliedFiles),
    ].flatMap((edit) => (edit.from === edit.to ? [] : [{ ...edit, node: node.name }]));
  });
  return [...Map.groupBy(edits, ({ path }) => path).values()].flatMap((same) =>
    same.slice(0, 1).map(({ path, from, to, advice, node }) => {
      const where = same.length > 1 ? `${node} and ${same.length - 1} more` : node;
      const change = `from ${from || "unset"} to ${to || "unset"} on ${where}`;
      return { path, message: `cannot change ${change}: ${advice}` };
    }),
  );
}

function containerdEdits(spec: Spec, node: NodeSpec, files: Files): Edit[] {
  const text = files.get("/etc/containerd/config.toml");
  if (text === undefined) return [];
  const applied = parseToml(text);
  const edit = (steps: string[], fallback: string, harm: string, unset?: unknown): Edit => ({
    path: formatPath(["containerd", "config", ...steps]),
    from: textOf(valueAt(applied, ...steps), fallback),
    to: textOf(
      valueAt(node.containerd.config, ...steps) ??
        valueAt(spec.containerd.config, ...steps) ??
        unset,
      fallback,
    ),
    advice: `${harm}. ${byReplacing("containerd.config")}`,
  });
  const lost = "containerd would lose track of the pods that run there";
  const layers = "the images and containers there are stored by the present snapshotter";
  const cgroups = "the pods that run there are in the cgroups of the present driver";
  const snapshotter = edit([...images, "snapshotter"], "overlayfs", layers);
  const store = ["plugins", `io.containerd.snapshotter.v1.${snapshotter.from}`];
  const socket = "/run/containerd/containerd.sock.ttrpc";
  const appliedRuntimes = valueAt(applied, ...runtimes);
  const staying = Object.keys(isMap(appliedRuntimes) ? appliedRuntimes : {}).filter(
    (name) => name === "runc" || name in spec.containerd.runtimes,
  );
  return [
    edit(["root"], "/var/lib/containerd", lost),
    edit(["state"], "/run/containerd", lost),
    edit(["ttrpc", "address"], socket, lost),
    edit(["plugins", "io.containerd.server.v1.ttrpc", "address"], socket, lost),
    edit([...runtime, "netns_mounts_under_state_dir"], "false", lost),
    snapshotter,
    edit([...store, "root_path"], "", layers),
    edit([...store, "pool_name"], "", layers),
    ...staying.map((name) => edit([...runtimes, name, "snapshotter"], snapshotter.from, layers)),
    // The kubelet takes its cgroup driver from the default runtime.
    edit([...runtimes, "runc", "options", "SystemdCgroup"], "true", cgroups, true),
  ];
}

function kubeletEdits(node: NodeSpec, files: Files): Edit[] {
  const [applied, wanted] = [kubeletSettingsIn(files), kubeletSettingsOf(node)];
  if (applied === undefined) return [];
  const layout = [
    ["cgroupDriver", "cgroup-driver", "systemd"],
    ["cgroupRoot", "cgroup-root", "/"],
    ["cgroupsPerQOS", "cgroups-per-qos", "true"],
  ] as const;
  return layout.map(([field, flag, fallback]) => {
    const read = (settings: KubeletSettings): string =>
      textOf(kubeletSetting(settings, field, flag), fallback);
    const isFlag = wanted.flags.has(flag) || applied.flags.has(flag);
    const key = isFlag ? `kubelet.extraArgs.${flag}` : `kubelet.config.${field}`;
    const harm =
      "the pods that run there would be left in cgroups that the kubelet no longer manages";
    return {
      path: key,
      from: read(applied),
      to: read(wanted),
      advice: `${harm}. ${byReplacing(key)}`,
    };
  });
}

function storageEdits({ apiServer }: Spec, files: Files): Edit[] {
  const applied = staticPodFlagsIn(files, "kube-apiserver");
  if (applied === undefined) return [];
  const readers = {
    "etcd-prefix": (prefix = "/registry"): string => posix.resolve("/", prefix),
    "etcd-servers-overrides": movedResources,
  };
  return Object.entries(readers).map(([flag, read]) => ({
    path: `apiServer.extraArgs.${flag}`,
    from: read(applied.get(flag)),
    to: read(flagsOf(apiServer.extraArgs).get(flag)),
    advice: `the API would no longer find its objects in etcd. ${byRebuilding}`,
  }));
}

/** Of "GROUP/RESOURCE#SERVERS,...". Events expire within hours, so they may move. */
function movedResources(overrides = ""): string {
  const resources = overrides.split(",").map((each) => each.replace(/#.*/, ""));
  return resources
    .filter((resource) => resource !== "" && !resource.endsWith("/events"))
    .sort()
    .join();
}
