import { posix } from "node:path";
import { flagsOf, staticPodFlagsIn } from "../../cluster/applied-settings.ts";
import type { Edit } from "../../cluster/unsafe-edits.ts";
import type { Files } from "../../engine/unit/file-set.ts";
import type { NodeSpec, Spec } from "../../spec/index.ts";

/** The edits that would move the API's objects in etcd. */
export function storageEdits({ apiServer }: Spec, _: NodeSpec, files: Files): Edit[] {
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
    advice:
      "the API would no longer find its objects in etcd. Set it back. Another value needs a new cluster.",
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
