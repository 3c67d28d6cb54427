import { beforeAll, expect, test } from "vitest";
import { apiAnswers, currentCallers, pkiFile } from "../support/callers.ts";
import { expectNodesReady } from "../support/cluster.ts";
import {
  expectNewServiceAnswers,
  expectOnlyNewCaPublished,
  expectVeteranUndisturbed,
  fingerprintsIn,
  replacedObjects,
  startVeteran,
} from "../support/rotation-checks.ts";
import { certificatesIn, servedCertificate } from "../support/tls-probes.ts";

/** Needs cp-1 as the only control-plane node, worker-1, and a CA of the first generation. */
export function caRotation(stack) {
  /** What there was before the rotation. */
  const old = {};

  beforeAll(async () => {
    old.veteran = await startVeteran(stack);
    old.admin = (await currentCallers(stack)).admin;
    old.ca = await pkiFile(stack, "ca.crt");
  });

  /** Returns what the API server then makes of the old CA. */
  async function goTo(stage) {
    stack.settings.rotation = { ca: { generation: 2, stage } };
    expect(replacedObjects(await stack.up())).toEqual([]);
    await expectVeteranUndisturbed(stack, old.veteran);
    const served = await servedCertificate(stack, `${stack.settings.nodes["cp-1"].address}:6443`);
    const [answerToOldAdmin] = await apiAnswers(stack, old.admin);
    return { answerToOldAdmin, isServingOld: served.verify(certificatesIn(old.ca)[0].publicKey) };
  }

  test("trust adds the new CA, and the old one still signs", async () => {
    expect(await goTo("trust")).toEqual({ answerToOldAdmin: 200, isServingOld: true });
    const trusted = fingerprintsIn(await pkiFile(stack, "ca.crt"));
    expect(trusted).toContain(fingerprintsIn(old.ca)[0]);
    expect(trusted.length).toBeGreaterThan(1);
  });

  test("switch serves a certificate of the new CA, and old clients still work", async () => {
    expect(await goTo("switch")).toEqual({ answerToOldAdmin: 200, isServingOld: false });
  });

  test("retire rejects the old CA's clients, and the cluster works on", async () => {
    expect(await goTo("retire")).toEqual({ answerToOldAdmin: 401, isServingOld: false });
    await expectOnlyNewCaPublished(stack, "client-ca-file", "ca.crt", old.ca);
    await expectNewServiceAnswers(stack);
    await expectNodesReady(stack);
    await stack.expectNothingToDo();
  });
}
