import { type Draft, livingNodes, soundFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { deletionFields } from "../schema/deletion.ts";

/** A confirmation that could stay beside its node would let a later slip through. */
export function* confirmedNodesThatStay(draft: Draft): Generator<Problem> {
  const { confirmNodeRemoval = [] } = soundFields(deletionFields, draft.written);
  const staying = livingNodes(draft).filter(({ name }) => confirmNodeRemoval.includes(name));
  if (staying.length === 0) return;
  yield problemAt(
    ["confirmNodeRemoval"],
    `names ${staying.map(({ name }) => name).join(", ")}, which nodes still lists. To remove a node, delete its entry in nodes. To keep it, take its name out of this list.`,
  );
}
