import { findConflicts } from "./conflicts/index.ts";
import { draftOf } from "./draft.ts";
import { walk } from "./json.ts";
import { exceededLimit } from "./limits.ts";
import { type Problem, problemAt, SpecError } from "./problems.ts";
import { resolve, type Spec } from "./resolve.ts";
import { explainIssue, problemsOf } from "./schema/issues.ts";
import { stackSchema } from "./schema/stack.ts";

/** Takes the keys of the `keelson` namespace, without that prefix. Throws every problem at once. */
export function parseSpec(input: unknown): Spec {
  const excess = exceededLimit(input);
  if (excess) throw new SpecError([excess]);

  const result = stackSchema.safeParse(input, { error: explainIssue, reportInput: true });
  const problems = [
    ...findPrototypeKeys(input),
    ...[
      ...(result.error?.issues ?? []).flatMap(problemsOf),
      ...findConflicts(draftOf(input)),
    ].filter(({ path }) => !path.endsWith("__proto__")),
  ];
  if (!result.success || problems.length > 0) throw new SpecError(problems);
  return resolve(result.data);
}

/** In maps with the user's own keys, zod drops `__proto__` silently. */
function* findPrototypeKeys(input: unknown): Generator<Problem> {
  for (const [path] of walk(input)) {
    if (path.at(-1) === "__proto__") yield problemAt(path, "is not allowed as a key. Remove it.");
  }
}
