import { isMap, quote } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";
import { readPulumiJson } from "../pulumi/spawn.ts";

/** The admin's kubeconfig or a user's, as the last `pulumi up` left it in the stack's outputs. */
export function readKubeconfig(stack: string | undefined, user: string | undefined): string {
  const outputs = readPulumiJson(["stack", "output", "--json"], stack);
  const { kubeconfig, userKubeconfigs } = isMap(outputs) ? outputs : {};
  if (typeof kubeconfig !== "string") {
    throw new Failure("The stack has no kubeconfig output. Check --stack, or run pulumi up first.");
  }
  if (user === undefined) return kubeconfig;

  const users = new Map(Object.entries(isMap(userKubeconfigs) ? userKubeconfigs : {}));
  const text = users.get(user);
  if (typeof text === "string") return text;
  const known = users.size > 0 ? ` It has ${[...users.keys()].join(", ")}.` : "";
  throw new Failure(
    `The stack has no user ${quote(user)}.${known} Add one to pki.users and run pulumi up, or leave out --user for the admin.`,
  );
}
