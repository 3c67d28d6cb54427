import { fromJsonText, isMap } from "../../components/spec/index.ts";
import type { StackChoice } from "../conventions.ts";
import { runPulumi } from "../pulumi/spawn.ts";
import { messagesOf } from "../summary/messages.ts";
import { redactMessage } from "../summary/redact.ts";
import type { Change, Finding } from "./status.ts";

export interface Pending {
  readonly changes: readonly Change[] | null;
  readonly findings: readonly Finding[];
}

interface Preview {
  readonly steps?: readonly { readonly op: string; readonly urn: string }[];
  readonly diagnostics?: { readonly severity: string; readonly message: string }[];
}

const noChange = ["same", "read", "refresh"];

/** What `pulumi up` would do now. */
export function readPending(choice: StackChoice): Pending {
  const { status, stdout, stderr, error } = runPulumi(["preview", "--json"], choice);
  const output = fromJsonText(stdout);
  const preview: Preview | undefined = isMap(output) ? output : undefined;
  if (status !== 0 || preview === undefined) {
    const errors = (preview?.diagnostics ?? []).filter(({ severity }) => severity === "error");
    const words = [...new Set(errors.map(({ message }) => message.trim()))].join("\n");
    const reason = redactMessage(words || error?.message || stderr.trim() || "it gave no reason")
      .replace(/^error: /gm, "")
      .slice(0, 2000);
    const message = `pulumi preview fails, and so would pulumi up: ${reason}`;
    return { changes: null, findings: [{ topic: "pending", message }] };
  }
  const steps = (preview.steps ?? []).filter(({ op }) => !noChange.includes(op));
  const changes = steps.map(({ op, urn }) => ({
    operation: op,
    resource: urn.split("::").slice(3).join("::"),
  }));
  const message = "changes are pending. Read them with pulumi preview --diff, then run pulumi up.";
  // A preview leaves out the changes to a worker that is set aside, and succeeds.
  const { deferred } = messagesOf({ diagnostics: preview.diagnostics ?? [] });
  const findings = deferred.map(({ node, reason }): Finding => ({
    topic: "pending",
    node,
    message: `its changes wait: ${reason}`,
  }));
  if (changes.length > 0) findings.push({ topic: "pending", message });
  return { changes, findings };
}
