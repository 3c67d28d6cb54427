// Helm drops a hook whose kind it does not know, such as crd-install or a misspelt one. Under
// another annotation it is an ordinary object, which Helm hands over.
import type { JsonObject } from "../../../spec/index.ts";
import { describe } from "../../../workload/api-object.ts";
import { HookError } from "./error.ts";
import { annotationText } from "./hook.ts";
import type { Template, TemplateArgs } from "./template.ts";

const standIn = "keelson.io/hook";
const known = /^((pre|post)-(install|upgrade|delete|rollback)|test(-success|-failure)?)$/;

const renamed = (text: string): string => text.replace(/helm\.sh\/hook(?![-\w])/g, standIn);

export async function refuseUnknownKinds(
  template: Template,
  args: TemplateArgs & { readonly values: JsonObject },
): Promise<void> {
  const files = new Map(
    [...args.files].map(([path, file]) => [
      path,
      Buffer.from(renamed(file.toString("latin1")), "latin1"),
    ]),
  );
  const values = JSON.parse(renamed(JSON.stringify(args.values))) as JsonObject;
  const unknown = (await template({ ...args, files, values })).flatMap((object) => {
    const kinds = annotationText(object, standIn)?.split(",") ?? [];
    const odd = kinds.map((kind) => kind.trim()).filter((kind) => !known.test(kind.toLowerCase()));
    return odd.length > 0 ? [`${describe(object)} ("${odd.join(", ")}")`] : [];
  });
  if (unknown.length === 0) return;
  throw new HookError(
    `it has hooks of a kind that Helm does not know, which cannot run: ${unknown.join(", ")}. Correct the chart, or list "unknown" in chart.skipHooks to go without them.`,
  );
}
