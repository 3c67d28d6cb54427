// Rotations go one stage at a time, and only from a stage that every node has finished.
import { positionIn, positionOf, stepAt, written } from "../../cluster/rotation-stages.ts";
import { type FactsByNode, isDown, isUp } from "../../engine/survey/facts.ts";
import {
  type Problem,
  problemAt,
  type RotatingKey,
  rotatingKeys,
  type Spec,
} from "../../spec/index.ts";
import { explainOldTokens } from "./old-tokens.ts";

interface AppliedStage {
  /** Who has applied `text`. */
  readonly place: string;
  readonly text: string;
}

function keyHolders(facts: FactsByNode): AppliedStage[] {
  return [...facts].flatMap(([node, { units }]) =>
    [...units].flatMap(([unit, { fingerprint, rotation = "" }]) =>
      fingerprint ? [{ place: `${unit} on ${node}`, text: rotation }] : [],
    ),
  );
}

export const hostsKnowTheRotation = (facts: FactsByNode): boolean => keyHolders(facts).length > 0;

/** `remembered` is what the last accepted run asked for. It stands in for blank or absent hosts. */
export function checkRotation(spec: Spec, facts: FactsByNode, remembered: string): Problem[] {
  const holders = keyHolders(facts);
  const stages = holders.length > 0 ? holders : [{ place: "the stack", text: remembered }];
  return rotatingKeys.flatMap((key) => {
    const wanted = positionOf(spec.rotation[key]);
    const moving = stages.filter(({ text }) => positionIn(text, key) !== wanted);
    if (moving.length === 0) return [];
    const all = holders.length > 0 ? [...holders, ...completedStages(facts)] : stages;
    const message =
      explainStageOrder(key, wanted, all) ?? explainNotReady(spec, facts, key, wanted);
    return message === undefined ? [] : [problemAt(["rotation", key], message)];
  });
}

/** The rotation Unit ends each stage. A control plane that has none has ended no stage. */
function completedStages(facts: FactsByNode): AppliedStage[] {
  const place = "the work inside the cluster";
  const texts = [...facts.values()].flatMap(({ units }) => {
    const unit = units.get("rotation");
    return unit ? [unit.rotation ?? ""] : [];
  });
  const hasControlPlane = [...facts.values()].some(({ units }) => units.has("kube-apiserver"));
  return (texts.length === 0 && hasControlPlane ? [""] : texts).map((text) => ({ place, text }));
}

function explainStageOrder(
  key: RotatingKey,
  wanted: number,
  stages: AppliedStage[],
): string | undefined {
  const positions = stages.map(({ text }) => positionIn(text, key));
  const [first, last] = [Math.min(...positions), Math.max(...positions)];
  const latest = written(stepAt(last));
  if (wanted < last && stepAt(last).stage === "retire") {
    return `the cluster is at ${latest}. A retired key cannot come back, and this would delete the one in use. Set it to that.`;
  }
  if (wanted <= first + 1 && wanted >= last - 1) return undefined;
  if (first < last) {
    const behind = stages[positions.indexOf(first)]?.place ?? "";
    return `${latest} has not reached ${behind} yet. Set it to that, and run pulumi up first.`;
  }
  const next = written(stepAt(last + Math.sign(wanted - last)));
  return `the cluster is at ${latest}, and no stage can be skipped. Set it to that, or to ${next}.`;
}

function explainNotReady(
  spec: Spec,
  facts: FactsByNode,
  key: RotatingKey,
  wanted: number,
): string | undefined {
  const hosts = [...facts.values()];
  const { stage } = stepAt(wanted);
  const isNewStage = keyHolders(facts).every(({ text }) => positionIn(text, key) !== wanted);
  const isUnhealthy = (...names: string[]): boolean =>
    hosts.some((host) => names.some((name) => host.units.has(name) && !isUp(host, name)));
  if (isNewStage && stage === "retire" && isUnhealthy("rotation")) {
    return "the cluster does not show that it has finished the stage before. Set it back, and run pulumi up first, with the cluster awake.";
  }
  const lockOut = key === "serviceAccountKey" && stage === "retire" && explainOldTokens(facts);
  if (isNewStage && lockOut) return lockOut;
  // A kubelet under repair would start before the API servers roll, and so get tokens of the old key.
  const hasEarlyKubelet =
    isUnhealthy(
      "kubelet",
      "balancer",
      "etcd",
      "kube-apiserver",
      "kube-controller-manager",
      "kube-scheduler",
    ) && hosts.some((host) => !isDown(host, "kube-apiserver"));
  if (isNewStage && stage === "switch" && key === "serviceAccountKey" && hasEarlyKubelet) {
    return "a node needs repair, and its pods would keep tokens of the old key. Set it back, and run pulumi up first.";
  }
  const isBlank = !hostsKnowTheRotation(facts) && spec.nodes.every(({ name }) => facts.has(name));
  return isBlank ? "no host has the cluster's keys. Set it back until they have." : undefined;
}

/** Whether this run takes some node to another stage of `key`. */
export function isRotating(spec: Spec, facts: FactsByNode, key: RotatingKey): boolean {
  const wanted = positionOf(spec.rotation[key]);
  return keyHolders(facts).some(({ text }) => positionIn(text, key) !== wanted);
}

const losses: Record<RotatingKey, string> = {
  ca: "every kubeconfig and certificate that the old CA signed stops working. Hand out the current outputs first",
  etcdCa: "every certificate that the old CA signed stops working",
  frontProxyCa: "every certificate that the old CA signed stops working",
  serviceAccountKey:
    "every token that the old key signed stops working, and Secrets of tokens get new ones. A pod that reads its token only once must have started since the stage before",
  encryptionKey:
    "snapshots that hold a Secret under the old key can never be restored again. That is all of them from before the last stage ended; one was taken then",
};

function lossOf({ backup }: Spec, key: RotatingKey): string {
  return key === "encryptionKey" && backup.recoveryKey !== undefined
    ? "a snapshot with Secrets under the old key can be restored only if it was taken after backup.recoveryKey was set"
    : losses[key];
}

/** Warns of what stops working when a key retires. `before` is what the stack last asked for. */
export function rotationWarnings(spec: Spec, facts: FactsByNode, before: string): Problem[] {
  return rotatingKeys
    .filter((key) => spec.rotation[key].stage === "retire")
    .filter(
      (key) =>
        isRotating(spec, facts, key) || positionIn(before, key) !== positionOf(spec.rotation[key]),
    )
    .map((key) =>
      problemAt(["rotation", key], `a key is deleted for good, and ${lossOf(spec, key)}.`),
    );
}
