import { z } from "zod";
import { isMap, type JsonObject, sortKeys, walk } from "../json.ts";
import { onOrOff, section } from "./fields.ts";
import { flags } from "./flags.ts";
import { kubeletFields } from "./kubelet.ts";
import { explainManaged, type Managed, managedConfig, managedFlags } from "./managed.ts";
import { runtimesWith } from "./runtimes.ts";

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** Settings passed on to another program's file, whose fields are listed in ../config-files. */
export function settings(managed: Managed, format: "YAML" | "TOML"): z.ZodType<JsonObject> {
  const objectionTo = (name: string, value: unknown): string | undefined => {
    if (value === null && format === "TOML") {
      return "is null, which TOML cannot express. Give it a value, or remove it.";
    }
    const isJson = isMap(value) || Array.isArray(value) || scalar.safeParse(value).success;
    return isJson
      ? explainManaged(managed, name)
      : "is not a value that JSON can hold. Write text, a finite number, true or false.";
  };
  return z
    .record(z.string(), z.unknown())
    .superRefine((config, context) => {
      for (const [path, value] of walk(config)) {
        const message = objectionTo(path.join("."), value);
        if (message) context.addIssue({ code: "custom", path: [...path], message });
      }
    })
    .transform((config) => sortKeys(config as JsonObject) as JsonObject);
}

export const kubelet = section({
  ...kubeletFields,
  config: settings(managedConfig.kubelet, "YAML")
    .prefault({})
    .describe("Merged into the KubeletConfiguration."),
  extraArgs: flags(managedFlags.kubelet).prefault({}).describe("More flags for the kubelet."),
});

export const kubeProxy = section({
  enabled: onOrOff
    .prefault(true)
    .describe("Turn it off only if an add-on, such as Cilium, routes Services instead."),
  mode: z
    .enum(["iptables", "nftables"])
    .prefault("iptables")
    .describe("How kube-proxy routes Services."),
  config: settings(managedConfig.kubeProxy, "YAML")
    .prefault({})
    .describe("Merged into the KubeProxyConfiguration."),
});

const containerdConfig = settings(managedConfig.containerd, "TOML").prefault({});

export const containerd = section({
  takeOver: onOrOff
    .prefault(false)
    .describe(
      "Whether a containerd that a host already has is stopped and set aside until the node is removed. Otherwise that host is refused.",
    ),
  runtimes: runtimesWith(settings({}, "TOML"))
    .prefault({})
    .describe("Runtimes beside runc, by the name of their RuntimeClass."),
  config: containerdConfig.describe(
    "Merged into containerd's `config.toml`, whose format is version 3.",
  ),
});

export const nodeContainerd = section({
  config: containerdConfig.describe("Merged into this node's `config.toml`, after the cluster's."),
});
