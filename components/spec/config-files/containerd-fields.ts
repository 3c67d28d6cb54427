import { absolutePath, also, anything, boolean, choice, duration, each } from "./field-types.ts";
import { type Field, type Fields, group, integer, integer64, listOf } from "./field-types.ts";
import { managed, mapOf, since, text, textThat } from "./field-types.ts";

/** The latest release whose fields are listed here. */
export const latestContainerd = "2.3";

const imagesPlugin = "io.containerd.cri.v1.images";
export const runtimePlugin = "io.containerd.cri.v1.runtime";

/** containerd keeps its durations as text, so an empty one is allowed. */
const period: Field = {
  fault: (value, version) => (value === "" ? undefined : duration.fault?.(value, version)),
};
const texts = listOf(text);
const owner = each(integer(0, 2 ** 32 - 1), "uid gid");

/** A key that only version 2 of the file's format has. */
const moved = (fix: string): Field => ({
  fault: () => `belongs to version 2 of containerd's format, and would be ignored. ${fix}`,
});

const sandboxImage = "Set images.overrides.pause or versions.pause instead.";
const logins = "Set images.credentials or images.certificateAuthorities instead.";
const mirrors = "Set mirrors.registries instead.";
const systemdOnly = "Remove it: containerd and the kubelet both use systemd's cgroups.";

/** The options of runc's shim, from containerd's api/types/runc/options. */
export const runcOptions = group({
  SystemdCgroup: managed(systemdOnly, true),
  ...each(boolean, "NoNewKeyring NoPivotRoot"),
  ...each(integer(0, 2 ** 32 - 1), "IoGid IoUid TaskApiVersion"),
  ...each(text, "BinaryName CriuImagePath CriuWorkPath Root ShimCgroup TaskApiAddress"),
});

const runtime = group({
  ...each(text, "base_runtime_spec cni_conf_dir runtime_path runtime_type sandboxer snapshotter"),
  ...each(texts, "container_annotations pod_annotations"),
  ...each(
    boolean,
    "privileged_without_host_devices privileged_without_host_devices_all_devices_allowed",
  ),
  cgroup_writable: since("2.1", boolean),
  cni_max_conf_num: integer(),
  io_type: choice("fifo", "streaming"),
  // The options depend on the shim.
  options: mapOf(anything),
});

const images = group({
  pinned_images: { fields: { sandbox: managed(sandboxImage) }, values: text },
  sandbox_image: moved(sandboxImage),
  registry: group({
    config_path: managed(
      "Set mirrors.registries or images.certificateAuthorities instead.",
      "/etc/containerd/certs.d",
    ),
    mirrors: managed(mirrors, {}),
    ...each(managed(logins, {}), "auths configs"),
    headers: mapOf(texts),
  }),
  ...each(boolean, "disable_snapshot_annotations discard_unpacked_layers image_pull_with_sync_fs"),
  ...each(integer64, "max_concurrent_downloads stats_collect_period"),
  concurrent_layer_fetch_buffer: since("2.1", integer64),
  image_decryption: group({ key_model: text }),
  image_pull_progress_timeout: period,
  runtime_platforms: mapOf(group(each(text, "platform snapshotter"))),
  snapshotter: text,
  use_local_image_pull: since("2.1", boolean),
});

const criRuntime = group({
  containerd: group({
    default_runtime_name: text,
    ...each(boolean, "ignore_blockio_not_enabled_errors ignore_rdt_not_enabled_errors"),
    runtimes: mapOf(runtime),
    ...each(
      moved(`Move it to the plugin ${imagesPlugin}.`),
      "snapshotter disable_snapshot_annotations discard_unpacked_layers",
    ),
  }),
  cni: group({
    ...each(absolutePath, "bin_dir conf_dir conf_template"),
    ...each(boolean, "setup_serially use_internal_loopback"),
    bin_dirs: since("2.1", listOf(absolutePath)),
    ip_pref: choice("ipv4", "ipv6", "cni"),
    max_conf_num: integer(),
  }),
  registry: moved(`${mirrors} For logins, set images.credentials.`),
  sandbox_image: moved(sandboxImage),
  systemd_cgroup: moved(systemdOnly),
  ...each(
    boolean,
    `device_ownership_from_security_context disable_apparmor disable_hugetlb_controller
    disable_proc_mount enable_cdi enable_selinux enable_unprivileged_icmp enable_unprivileged_ports
    ignore_image_defined_volumes netns_mounts_under_state_dir restrict_oom_score_adj
    tolerate_missing_hugetlb_controller`,
  ),
  // Patch releases of earlier minors may have these too.
  ...each(boolean, "enable_criu enable_experimental_restore_via_create"),
  ...each(integer64, "max_container_log_line_size selinux_category_range"),
  ...each(texts, "cdi_spec_dirs ignore_deprecation_warnings"),
  ...each(since("2.3", period), "stats_collect_period stats_retention_period"),
  drain_exec_sync_io_timeout: period,
  unset_seccomp_profile: text,
});

