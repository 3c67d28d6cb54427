// What the scenarios of rotations share. The veteran is a pod that starts before the first stage.
import { expect } from "vitest";
import { apiAnswers, bearer, controlPlaneUrls, pkiFile } from "./callers.ts";
import { expectServiceAnswers, inPod, startPods, webPod } from "./cluster.ts";
import { certificatesIn } from "./tls-probes.ts";

/** In the view of `preview --diff`, and in that of `up`. */
export const replacedObjects = (output) =>
  output.match(/^ *(\+-|\+\+|--) *kubernetes:\S+:.*/gm) ?? [];
export const fingerprintsIn = (pem) =>
  certificatesIn(pem).map(({ fingerprint256 }) => fingerprint256);

export const mounted = (stack, file) =>
  inPod(stack, "veteran", `cat /var/run/secrets/kubernetes.io/serviceaccount/${file}`);

async function veteranContainer(stack) {
  const [{ containerID, state }] = (await stack.get("pod", "veteran")).status.containerStatuses;
  return { containerID, state };
}

/** Returns what the pod began with. */
export async function startVeteran(stack) {
  await startPods(stack, webPod("veteran", "worker-1"));
  return {
    ca: await mounted(stack, "ca.crt"),
    token: await mounted(stack, "token"),
    container: await veteranContainer(stack),
  };
}

export async function expectVeteranUndisturbed(stack, { ca, container }) {
  const caller = { ...bearer(await mounted(stack, "token")), ca };
  expect(await apiAnswers(stack, caller)).toEqual(controlPlaneUrls(stack).map(() => 200));
  expect(await veteranContainer(stack)).toEqual(container);
}

export async function expectNewServiceAnswers(stack) {
  await startPods(stack, webPod("newcomer"));
  await expectServiceAnswers(stack, { from: "veteran", to: "newcomer" });
}

/** Extension API servers find just the CA of the host's `file` under `key`, and it is none of `oldPem`. */
export async function expectOnlyNewCaPublished(stack, key, file, oldPem) {
  const name = "extension-apiserver-authentication";
  const { data } = await stack.get("configmap", name, "--namespace=kube-system");
  const [current] = fingerprintsIn(await pkiFile(stack, file));
  expect(fingerprintsIn(data[key])).toEqual([current]);
  expect(fingerprintsIn(oldPem)).not.toContain(current);
}
