import { boolean, choice, duration, each, group, integer, listOf } from "./field-types.ts";
import { orNumber, size, text } from "./field-types.ts";

const routing = group({ splitStream: boolean, infoBufferSize: orNumber(size) });

/** LoggingConfiguration of k8s.io/component-base, which the kubelet and kube-proxy share. */
export const logging = group({
  format: choice("text", "json"),
  flushFrequency: orNumber(duration),
  verbosity: integer(),
  vmodule: listOf(group({ filePattern: text, verbosity: integer() })),
  options: group(each(routing, "text json")),
});
