import { z } from "zod";
import { quote } from "../problems.ts";
import { mapOf, type Refuse, section, text } from "./fields.ts";
import { certificateAuthority } from "./identity-servers.ts";
import { registry } from "./sources.ts";

const imageNames = [
  "apiServer",
  "controllerManager",
  "scheduler",
  "kubeProxy",
  "etcd",
  "coredns",
  "kubeDns",
  "dnsmasqNanny",
  "dnsSidecar",
  "pause",
  "haproxy",
  "metricsServer",
  "vpaRecommender",
  "vpaUpdater",
  "vpaAdmissionController",
] as const;

export type ImageName = (typeof imageNames)[number];

const pathPart = /^[a-z\d]+(([._]|__|-+)[a-z\d]+)*$/;

/** Without a dot or a port, containerd takes the first part for an account on Docker Hub. */
function normaliseRepository(written: string): string | undefined {
  const [first = "", ...path] = written.split("/");
  const host = registry.safeParse(first).data;
  const isHost = host !== undefined && /[.:]|^localhost$/.test(host);
  const isValid = isHost && written.length <= 200 && path.every((part) => pathPart.test(part));
  return isValid ? [host, ...path].join("/") : undefined;
}

const repositoryPrefix = text(
  (written, refuse) =>
    normaliseRepository(written.trim().replace(/\/$/, "")) ??
    refuse(
      `${quote(written)} is not a place for images. Write a registry and an optional lower-case path, without https://, as in registry.example/k8s.`,
    ),
);

function readImage(written: string, refuse: Refuse): string {
  const [, name = "", tag = "", digest = ""] =
    /^([^/]+\/[^:@]+)(:\w[-\w.]{0,127})?(@sha256:[a-f\d]{64})?$/.exec(written.trim()) ?? [];
  const repository = normaliseRepository(name);
  if (repository === undefined) {
    return refuse(
      `${quote(written)} is not an image's full name. Write it as in registry.example/team/name:1.2.3.`,
    );
  }
  return digest || (tag && tag !== ":latest")
    ? repository + tag + digest
    : refuse(
        `${quote(written)} names no version, so nodes could differ. Give it a tag or a digest.`,
      );
}

const override = text(readImage).optional().describe("A full name, with a tag or a digest.");
const overrides = Object.fromEntries(imageNames.map((name) => [name, override]));

/** No message here may quote a value. */
const login = section({
  username: text((name, refuse) =>
    /^[^:\p{Cc}]+$/u.test(name)
      ? name
      : refuse(
          "holds a colon or a control character. Give the name alone; password has its own key.",
        ),
  ).describe("The account's name."),
  // Optional, since `keelson check` cannot read an encrypted value. conflicts/images.ts wants the key.
  password: z.string().optional().describe("Its password or token, as a Pulumi secret. Required."),
});

export const images = section({
  registry: repositoryPrefix
    .optional()
    .describe("Takes the place of each official image's registry, as in `registry.example/k8s`."),
  overrides: section(overrides as Record<ImageName, typeof override>)
    .prefault({})
    .describe("Single images, which `registry` then leaves alone."),
  credentials: mapOf(registry, login)
    .prefault({})
    .describe("A login for each registry that needs one. Every pod on every node can use it."),
  certificateAuthorities: mapOf(registry, certificateAuthority.unwrap())
    .prefault({})
    .describe("PEM certificates that verify a registry, beside the host's own roots."),
});
