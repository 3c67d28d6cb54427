import { downloadsOf, type Spec } from "../../components/spec/index.ts";
import { architecture } from "./architecture.ts";
import type { Item } from "./item.ts";
import { cniPlugins, containerd, crictl, etcd, kubernetes, runc } from "./programs.ts";

interface Release {
  readonly programs: Item;
  /** The one program that is the file, or what precedes each program's name in the tarball. */
  readonly content: { readonly program: string } | { readonly prefix: string };
  /** Upstream's checksum file: a digest, a digest and a name, or such a line for many files. */
  readonly checksum: "bare" | "named" | "list";
}

/** The files that hosts download, each at its upstream address and in its upstream form. */
export function releaseItems(spec: Spec): Item[] {
  const pins = new Set(spec.nodes.map((node) => node.kubernetesVersion));
  pins.delete(spec.kubernetesVersion);
  const pinnedKubelets = [...pins]
    .flatMap((kubernetesVersion) => releasesOf({ ...spec, kubernetesVersion }))
    .filter(({ name }) => name === "kubelet-release");
  return [...releasesOf(spec), ...pinnedKubelets];
}

function releasesOf(spec: Spec): Item[] {
  const { versions } = spec;
  const downloads = downloadsOf(spec);
  const kubernetesPrograms = kubernetes(spec.kubernetesVersion);
  const releases: Record<keyof typeof downloads, Release> = {
    kubelet: { programs: kubernetesPrograms, content: { program: "kubelet" }, checksum: "bare" },
    kubectl: { programs: kubernetesPrograms, content: { program: "kubectl" }, checksum: "bare" },
    runc: { programs: runc(versions.runc), content: { program: "runc" }, checksum: "list" },
    crictl: { programs: crictl(versions.crictl), content: { prefix: "" }, checksum: "bare" },
    containerd: {
      programs: containerd(versions.containerd),
      content: { prefix: "bin/" },
      checksum: "named",
    },
    cniPlugins: {
      programs: cniPlugins(versions.cniPlugins),
      content: { prefix: "./" },
      checksum: "named",
    },
    etcd: {
      programs: etcd(versions.etcd),
      content: { prefix: `etcd-v${versions.etcd}-linux-${architecture}/` },
      checksum: "list",
    },
  };

  return (Object.keys(releases) as (keyof typeof releases)[]).map((name) => {
    const { programs, content, checksum } = releases[name];
    const { url, checksumUrl } = downloads[name];
    const form = "program" in content ? ["program", content.program] : ["tarball", content.prefix];
    return {
      name: `${name}-release`,
      version: programs.version,
      recipe: "package-release.sh",
      args: [mirrorPath(url), ...form, mirrorPath(checksumUrl), checksum],
      inputs: { PROGRAMS: programs },
      seconds: 2,
    };
  });
}

function mirrorPath(url: string): string {
  return url.replace("https://", "files/").replaceAll("{arch}", architecture);
}
