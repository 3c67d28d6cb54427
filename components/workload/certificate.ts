import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { ServingCertificate } from "../engine/unit/credentials.ts";
import type { Tls } from "./workload.ts";

export function tlsOf({ certificate, privateKey, authority }: ServingCertificate): Tls {
  const caBundle = authority.apply(btoa);
  return {
    caBundle,
    secretData: pulumi.secret({
      "ca.crt": caBundle,
      "tls.crt": certificate.apply(btoa),
      "tls.key": privateKey.apply(btoa),
    }),
    // A new key means a new certificate. Hashing the key too would hide the Deployment's diffs.
    checksum: pulumi
      .concat(authority, certificate)
      .apply((text) => createHash("sha256").update(text).digest("hex")),
  };
}
