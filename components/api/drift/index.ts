// Surveys the objects that the state holds, shows their drift in the preview, and repairs it.
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import type { Plan } from "../../host/plan.ts";
import { refusal } from "../../host/refusal.ts";
import { settle } from "../../host/settle.ts";
import { isMap } from "../../spec/index.ts";
import { type ApiObject, appliedIn, holdsSecret, isApiObject, plain, sendable } from "./applied.ts";
import { storedKubeconfig } from "./applied.ts";
import { ApiError, Rejection, type Send } from "./client.ts";
import { connect } from "./connect.ts";
import { describeDrift, describeUnknown } from "./describe.ts";
import { readState } from "./read-state.ts";
import { repairObject } from "./repair.ts";
import { type Finding, nameOf, surveyObjects } from "./survey.ts";

export interface ObjectRepairsArgs {
  readonly kubeconfig: pulumi.Output<string>;
  readonly plan: Promise<Pick<Plan, "facts" | "isAsleep" | "isFounded" | "restoration">>;
  /** Once it exists, the API is up. */
  readonly provider: pulumi.Resource;
}

interface Survey {
  readonly findings: readonly Finding[];
  readonly send: Send;
}

/**
 * Declares the one resource that stands for all repairs, and returns the transform that makes them.
 * The engine calls a transform once an object's dependencies are done. So an object is repaired just
 * when the provider could change it, and before whatever waits for it.
 */
export function declareObjectRepairs(
  cluster: string,
  args: ObjectRepairsArgs,
  parent: pulumi.Resource,
): pulumi.ResourceTransform {
  const survey = surveyCluster(cluster, args, parent);
  // The time makes it differ from the record of an earlier repair.
  const seenAt = new Date().toISOString();
  const drift = survey.then((all) => all?.findings.flatMap(({ drift }) => drift ?? []) ?? []);
  const keepWithoutDrift: pulumi.ResourceTransform = async ({ props, opts }) =>
    (await drift).length > 0 ? undefined : { props, opts: { ...opts, ignoreChanges: ["input"] } };
  const record = new pulumi.Stash(
    `${cluster}/object-repairs`,
    { input: drift.then((objects) => (objects.length > 0 ? { objects, seenAt } : { objects })) },
    { parent, transforms: [keepWithoutDrift] },
  );
  // A refresh or a destroy may run the program too, and --target may leave the record out.
  const recorded = record.input.apply((input: unknown) => isMap(input) && input.seenAt);

  return async ({ custom, type, name, props, opts }) => {
    if (!custom || !type.startsWith("kubernetes:")) return undefined;
    const { findings = [], send } = (await survey) ?? {};
    const finding = findings.find(
      ({ applied }) => applied.resource === name && type.endsWith(`:${applied.accepted.kind}`),
    );
    // What could not be compared may be gone with a CRD, or lie behind a webhook that is.
    const isDue = (finding?.drift ?? finding?.unknown) !== undefined && (await drift).length > 0;
    if (!send || !finding || !isDue) return undefined;
    const sent: unknown = await pulumi.runtime.serializeProperty(name, props);
    const object = plain(sent);
    if (!isApiObject(object)) return undefined;
    const wanted = declaredLike(object, finding);
    if (!wanted) return undefined;

    if (pulumi.runtime.isDryRun()) {
      if (isDeepStrictEqual(wanted, finding.applied.declared)) return undefined;
      return { props: { ...props, metadata: partlyUnknown(sent, object) }, opts };
    }
    if ((await settle(recorded)) === seenAt) {
      await repairObject(finding.applied, wanted, send).catch((error: unknown) =>
        report(error, { finding, wanted, isSecret: holdsSecret(sent) }, parent),
      );
    }
    return undefined;
  };
}

async function surveyCluster(
  cluster: string,
  { kubeconfig, plan, provider }: ObjectRepairsArgs,
  reporter: pulumi.Resource,
): Promise<Survey | undefined> {
  const { facts, isAsleep, isFounded, restoration } = await plan;
  if (isAsleep) return undefined;
  const isPreview = pulumi.runtime.isDryRun();
  const current = await settle(kubeconfig);
  // A preview knows the kubeconfig only if the state holds its certificate.
  const hasState = isFounded || (isPreview ? current !== undefined : restoration !== undefined);
  if (!hasState) return undefined;
  const state = await readState().catch(async (error: unknown) => {
    const cause = error instanceof Error ? error.message : String(error);
    const text = `The drift of the API objects was not checked, since the state could not be read: ${cause}`;
    await pulumi.log.warn(text, reporter);
    return [];
  });
  const objects = appliedIn(state, cluster);
  // The preview of a renewal does not know the new certificate.
  const access = current ?? storedKubeconfig(state, cluster);
  if (objects.length === 0 || access === undefined) return undefined;

  // This run may yet bring the API back, or restore a snapshot.
  if (!isPreview) await settle(provider.urn);
  const send = connect(access);
  const findings = await surveyObjects(objects, send);
  // A preview that reached no host has said so already.
  const unchecked = facts.size > 0 ? describeUnknown(findings) : [];
  for (const text of unchecked) await pulumi.log.warn(`The ${text}.`, reporter);
  const lines = findings.flatMap(({ drift }) => (drift ? [`${describeDrift(drift)}.`] : []));
  if (lines.length > 0) {
    await pulumi.log.info(["Drift, which pulumi up repairs:", ...lines].join("\n"), reporter);
  }
  return { findings, send };
}

/** As the provider would send it, unless it is another object now, which Pulumi then makes. */
function declaredLike(object: ApiObject, { applied }: Finding): ApiObject | undefined {
  const { name, namespace } = applied.declared.metadata;
  const written = [object.metadata.namespace, "default"].find(Boolean);
  if (object.metadata.name !== name) return undefined;
  if (applied.accepted.metadata.namespace !== undefined && written !== (namespace ?? "default")) {
    return undefined;
  }
  // The provider adds the default namespace.
  const metadata = { ...object.metadata, ...(namespace !== undefined && { namespace }) };
  return sendable({ ...object, metadata });
}

/** A preview tries an update on the object as it is, unrepaired, unless an input is unknown. */
function partlyUnknown(sent: unknown, { metadata }: ApiObject): unknown {
  const unknown = { "keelson.io/repair": pulumi.runtime.unknownValue };
  const annotations = { ...(isMap(metadata.annotations) && metadata.annotations), ...unknown };
  const marked = { ...metadata, annotations };
  return isMap(sent) && holdsSecret(sent.metadata) ? pulumi.secret(marked) : marked;
}

async function report(
  error: unknown,
  { finding, wanted, isSecret }: { finding: Finding; wanted: ApiObject; isSecret: boolean },
  reporter: pulumi.Resource,
): Promise<void> {
  if (!(error instanceof ApiError)) throw error;
  const { applied, drift } = finding;
  const { kind } = applied.accepted;
  const mayQuote = error instanceof Rejection && !isSecret && kind !== "Secret";
  const cause = mayQuote ? `${error.message}: ${error.explanation}` : error.message;
  const subject = `${kind} ${nameOf(applied)}`;
  // Given an edit that is invalid in place, Pulumi replaces the object or says what is wrong.
  const isInvalid = error instanceof Rejection && error.status === 422;
  if (!drift || (isInvalid && !isDeepStrictEqual(wanted, applied.declared))) {
    return pulumi.log.warn(`${subject} was not repaired: ${cause}.`, reporter);
  }
  throw refusal(
    `${subject} could not be repaired: ${cause}. Correct that, or put the object's present values into the stack file, and run pulumi up again.`,
  );
}
