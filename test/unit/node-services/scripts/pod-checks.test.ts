import { describe } from "vitest";
import { test } from "../../../fixtures/hosts/fake-host.ts";

/** A node with two pods, on which the probe pod gets a container only if `starts`. */
function setUp(host, { room = 110, starts = true } = {}) {
  host.copyScripts("node");
  host.hurry();
  host.write("keelson/rollout.env", "LOCAL_API_URL=https://api.invalid\n");
  host.write("keelson/settings/runtime.env", "SANDBOX_IMAGE=pause:1\n");
  host.write("etc/kubernetes/manifests/etcd.yaml");
  host.settle("app", { DRIVER: "host/pod-checks.sh" });
  host.fake("curl", `printf '{"status": {"allocatable": {"pods": "${room}"}}}\\n200'`);
  host.fake("journalctl", "");
  host.spy("crictl", `case $1 in pods) echo a; echo b ;; ps) ${starts ? "echo c" : ":"} ;; esac`);
}

const run = (host, words) => host.drive("app", `source "$KEELSON/bin/host/checks.sh"; ${words}`);
const probe = "etc/kubernetes/manifests/keelson-probe.json";

describe.concurrent("the probe pod", () => {
  test.for([true, false])(
    "is stopped and removed, if it starts: %s",
    async (starts, { host, expect }) => {
      setUp(host, { starts });
      expect(await run(host, "require_checks pod_starts")).toEqual(
        starts
          ? { status: 0, output: "" }
          : { status: 1, output: "A new pod does not start on node-1.\n" },
      );
      expect([host.has(probe), host.lines("calls").at(-1)]).toEqual([false, "crictl stopp a b"]);
    },
  );

  test("that does not start has its cause looked up once", async ({ host, expect }) => {
    setUp(host, { starts: false });
    host.spy("journalctl", `echo "E $(jq -r .metadata.name "$ROOT/${probe}")-node-1 has no runc"`);
    expect((await run(host, "require_checks pod_starts")).output).toContain("has no runc");
    expect(host.lines("calls").filter((call) => call.startsWith("journalctl"))).toHaveLength(1);
  });

  test("never starts on a full node, which then fails no change", async ({ host, expect }) => {
    setUp(host, { room: 2 });
    expect((await run(host, "passing_checks pod_starts")).output).toBe("");
    expect((await run(host, "require_checks pod_starts")).status).toBe(0);
    expect(host.read("calls")).not.toContain("crictl ps");
  });
});
