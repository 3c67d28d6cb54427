import { type Draft, mapAt, validFields } from "../draft.ts";
import { type Problem, problemAt, quote } from "../problems.ts";
import { runcShim, runtimeFields } from "../schema/runtimes.ts";

export function* checkRuntimes({ written, nodes }: Draft): Generator<Problem> {
  const known = nodes && new Set(nodes.map(({ name }) => name));
  for (const [name, runtime] of Object.entries(mapAt(written.containerd, "runtimes"))) {
    const path = ["containerd", "runtimes", name];
    const { type, binary, nodes: holders = [] } = validFields(runtimeFields, runtime);
    for (const holder of holders.filter((holder) => known?.has(holder) === false)) {
      const message = `${quote(holder)} is not in nodes. Correct the name, or remove it.`;
      yield problemAt([...path, "nodes"], message);
    }
    if (binary === undefined) continue;
    if (type !== undefined && type !== runcShim) {
      const message = `is read only by the type ${runcShim}. Remove it, and use this shim's own options.`;
      yield problemAt([...path, "binary"], message);
    } else if ("BinaryName" in mapAt(runtime, "options")) {
      yield problemAt(
        [...path, "options", "BinaryName"],
        "would override binary. Keep one of them.",
      );
    }
  }
}
