import { z } from "zod";
import { fromJsonText } from "../../components/spec/index.ts";
import { commandType, type Preview } from "./preview.ts";

const nodesSchema = z.record(z.string(), z.object({ lost: z.unknown().optional() }));

/** Whether a cluster has one node, which is never drained. */
export function isOnlyNode({ config, steps }: Preview): (cluster: string) => boolean {
  const { data: nodes } = nodesSchema.safeParse(fromJsonText(config["keelson:nodes"]));
  const living = nodes && Object.values(nodes).filter(({ lost }) => String(lost) !== "true");
  if (living) return () => living.length === 1;

  // The nodes are secret or come from a program's code, so the hosts in the preview are counted.
  const names = steps.flatMap(({ type, name, follows }) =>
    type === commandType ? [name, ...follows] : follows,
  );
  const hosts = [...new Set(names.map((name) => name.replace(/\/[^/]*$/, "")))];
  return (cluster) => hosts.filter((host) => host.startsWith(`${cluster}/`)).length === 1;
}
