import { createHash } from "node:crypto";
import { describe } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const sha256 = (content: string) => createHash("sha256").update(content).digest("hex");

/** A bundle of these images, and a containerd whose images are the lines of the file `images`. */
function prepare(host: FakeHost, ...names: string[]) {
  const lines = names.map((name) => {
    const parts = [`index of ${name}`, "layout", `layer of ${name}`];
    for (const part of parts) host.write(`keelson/bundle/blobs/${sha256(part)}`, part);
    return `image ${name} ${parts.map(sha256).join(" ")}\n`;
  });
  host.write("keelson/bundle/list", lines.join(""));
  host.fake("uname", "echo aarch64");
  if (!host.has("images")) host.write("images");
  host.fake(
    "ctr",
    `shift 3
    case $1 in
      list) cat images ;;
      import)
        echo "$*" >>calls
        cat >archive
        [ ! -e full ] || { echo "no space left on device"; exit 1; }
        echo "$(tar -xOf archive index.json | cut -d ' ' -f 3) -" >>images ;;
      label) sed -i "\\|^$2 |d" images; echo "$2 $3,$4" | sed 's/ .*=$/ -/' >>images ;;
    esac`,
  );
  host.fake(
    "crictl",
    `case $1 in
      imagefsinfo) echo '"mountpoint": "/data/io.containerd.snapshotter.v1.native"' ;;
      inspecti) grep -q "^$3 " images ;;
      pull) echo "$*" >>calls; echo "dial tcp: i/o timeout"; exit 1 ;;
    esac`,
  );
}

const pull = (host: FakeHost, image: string) => {
  host.linkScripts();
  return host.call("host/images.sh", `REGISTRY_LOGINS=none; pull_image ${image}`);
};
const pinned = (host: FakeHost) =>
  host
    .lines("images")
    .filter((line) => line.includes("io.cri-containerd.pinned=pinned"))
    .map((line) => line.split(" ")[0]);
const load = "import --local --platform linux/arm64 --snapshotter native -";

describe.concurrent("a bundle's images", () => {
  test("are all loaded and pinned at the first pull, once", async ({ host, expect }) => {
    prepare(host, "r/pause:1", "r/proxy:1");
    expect(await pull(host, "r/pause:1")).toEqual({ status: 0, output: "" });
    await pull(host, "r/pause:1");
    expect(host.lines("calls")).toEqual([load, load]);
    expect(pinned(host)).toEqual(["r/pause:1", "r/proxy:1"]);
    const { output } = await host.start(["-c", "tar -tf archive"]).outcome;
    expect(output).toBe(`index.json\noci-layout\nblobs/sha256/${sha256("layer of r/proxy:1")}\n`);
  });

  test("are not loaded with a damaged layer, which stops no other", async ({ host, expect }) => {
    prepare(host, "r/proxy:1", "r/pause:1");
    host.write(`keelson/bundle/blobs/${sha256("layer of r/proxy:1")}`, "layer of");
    const { status, output } = await pull(host, "r/pause:1");
    expect(status).toBe(0);
    expect(output).toContain("copy of r/proxy:1 is damaged");
    expect(host.lines("calls")).toEqual([load]);
    expect(pinned(host)).toEqual(["r/pause:1"]);
  });

  test("are loaded again after containerd refused them", async ({ host, expect }) => {
    prepare(host, "r/pause:1");
    host.write("full");
    expect((await pull(host, "r/pause:1")).output).toContain("from the bundle: no space left");
    host.remove("full");
    expect((await pull(host, "r/pause:1")).status).toBe(0);
  });

  test("lose their pin once neither the bundle nor a Unit names them", async ({ host, expect }) => {
    prepare(host, "r/etcd@sha256:1", "r/proxy:1");
    await pull(host, "r/proxy:1");
    host.settle("etcd", { IMAGE: "r/etcd:v1@sha256:1" });
    prepare(host, "r/proxy:2");
    await pull(host, "r/proxy:2");
    expect(pinned(host)).toEqual(["r/etcd@sha256:1", "r/proxy:2"]);
    host.settle("etcd", { IMAGE: "r/etcd:v2" });
    await pull(host, "r/proxy:2");
    expect(pinned(host)).toEqual(["r/proxy:2"]);
  });

  test("that lack one try an unreachable registry once", async ({ host, expect }) => {
    prepare(host);
    const { status, output } = await pull(host, "r/pause:2");
    expect(status).toBe(1);
    expect(output).toMatch(/Could not pull r\/pause:2.*run keelson bundle/);
    expect(host.lines("calls")).toEqual(["pull r/pause:2"]);
  });
});
