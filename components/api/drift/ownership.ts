// Tells a person's edits from the fields that other programs own.
import type { ApiObject } from "../../workload/api-object.ts";
import type { Applied } from "./applied.ts";
import { differsAt, except, type Field, fieldsOf, type Owner, ownersOf } from "./fields.ts";
import { withoutFields } from "./fields.ts";

/**
 * The field managers of tools that people drive. Any other counts as a controller, which would
 * redo whatever a repair undoes. A client that names no manager gets one from its User-Agent.
 */
const manualTools =
  /^(kubectl|pulumi-|terraform|hashicorp|(oc|k9s|helm|curl|wget|httpie|mozilla|dashboard|headlamp|(free|open)?lens|node-fetch|openapi-generator|python-requests|unknown|before-first-apply)(\.exe)?$)/i;

export const isProvider = (owner: Owner, { manager }: Applied): boolean =>
  owner.manager === manager && owner.operation === "Apply";

export const isByHand = (owner: Owner, applied: Applied): boolean =>
  !isProvider(owner, applied) && manualTools.test(owner.manager);

export const providerFields = (object: ApiObject, applied: Applied): Field[] =>
  fieldsOf(ownersOf(object).filter((owner) => isProvider(owner, applied)));

/** `wanted` without the fields that a controller has taken over. */
export function withoutControllerFields(
  wanted: ApiObject,
  live: ApiObject,
  applied: Applied,
): ApiObject {
  const controllers = ownersOf(live).filter(
    (owner) => !isProvider(owner, applied) && !isByHand(owner, applied),
  );
  const taken = except(fieldsOf(controllers), providerFields(live, applied));
  return withoutFields(
    wanted,
    taken.filter((field) => field.at(-1) !== "." && differsAt(field, wanted, live)),
  );
}

/** People may add these fields where Keelson declares none, since some hold users' data. */
function isUnmanaged(field: Field): boolean {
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
    (field) => !isUnmanaged(field) && differsAt(field, live, applied.accepted),
  );
}
