import { type Draft, livingNodes, validFields } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { deletionFields } from "../schema/deletion.ts";

/** A confirmation left beside its node would later confirm a removal by mistake. */
export function* checkConfirmNodeRemoval(draft: Draft): Generator<Problem> {
  const { confirmNodeRemoval = [] } = validFields(deletionFields, draft.written);
  const staying = livingNodes(draft).filter(({ name }) => confirmNodeRemoval.includes(name));
  if (staying.length === 0) return;
  yield problemAt(
    ["confirmNodeRemoval"],
    `names ${staying.map(({ name }) => name).join(", ")}, which nodes still lists. To remove a node, delete its entry in nodes. To keep it, take its name out of this list.`,
  );
}
