// A worker thread. It previews the real program against Pulumi's mocks, and keeps what that would
// send to one node, so that there is no second list of Units to keep in step.
import { generateKeyPairSync } from "node:crypto";
import { parentPort, workerData } from "node:worker_threads";
import * as pulumi from "@pulumi/pulumi";
import { renderBundle } from "../../components/host/bundle.ts";
import { installerFor } from "../../components/host/installer.ts";
import { Cluster } from "../../stacks/cluster.ts";
import { type Delivery, filesIn } from "./bundles.ts";
import type { Job } from "./files.ts";
import { goOffline } from "./offline.ts";

const { spec, node } = workerData as Job;
const prefix = `cluster/${node}/`;
// The scripts are no command's input.
const deliveries: Delivery[] = spec.nodes
  .filter(({ name }) => name === node)
  .map((each) => renderBundle(installerFor(each).files))
  .map((stdin) => ({ unit: "scripts", command: "", stdin, isSecret: false }));

// Only the paths of credentials are kept, so one throwaway key serves for all.
const { privateKey, publicKey } = generateKeyPairSync("ec", {
  namedCurve: "P-256",
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
  publicKeyEncoding: { type: "spki", format: "pem" },
});
const tlsOutputs = {
  privateKeyPem: pulumi.secret(privateKey),
  publicKeyPem: publicKey,
  certRequestPem: "request",
  certPem: "certificate",
  validityStartTime: "2000-01-01T00:00:00Z",
  validityEndTime: "9999-01-01T00:00:00Z",
};

function newResource(args: pulumi.runtime.MockResourceArgs): pulumi.runtime.MockResourceResult {
  const { type, name } = args;
  const inputs = args.inputs as Record<string, unknown>;
  const [stdin, command] = [inputs.stdin, inputs.create].map<unknown>(
    pulumi.runtime.unwrapRpcSecret,
  );
  if (name.startsWith(prefix) && typeof stdin === "string") {
    // The list of revocations comes from the state, as credentials do.
    const isSecret = pulumi.runtime.isRpcSecret(inputs.stdin) || name === `${prefix}revocations`;
    deliveries.push({ unit: name.slice(prefix.length), command: String(command), stdin, isSecret });
  }
  // Not as a new stack, which would read the snapshot of a restore.
  const output = name === "cluster/identity" ? "identity" : inputs.input;
  const outputs = type.startsWith("tls:") ? tlsOutputs : { output };
  return { id: name, state: { ...inputs, ...outputs } };
}

goOffline();
// Pulumi records a stack for each of its promises, which would take nearly half of the time.
Error.stackTraceLimit = 0;
await pulumi.runtime.setMocks(
  { newResource, call: () => ({}) },
  "keelson",
  "render",
  true,
  "organization",
);
// Add-ons put no file on a host.
new Cluster("cluster", { spec, addons: [] });
// Only once nothing is left to do has every promise had its chance to fail.
process.once("beforeExit", () => {
  parentPort?.postMessage(filesIn(deliveries));
});
