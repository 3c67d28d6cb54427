import { asMap, type Draft } from "../draft.ts";
import { type Problem, problemAt } from "../problems.ts";
import { isBlank } from "../schema/fields.ts";
import { howToSetProxyPassword } from "../schema/proxy.ts";

export function* checkProxy({ written }: Draft): Generator<Problem> {
  const proxy = asMap(written.proxy);
  // To `keelson check`, an encrypted value is there but blank.
  const hasPassword = Object.hasOwn(proxy, "password");
  if (!isBlank(proxy.username) && !hasPassword) {
    yield problemAt(["proxy", "password"], `is missing. ${howToSetProxyPassword}`);
  } else if (isBlank(proxy.username) && hasPassword) {
    yield problemAt(["proxy", "username"], "is missing. Set it, or remove the password.");
  }
}