function movedTo(plugin: string, { fields = {} }: Field): Fields {
  return each(moved(`Move it to the plugin ${plugin}.`), Object.keys(fields).join(" "));
}

/** In version 2, this one plugin had all the settings of the other two. */
const criServer = group({
  ...movedTo(imagesPlugin, images),
  ...movedTo(runtimePlugin, criRuntime),
  containerd: moved(
    `Put runtimes in containerd.runtimes, the snapshotter in the plugin ${imagesPlugin}, and the rest in ${runtimePlugin}. SystemdCgroup is on already.`,
  ),
  registry: moved(
    `${mirrors} For logins, set images.credentials; for CAs, images.certificateAuthorities.`,
  ),
  sandbox_image: moved(sandboxImage),
  systemd_cgroup: moved(systemdOnly),
  ...each(boolean, "disable_tcp_service enable_tls_streaming"),
  ...each(text, "stream_server_address stream_server_port"),
  stream_idle_timeout: period,
  x509_key_pair_streaming: group(each(text, "tls_cert_file tls_key_file")),
});

/** The other plugins of a Linux build, by type. Their settings are not checked. */
const otherPlugins = Object.entries({
  "content.v1": "content",
  "differ.v1": "erofs walking",
  "event.v1": "exchange",
  "gc.v1": "scheduler",
  "image-verifier.v1": "bindir",
  "internal.v1": "opt tracing",
  "metadata.v1": "bolt",
  "metrics.v1": "grpc-otel grpc-prometheus",
  "monitor.container.v1": "restart",
  "monitor.task.v1": "cgroups",
  "mount-handler.v1": "erofs",
  "mount-manager.v1": "bolt",
  "nri.v1": "nri",
  "runtime.v2": "task",
  "server.v1": "debug grpc-tcp metrics ttrpc",
  "service.v1": "diff-service tasks-service",
  "shim.v1": "manager",
  "snapshotter.v1": "blockfile btrfs devmapper erofs native overlayfs zfs",
  "tracing.processor.v1": "otlp",
  "transfer.v1": "local",
}).flatMap(([type, ids]) => ids.split(" ").map((id) => `io.containerd.${type}.${id}`));

const pluginName = textThat(
  (name) => name.split(".").length >= 4,
  "is not a plugin's full name. Write it as in io.containerd.snapshotter.v1.zfs.",
);

const disabledPlugin: Field = {
  fault: (name, version) =>
    /^cri$|\.cri(\.|$)/.test(String(name))
      ? "would turn off CRI, through which the kubelet runs pods. Remove it."
      : pluginName.fault?.(name, version),
};

const socket = managed(
  "Remove it: the kubelet and crictl expect the standard socket.",
  "/run/containerd/containerd.sock",
);

/** Version 3 of config.toml, from cmd/containerd/server/config and internal/cri/config. */
export const containerdConfig = group({
  // The schema refuses this, and grpc.address.
  version: anything,
  imports: managed(
    "An imported file could replace Keelson's sections. Move its settings to containerd.config, containerd.runtimes or mirrors.registries.",
    [],
  ),
  ...each(absolutePath, "root state temp"),
  cgroup: group({ path: text }),
  debug: group({
    ...owner,
    address: text,
    format: choice("text", "json"),
    level: also(text, (level) =>
      /^(|trace|debug|info|warn(ing)?|error|fatal|panic)$/i.test(String(level))
        ? undefined
        : "is not a level. Use trace, debug, info, warn, error, fatal or panic.",
    ),
    log_trace_id: since("2.3", boolean),
  }),
  disabled_plugins: listOf(disabledPlugin),
  grpc: group({
    ...owner,
    address: anything,
    ...each(text, "tcp_address tcp_tls_ca tcp_tls_cert tcp_tls_key"),
    ...each(integer(), "max_recv_message_size max_send_message_size"),
    tcp_tls_common_name: since("2.2", text),
  }),
  metrics: group({ address: text, grpc_histogram: boolean }),
  oom_score: integer(-1000, 1000),
  plugins: group({
    ...each(mapOf(anything), otherPlugins.join(" ")),
    [imagesPlugin]: images,
    [runtimePlugin]: criRuntime,
    "io.containerd.grpc.v1.cri": criServer,
    "io.containerd.server.v1.grpc": { fields: { address: socket }, values: anything },
    cri: {
      fault: () =>
        `is the plugin's name in containerd 1. Use ${imagesPlugin} or ${runtimePlugin}; for mirrors, set mirrors.registries.`,
    },
  }),
  proxy_plugins: mapOf(
    group({ ...each(text, "address platform type"), capabilities: texts, exports: mapOf(text) }),
  ),
  required_plugins: listOf(pluginName),
  stream_processors: mapOf(
    group({ ...each(text, "path returns"), ...each(texts, "accepts args env") }),
  ),
  timeouts: mapOf(duration),
  ttrpc: group({ ...owner, address: text }),
});
