import { expect, test } from "vitest";
import { inWaves } from "../../../../components/cluster-services/addons/order.ts";

const object = (kind, body = {}) => ({ apiVersion: "v1", kind, metadata: { name: "a" }, ...body });
const webhookOf = (name) =>
  object("MutatingWebhookConfiguration", { webhooks: [{ clientConfig: { service: { name } } }] });
const common = ["Ingress", "Service", "Deployment", "Secret", "Namespace"].map((it) => object(it));
const kindsIn = (waves) =>
  Object.values(waves).map((each) => each.map((wave) => wave.map(({ kind }) => kind).join()));

test("what may wait for a chart goes beside it, and a webhook that it serves after it", () => {
  expect(kindsIn(inWaves([...common, webhookOf("charted")], true))).toEqual([
    ["Namespace", "Secret"],
    ["Ingress,Service,Deployment"],
    ["MutatingWebhookConfiguration"],
  ]);
});

test("a webhook that the manifests serve goes before the chart, but no Ingress does", () => {
  expect(kindsIn(inWaves([...common, webhookOf("a")], true))).toEqual([
    ["Namespace", "Secret", "Service,Deployment", "MutatingWebhookConfiguration"],
    ["Ingress"],
    [],
  ]);
});
