import { createHmac } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import type { NodeSpec, Spec } from "../../spec/index.ts";
import type { Features, Secret } from "../feature.ts";
import { type Credential, type HostCredentials, joinCredentials } from "./credentials.ts";
import { hasUnit, secretsOf } from "./render-node.ts";

/** The features' secrets from the stack file, as each node's credentials. */
export function declareSecrets(
  name: string,
  { features, spec }: { features: Features; spec: Spec },
  parent: pulumi.Resource,
): (node: NodeSpec) => HostCredentials {
  const all = secretsOf(features, spec).flatMap((secret) => {
    const content = declareContent(name, secret, parent);
    return secret.files.map(({ unit, path }) => ({ unit, file: { path, ...content } }));
  });
  return (node) =>
    joinCredentials(
      ...all
        .filter(({ unit }) => hasUnit(features, spec, node, unit))
        .map(({ unit, file }) => ({ [unit]: [file] })),
    );
}

function declareContent(
  cluster: string,
  { name, text }: Secret,
  parent: pulumi.Resource,
): Omit<Credential, "path"> {
  if (name === undefined) return { content: pulumi.output(text), publicPart: pulumi.output(text) };
  // A plain hash would let whoever reads a preview try out passwords.
  const curve = { algorithm: "ECDSA", ecdsaCurve: "P256" };
  const key = new tls.PrivateKey(`${cluster}/${name}`, curve, { parent });
  return {
    content: pulumi.secret(text),
    publicPart: key.privateKeyPem.apply((pem) =>
      createHmac("sha256", pem).update(text).digest("hex"),
    ),
  };
}
