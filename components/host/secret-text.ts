import { createHmac } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import type { Credential } from "./credentials.ts";

/** A user's secret as a credential. A plain hash would let whoever reads a preview try out passwords. */
export function declareSecretText(
  name: string,
  text: string,
  parent: pulumi.Resource,
): Omit<Credential, "path"> {
  const key = new tls.PrivateKey(name, { algorithm: "ECDSA", ecdsaCurve: "P256" }, { parent });
  return {
    content: pulumi.secret(text),
    publicPart: key.privateKeyPem.apply((pem) =>
      createHmac("sha256", pem).update(text).digest("hex"),
    ),
  };
}
