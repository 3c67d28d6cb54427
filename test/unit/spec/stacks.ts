import { generateKeyPairSync } from "node:crypto";
import { parseSpec, SpecError } from "../../../components/spec/index.ts";

export const controlPlane = { address: "192.0.2.11", role: "control-plane" };

export const smallest = { kubernetesVersion: "1.34.3", nodes: { "cp-1": controlPlane } };

export const specWith = (changes: object) => parseSpec({ ...smallest, ...changes });

export const withNode = (changes: object) => ({
  nodes: { "cp-1": { ...controlPlane, ...changes } },
});

export function linesThrownBy(action: () => unknown) {
  try {
    action();
    return [];
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    return error.message.split("\n");
  }
}

export const problemsWith = (changes: object) => linesThrownBy(() => specWith(changes));

export const nodesOf = (controlPlanes: number, workers = 0) =>
  Object.fromEntries(
    Array.from({ length: controlPlanes + workers }, (_, index) => [
      `node-${index}`,
      {
        address: `172.16.${index >> 8}.${index & 255}`,
        role: index < controlPlanes ? "control-plane" : "worker",
      },
    ]),
  );

export const privateKey = generateKeyPairSync("ed25519")
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .toString();

export const hostKey = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${"A".repeat(43)}`;

export const s3 = {
  endpoint: "https://s3.example",
  bucket: "backups",
  accessKeyId: "id",
  secretAccessKey: "hunter2",
};
