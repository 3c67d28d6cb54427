import { defaultVersions } from "../../components/spec/versions.ts";
import type { Project } from "../stack-file/project.ts";

/** This release's versions, except those that Pulumi.yaml gives, which a pin would hide. */
export function versionsToPin({ declarations }: Project): Record<string, string> {
  const shared = declarations.filter(
    ({ path, value }) => path[0] === "versions" && value !== undefined,
  );
  // A map in the stack file would replace the project's whole.
  if (shared.some(({ path }) => path.length === 1)) return {};
  const isShared = (name: string): boolean => shared.some(({ path }) => path[1] === name);
  return Object.fromEntries(Object.entries(defaultVersions).filter(([name]) => !isShared(name)));
}
