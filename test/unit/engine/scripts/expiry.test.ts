import { test } from "../../../fixtures/hosts/fake-host.ts";

const path = "/etc/kubernetes/pki/app.crt";

test.concurrent.for([
  { name: "the same certificate keeps the noted end", certificate: "old", end: 1000 },
  { name: "a renewed certificate is read", certificate: "new", end: 86400 },
])("in a Unit's next set, $name", async ({ certificate, end }, { host, expect }) => {
  for (const set of ["good", "next"]) {
    host.write(`app/${set}/index`, `${path} 644 restart\n`);
    host.write(`app/${set}/files${path}`, set === "good" ? "old" : certificate);
  }
  host.write("app/good/expiries", `${path} 1000\n`);
  host.fake("openssl", "echo 'notAfter=Jan  2 00:00:00 1970 GMT'");
  expect(await host.call("host/expiry.sh", "note_expiries app")).toEqual({ status: 0, output: "" });
  expect(host.read("app/next/expiries")).toBe(`${path} ${end}\n`);
});
