import { describe, expect, test } from "vitest";
import { appliedIn, sendable } from "../../../components/api/drift/applied.ts";
import { NoAnswer } from "../../../components/api/drift/client.ts";
import { describeDrift, describeUnknown } from "../../../components/api/drift/describe.ts";
import { repairObject } from "../../../components/api/drift/repair.ts";
import { surveyObjects } from "../../../components/api/drift/survey.ts";
import { adminBinding, apiWith, appliedOf, clusterState } from "../../fixtures/api-objects.ts";
import { manager, ownedBy, owner, refusing } from "../../fixtures/api-objects.ts";
import { secret, stateOf, urnOf } from "../../fixtures/api-objects.ts";

function deployment({ replicas = 2, image = "a", cpu = "500m", pod = {}, labels = {} } = {}) {
  const containers = [{ name: "main", image, resources: { requests: { cpu } } }];
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: {
      name: "web",
      namespace: "shop",
      labels,
      annotations: { "pulumi.com/skipAwait": "true" },
    },
    spec: { replicas, template: { spec: { containers, ...pod } } },
  };
}
const inPod = (fields) => ({ "f:spec": { "f:template": { "f:spec": fields } } });
const inContainer = (fields) => inPod({ "f:containers": { 'k:{"name":"main"}': fields } });
const replicas = { "f:spec": { "f:replicas": {} } };
const cpu = { "f:resources": { "f:requests": { "f:cpu": {} } } };
const pods = inContainer({ ".": {}, "f:name": {}, "f:image": {}, ...cpu });
const all = owner(manager, { "f:spec": { ...replicas["f:spec"], ...pods["f:spec"] } });
const selector = inPod({ "f:nodeSelector": {} });

const declared = deployment({ cpu: "0.5" });
const applied = appliedOf(declared, ownedBy(deployment(), all));
/** The server spells the quantity its own way, and keeps what the apply does not name. */
const onApply = (sent, live) =>
  ownedBy(deployment({ replicas: sent.spec.replicas ?? live.spec.replicas }), all);

async function driftOf(live, object = applied, answer = onApply) {
  const api = apiWith(live, answer);
  const [{ drift, unknown }] = await surveyObjects([object], api.send);
  expect(api.writes).toEqual([]);
  return unknown ?? (drift && describeDrift(drift));
}

describe("the survey", () => {
  const rest = owner(manager, pods);
  const scale = { subresource: "scale" };

  test.each([
    ["a deletion", undefined, "was deleted"],
    [
      "kubectl scale",
      ownedBy(deployment({ replicas: 5 }), rest, owner("kubectl", replicas, scale)),
      "was edited (spec.replicas)",
    ],
    [
      "a scaling to 0, which nobody owns",
      ownedBy(deployment({ replicas: 0 }), rest),
      "was edited (spec.replicas)",
    ],
    [
      "a field that a person added",
      ownedBy(
        deployment({ pod: { nodeSelector: { a: "b" } } }),
        all,
        owner("kubectl-patch", selector),
      ),
      "was edited (spec.template.spec.nodeSelector)",
    ],
    [
      "what a killed run left under the provider's name",
      ownedBy(deployment({ image: "b" }), all),
      "was edited (spec.template.spec.containers[].image)",
    ],
  ])("finds %s", async (_, live, text) => {
    expect(await driftOf(live)).toBe(`Deployment shop/web ${text}`);
  });

  test.each([
    ["an untouched object", ownedBy(deployment(), all)],
    [
      "an autoscaler's replicas",
      ownedBy(deployment({ replicas: 5 }), rest, owner("kube-controller-manager", replicas, scale)),
    ],
    [
      "a field that a controller added",
      ownedBy(deployment({ pod: { nodeSelector: { a: "b" } } }), all, owner("operator", selector)),
    ],
    [
      "a label that a person added",
      ownedBy(
        deployment({ labels: { a: "b" } }),
        all,
        owner("kubectl-label", { "f:metadata": { "f:labels": { "f:a": {} } } }),
      ),
    ],
    [
      "an edit that was undone",
      ownedBy(deployment({ labels: { a: "b" } }), rest, owner("kubectl", replicas)),
    ],
  ])("passes %s", async (_, live) => {
    expect(await driftOf(live)).toBeUndefined();
  });

  test("passes what a webhook would change again", async () => {
    const mutated = ownedBy(deployment({ image: "mirror/a" }), all);
    expect(await driftOf(mutated, applied, () => mutated)).toBeUndefined();
  });

  test("misses a Job only if it does not delete itself", async () => {
    const job = (spec) =>
      appliedOf({ apiVersion: "batch/v1", kind: "Job", metadata: { name: "j" }, spec });
    expect(await driftOf(undefined, job({ ttlSecondsAfterFinished: 0 }))).toBeUndefined();
    expect(await driftOf(undefined, job({}))).toBe("Job j was deleted");
  });

  test("names neither a Secret's keys nor its values", async () => {
    const fields = owner(manager, { "f:data": { "f:key": {} } });
    const holding = (data) =>
      ownedBy({ apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, data }, fields);
    const object = appliedOf(holding(secret({ key: "b2xk" })));
    const edited = holding({ key: "bmV3" });
    expect(await driftOf(edited, object, () => holding({ key: "b2xk" }))).toBe(
      "Secret s was edited (data)",
    );
    const denial = { kind: "Status", code: 400, reason: "BadRequest", message: "b2xk is bad" };
    expect(await driftOf(edited, object, () => denial)).toBe("the API answered 400 BadRequest");
  });

  test("asks an API that is away once, and calls nothing deleted", async () => {
    let calls = 0;
    const found = await surveyObjects([applied, applied], async () => {
      calls++;
      throw new NoAnswer("it is away");
    });
    expect([calls, found.flatMap(({ drift }) => drift ?? [])]).toEqual([1, []]);
    expect(describeUnknown(found)).toEqual([
      "drift of the API objects was not checked, since it is away",
    ]);
  });
});

