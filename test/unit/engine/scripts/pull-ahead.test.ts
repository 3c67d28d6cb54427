import { describe } from "vitest";
import { type FakeHost, test } from "../../../fixtures/hosts/fake-host.ts";

const images = ["r/etcd:1", "r/api:2", "r/scheduler:2"];

function setUp(host: FakeHost, appliedImage?: string) {
  host.copyScripts("control-plane", "etcd");
  host.write("keelson/images", `${images.join("\n")}\n`);
  host.write("keelson/downloads.env");
  host.fake("crictl", '[ "$1" = pull ] && echo "$2" >>"$ROOT/pulled"');
  host.fake("timeout", 'shift; exec "$@"');
  if (appliedImage === undefined) return;
  host.settle("kube-apiserver", {
    DRIVER: "control-plane/api-server.sh",
    HEALTH_URL: "https://own/readyz",
    IMAGE: appliedImage,
  });
}

describe.concurrent("pulling ahead", () => {
  test.for([
    { name: "all on a new host", pulled: images },
    { name: "all if the API server stays", applied: "r/api:2", pulled: images },
    { name: "up to a new API server", applied: "r/api:1", pulled: images.slice(0, 2) },
    { name: "all when it is asked to", applied: "r/api:1", words: ["--all"], pulled: images },
  ])("fetches $name", async ({ applied, words = [], pulled }, { host, expect }) => {
    setUp(host, applied);
    expect(await host.run("host/pull-ahead.sh", words)).toEqual({ status: 0, output: "" });
    expect(host.lines("pulled")).toEqual(pulled);
  });

  test.for([
    { image: "r/api:2", starts: 1 },
    { image: "r/api:1", starts: 0 },
  ])("starts $starts times as r/api:1 gives way to $image", async (row, { host, expect }) => {
    setUp(host, "r/api:1");
    host.spy("systemd-run");
    const script = `note_old_pod() { :; }; IMAGE=${row.image}; before_swap`;
    expect(await host.drive("kube-apiserver", script)).toEqual({ status: 0, output: "" });
    expect(host.lines("calls")).toEqual(
      Array(row.starts).fill(expect.stringMatching(/pull-ahead\.sh --all$/)),
    );
  });
});
