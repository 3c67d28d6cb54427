import { posix } from "node:path";
import { z } from "zod";
import { compareText } from "../json.ts";
import { quote } from "../problems.ts";
import { etcdFields } from "./etcd.ts";
import { controlCharacter, listOf, onOrOff, repeated, section, text } from "./fields.ts";
import { type ExtraArgs, flags } from "./flags.ts";
import { managedFlags, managedMounts } from "./managed.ts";
import { isDnsLabel } from "./names.ts";
import { cores, size } from "./quantities.ts";

const volumeName = text((name, refuse) => {
  if (name.startsWith("keelson-")) {
    return refuse('names that start with "keelson-" are reserved. Choose another.');
  }
  return isDnsLabel(name)
    ? name
    : refuse(
        `${quote(name)} is not a volume name. Use at most 63 lower-case letters, digits or "-", starting and ending with a letter or digit.`,
      );
});

const absolutePath = text((path, refuse) => {
  if (controlCharacter.test(path)) {
    return refuse(`${quote(path)} holds a control character. Remove it.`);
  }
  return path.startsWith("/") && !path.split("/").includes("..")
    ? posix.resolve(path)
    : refuse(`${quote(path)} is not an absolute path. Start it with "/" and leave out "..".`);
});

const volume = section({
  name: volumeName.describe("The volume's name in the pod."),
  hostPath: absolutePath.describe("The path on the host."),
  mountPath: absolutePath.optional().describe("The path in the container, if not `hostPath`."),
  readOnly: onOrOff.prefault(true).describe("Whether the mount is read-only."),
  pathType: z
    .enum(["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"])
    .prefault("DirectoryOrCreate")
    .describe("What must be at `hostPath`."),
}).transform(({ name, hostPath, mountPath = hostPath, readOnly, pathType }) => ({
  name,
  hostPath,
  mountPath,
  readOnly,
  pathType,
}));

export type Volume = z.output<typeof volume>;

export function volumes(taken: readonly string[]): z.ZodType<Volume[]> {
  const conflictsAmong = (list: Volume[]): string[] => [
    ...(["name", "mountPath"] as const).flatMap((key) =>
      repeated(list, (each) => each[key]).map(
        (value) => `several volumes have the ${key} ${quote(value)}. Give each its own.`,
      ),
    ),
    ...taken
      .filter((path) => list.some(({ mountPath }) => mountPath === path))
      .map((path) => `Keelson mounts ${path} already. Remove the volume, or change its mountPath.`),
  ];
  return listOf(volume, conflictsAmong).transform((list) =>
    list.toSorted((a, b) => compareText(a.name, b.name)),
  );
}

export interface StaticPod {
  extraArgs: ExtraArgs;
  extraVolumes: Volume[];
  /** What is left out follows from the host's size. */
  requests: { cpu?: string | undefined; memory?: string | undefined };
}

function request(
  amount: typeof size,
  what: string,
  fallback?: string,
): z.ZodType<string | undefined> {
  return fallback === undefined
    ? amount.optional().describe(`The ${what} request. Default: by the host's size.`)
    : amount.prefault(fallback).describe(`The ${what} request.`);
}

function podFields(
  name: keyof typeof managedMounts,
  requests: StaticPod["requests"] = {},
): { [Key in keyof StaticPod]: z.ZodType<StaticPod[Key]> } {
  return {
    extraArgs: flags(managedFlags[name])
      .prefault({})
      .describe("More flags. One that Keelson also sets replaces Keelson's."),
    extraVolumes: volumes(managedMounts[name])
      .prefault([])
      .describe("Host paths to mount in the pod."),
    requests: section({
      cpu: request(cores, "CPU", requests.cpu),
      memory: request(size, "memory", requests.memory),
    })
      .prefault({})
      .describe("What the pod reserves on its node."),
  };
}

export const apiServer = section(podFields("apiServer"));
export const controllerManager = section(
  podFields("controllerManager", { cpu: "200m", memory: "128Mi" }),
);
export const scheduler = section(podFields("scheduler", { cpu: "100m", memory: "64Mi" }));
export const etcd = section({ ...podFields("etcd"), ...etcdFields });
