import { quote } from "../../components/spec/index.ts";
import { Failure } from "../failure.ts";

export interface ImageName {
  readonly registry: string;
  readonly repository: string;
  /** What the registry is asked for: the digest if there is one, or else the tag. */
  readonly reference: string;
  /** What containerd looks for when a pod names the image. It drops a tag beside a digest. */
  readonly full: string;
}

const host = String.raw`localhost(?::\d+)?|[-\w]+(?:\.[-\w]+)+(?::\d+)?|[-\w]+:\d+`;
const path = String.raw`[a-z\d][-\w.]*(?:/[a-z\d][-\w.]*)*`;
const form = new RegExp(
  String.raw`^(?:(${host})/)?(${path})(?::(\w[-\w.]{0,127}))?(?:@(sha256:[a-f\d]{64}))?$`,
);

/** Takes a name as a pod's manifest has it, where the default registry is Docker Hub. */
export function parseImageName(written: string): ImageName {
  const [, named = "docker.io", path, tag, digest] = form.exec(written) ?? [];
  if (path === undefined || path !== path.toLowerCase()) {
    throw new Failure(
      `${quote(written)} is not an image's name. Write it as in registry.example/team/name:1.2.3.`,
    );
  }
  const reference = digest ?? tag;
  if (reference === undefined || tag === "latest") {
    throw new Failure(
      `${written} means the tag latest, for which a kubelet asks the registry at each start. Name another tag, or a digest alone.`,
    );
  }
  const registry = named === "index.docker.io" ? "docker.io" : named;
  const repository = registry === "docker.io" && !path.includes("/") ? `library/${path}` : path;
  const full = `${registry}/${repository}${digest === undefined ? ":" : "@"}${reference}`;
  return { registry, repository, reference, full };
}
