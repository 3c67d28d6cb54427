import type { z } from "zod";
import type { JsonObject } from "../json.ts";
import { listOf, mapOf, matching, type Section, section, text } from "./fields.ts";
import { hostPath } from "./kubelet.ts";
import { nodeName, readDnsLabel, readQualifiedKey } from "./names.ts";
import { cores, size } from "./quantities.ts";

export const runcShim = "io.containerd.runc.v2";

// With "runtime-" before it, the name is a label's, which may have 63 characters.
const name = text((written, refuse) => {
  if (written === "runc") return refuse("is the built-in runtime. Choose another name.");
  return readDnsLabel(written, refuse, "a runtime's name", 55);
});

export const runtimeFields = {
  type: matching(
    /^[a-z\d]+(\.[-\w]+)+\.v\d+$/,
    "a runtime's type",
    "Write it as containerd does, as in io.containerd.runsc.v1.",
  )
    .prefault(runcShim)
    .describe("The shim, which must be installed on the nodes unless it is runc's."),
  binary: hostPath.optional().describe("The program that runc's shim calls in place of runc."),
  nodes: listOf(nodeName, (names) =>
    names.length > 0 ? [] : ["names no node. List some, or remove it to mean all."],
  )
    .optional()
    .describe("The nodes that have this runtime. Default: all."),
  tolerates: listOf(text(readQualifiedKey))
    .prefault([])
    .describe("The keys of taints that this runtime's pods tolerate."),
  overhead: section({
    cpu: cores.optional().describe("Added to each pod's requests."),
    memory: size.optional().describe("Added to each pod's requests."),
  }).prefault({}),
};

type Runtime = z.output<Section<typeof runtimeFields>> & { options: JsonObject };

export function runtimesWith(options: z.ZodType<JsonObject>): z.ZodType<Record<string, Runtime>> {
  const described = options.prefault({}).describe("The shim's options, as in `config.toml`.");
  return mapOf(name, section({ ...runtimeFields, options: described }));
}
