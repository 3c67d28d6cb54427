import { test } from "../../../fixtures/hosts/fake-host.ts";

test("a staged kubeconfig does not count as a certificate in use", async ({ host, expect }) => {
  host.linkScripts();
  const statusFor = async (path) =>
    (await host.call("host/expiry.sh", `holds_certificate ${path}`)).status;
  expect(await statusFor("/root/.kube/config")).toBe(0);
  expect(await statusFor('"$KEELSON"/credentials/abc/root/.kube/config')).toBe(1);
});
