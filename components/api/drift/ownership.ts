// Tells a person's edits from the fields that other programs own.
import type { ApiObject, Applied } from "./applied.ts";
import { differsAt, except, type Field, fieldsOf, type Owner, ownersOf } from "./fields.ts";
import { withoutFields } from "./fields.ts";

/**
 * The field managers of tools that people drive. Any other is taken for a controller, since to undo
 * a controller's write starts a fight that never ends. Without a name, it is the User-Agent's.
 */
const handTools =
  /^(kubectl|pulumi-|terraform|hashicorp|(oc|k9s|helm|curl|wget|httpie|mozilla|dashboard|headlamp|(free|open)?lens|node-fetch|openapi-generator|python-requests|unknown|before-first-apply)(\.exe)?$)/i;

export const isProvider = (owner: Owner, { manager }: Applied): boolean =>
  owner.manager === manager && owner.operation === "Apply";

export const isByHand = (owner: Owner, applied: Applied): boolean =>
  !isProvider(owner, applied) && handTools.test(owner.manager);

export const providersFields = (object: ApiObject, applied: Applied): Field[] =>
  fieldsOf(ownersOf(object).filter((owner) => isProvider(owner, applied)));

/** `wanted` without the fields that a controller has taken over. */
export function withoutOthersFields(
  wanted: ApiObject,
  live: ApiObject,
  applied: Applied,
): ApiObject {
  const controllers = ownersOf(live).filter(
    (owner) => !isProvider(owner, applied) && !isByHand(owner, applied),
  );
  const taken = except(fieldsOf(controllers), providersFields(live, applied));
  return withoutFields(
    wanted,
    taken.filter((field) => field.at(-1) !== "." && differsAt(field, wanted, live)),
  );
}

/** Where Keelson declares none of these, they are people's to set: some hold their data. */
function isFree(field: Field): boolean {
  const text = field.join(" ");
  return (
    /^f:(metadata|status|data|binaryData)( |$)/.test(text) ||
    text === "f:spec f:replicas" ||
    /^f:spec f:template f:metadata f:annotations (\.|f:.*\/restartedAt)$/.test(text)
  );
}

/** What people have set since the provider last wrote. Applying alone would keep what they added. */
export function fieldsSetByHand(live: ApiObject, applied: Applied): Field[] {
  const byHand = fieldsOf(ownersOf(live).filter((owner) => isByHand(owner, applied)));
  const byOthers = fieldsOf(ownersOf(live).filter((owner) => !isByHand(owner, applied)));
  return except(byHand, byOthers).filter(
    (field) => !isFree(field) && differsAt(field, live, applied.accepted),
  );
}
