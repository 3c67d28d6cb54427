import { createHmac } from "node:crypto";
import { expect } from "vitest";
import { test } from "../../../fixtures/hosts/fake-host.ts";

test.for([1, 32, 64, 65, 200])(
  "an HMAC with a key of %i bytes is Node's",
  async (length, { host }) => {
    const key = Buffer.from(Array.from({ length }, (_, index) => (index * 54) % 256));
    const { output } = await host.call(
      "host/s3-signature.sh",
      `hmac ${key.toString("hex")} '100%\\n'`,
    );
    expect(output).toBe(`${createHmac("sha256", key).update("100%\\n").digest("hex")}\n`);
  },
);

// The example "GET Bucket (List Objects)" of Amazon's description of Signature Version 4.
test("a request gets the signature that Amazon documents", async ({ host }) => {
  host.fake("date", "echo 20130524T000000Z");
  const request = `GET examplebucket.s3.amazonaws.com / 'max-keys=2&prefix=J' $(sha256 </dev/null)`;
  const { output } = await host.call(
    "host/s3-signature.sh",
    `signed_headers ${request} wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY`,
    { S3_REGION: "us-east-1", S3_KEY_ID: "AKIAIOSFODNN7EXAMPLE" },
  );
  expect(output).toContain(
    "Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7",
  );
});
