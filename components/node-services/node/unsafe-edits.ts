// The edits of containerd's and the kubelet's settings that a node that has joined cannot take.
import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import {
  kubeletSetting,
  type KubeletSettings,
  kubeletSettingsIn,
  kubeletSettingsOf,
} from "../../cluster/applied-settings.ts";
import type { Edit } from "../../cluster/unsafe-edits.ts";
import type { Files } from "../../engine/unit/file-set.ts";
import { formatPath, isMap, type NodeSpec, type Spec, valueAt } from "../../spec/index.ts";

const images = ["plugins", "io.containerd.cri.v1.images"];
const runtime = ["plugins", "io.containerd.cri.v1.runtime"];
const runtimes = [...runtime, "containerd", "runtimes"];

const byReplacing = (key: string): string =>
  `Set it back. To get there, replace one node at a time: add a node with a new name on a blank host, with the value in nodes.NAME.${key}, and remove an old one. Once all nodes have the value, it can be the cluster's.`;

/** A folder is the same with a slash at its end. */
function textOf(value: unknown, fallback: string): string {
  if (value === undefined || value === "") return fallback;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.startsWith("/") ? posix.resolve(text) : text;
}

export function nodeEdits(spec: Spec, node: NodeSpec, files: Files): Edit[] {
  return [...containerdEdits(spec, node, files), ...kubeletEdits(node, files)];
}

function containerdEdits(spec: Spec, node: NodeSpec, files: Files): Edit[] {
  const text = files.get("/etc/containerd/config.toml");
  if (text === undefined) return [];
  const applied = parseToml(text);
  const edit = (steps: string[], fallback: string, harm: string, unset?: unknown): Edit => ({
    path: formatPath(["containerd", "config", ...steps]),
    from: textOf(valueAt(applied, steps), fallback),
    to: textOf(
      valueAt(node.containerd.config, steps) ?? valueAt(spec.containerd.config, steps) ?? unset,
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
  const appliedRuntimes = valueAt(applied, runtimes);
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
