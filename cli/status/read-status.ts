import { note, type StackChoice } from "../conventions.ts";
import { readDeployment, readSpec } from "../pulumi/run.ts";
import { plural } from "../text.ts";
import { inspect } from "./inspect.ts";
import { judge } from "./judge.ts";
import { checkObjects } from "./objects.ts";
import { observationOf } from "./observation.ts";
import { readPending } from "./pending.ts";
import type { Status } from "./status.ts";

export interface StatusOptions extends StackChoice {
  readonly preview: boolean;
}

const visitsPerNote = 25;

export async function readStatus(options: StatusOptions): Promise<Status> {
  const spec = readSpec(options);
  const deployment = readDeployment(options);
  const total = spec.nodes.length;
  let done = 0;
  note(`Surveying ${plural(total, "host")}.`);
  const visits = await Promise.all(
    spec.nodes.map(async (node) => {
      const visit = await inspect(node, deployment);
      if (++done % visitsPerNote === 0) note(`Surveyed ${done} of ${total}.`);
      return [node.name, visit] as const;
    }),
  );
  const seen = observationOf(spec, deployment, visits, new Date());
  const objects = await checkObjects(seen, deployment);
  if (!options.preview) return judge(seen, undefined, objects);
  note("Running pulumi preview; --no-preview skips this.");
  return judge(seen, readPending(options), objects);
}