describe("a repair", () => {
  test("leaves an autoscaler its replicas", async () => {
    const live = ownedBy(
      deployment({ replicas: 5, image: "b" }),
      owner(manager, pods),
      owner("hpa", replicas),
    );
    const { send, writes } = apiWith(live, onApply);
    await repairObject(applied, declared, send);
    expect(writes).toEqual([
      {
        method: "PATCH",
        path: `/apis/apps/v1/namespaces/shop/deployments/web?force=true&fieldManager=${manager}`,
        sent: { ...declared, spec: { template: declared.spec.template } },
      },
    ]);
  });

  test("first takes over what a person added, so that the apply removes it", async () => {
    const label = { "f:metadata": { "f:labels": { "f:a": {} } } };
    const edited = deployment({ pod: { nodeSelector: { a: "b" } }, labels: { a: "b" } });
    const { send, writes } = apiWith(
      ownedBy(edited, all, owner("kubectl-edit", { ...label, ...selector })),
      onApply,
    );
    await repairObject(applied, declared, send);
    expect(writes[0].sent.metadata.managedFields).toEqual([
      expect.objectContaining({ manager, operation: "Apply" }),
      owner("kubectl-edit", label),
    ]);
    expect(writes[0].sent.metadata.managedFields[0].fieldsV1).toMatchObject(selector);
    expect(writes[1].sent).toEqual(declared);
  });

  test("waits for a Deployment's pods", async () => {
    const annotations = { "pulumi.com/timeoutSeconds": "0.1" };
    const awaited = { ...declared, metadata: { ...declared.metadata, annotations } };
    const repair = (availableReplicas) => {
      const status = { replicas: 2, updatedReplicas: 2, availableReplicas };
      return repairObject(
        appliedOf(awaited),
        awaited,
        apiWith(undefined, (sent) => ({ ...sent, status })).send,
      );
    };
    await repair(2);
    await expect(repair(1)).rejects.toThrow("it was put back, but is not ready");
  });

  test("replaces a binding whose role cannot change, but never a volume claim", async () => {
    const immutable = (sent, live) => (live ? refusing("field is immutable") : sent);
    const byHand = (key) => owner("kubectl-create", { [`f:${key}`]: {} });
    const binding = apiWith(
      ownedBy({ ...adminBinding, roleRef: { name: "view" } }, byHand("roleRef")),
      immutable,
    );
    await repairObject(appliedOf(adminBinding), adminBinding, binding.send);
    expect(binding.writes.slice(-2)).toMatchObject([{ method: "DELETE" }, { sent: adminBinding }]);

    const claim = {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "c" },
      spec: { a: 1 },
    };
    const volume = apiWith(ownedBy({ ...claim, spec: { a: 2 } }, byHand("spec")), immutable);
    await expect(repairObject(appliedOf(claim), claim, volume.send)).rejects.toThrow("422");
    expect(volume.writes.map(({ method }) => method)).not.toContain("DELETE");
  });
});

describe("the state", () => {
  test("gives a cluster its own objects, and not another's or a user's", () => {
    const own = urnOf("kubernetes:core/v1:Secret", "prod-mine");
    const resources = [
      clusterState("prod"),
      clusterState("prod-eu"),
      ...["prod-dns", "prod:shop/web", "prod-eu-dns"].map((name) => stateOf(name, declared)),
      { ...stateOf("prod-mine", declared), urn: own },
    ];
    expect(appliedIn(resources, "prod").map(({ resource }) => resource)).toEqual([
      "prod-dns",
      "prod:shop/web",
    ]);
  });

  test("is read as the provider sends it", () => {
    const schema = appliedOf({
      ...declared,
      spec: secret({ x_kubernetes_int_or_string: true, a: null }),
    });
    expect(schema.declared.spec).toEqual({ "x-kubernetes-int-or-string": true });
    const token = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" } };
    expect(sendable({ ...token, stringData: { a: "old" } })).toEqual({
      ...token,
      data: { a: "b2xk" },
    });
  });
});
