import { describe, expect } from "vitest";
import { pod, test as base } from "../../../fixtures/hosts/fake-api.ts";
import { claim, type FakeHost } from "../../../fixtures/hosts/fake-host.ts";

const quiet = { status: 0, output: "" };
const request = "2030-01-31";

const kubelet = `healthy() { [[ ! -e $ROOT/broken ]]; }
logs() { echo "no such device"; }
`;

const member = `require_no_dead_members() { :; }
gate() { fail "etcd would lose quorum."; }
`;

const systemctl = `case "$*" in
  *is-active*) [ "$3" = ssh.service ] ;;
  *) echo "$*" >>"$ROOT/calls" ;;
esac`;

const test = base.extend<{ node: undefined }>({
  node: [
    async ({ host, api }, use) => {
      api.addPods(pod("web", "ReplicaSet"));
      host.write("keelson/bin/fake-kubelet.sh", kubelet);
      host.settle("kubelet", { DRIVER: "fake-kubelet.sh" });
      host.write("run/other");
      host.fake("systemctl", systemctl);
      host.fake("systemd-run", 'echo power-cycle >>"$ROOT/calls"');
      host.fake("crictl", "");
      await use(undefined);
    },
    { auto: true },
  ],
});

const reboot = (host: FakeHost, value = request) =>
  host.run("maintenance/reboot.sh", [claim, value]);
const resume = (host: FakeHost) => host.run("maintenance/resume.sh", [claim, request]);
const boot = (host: FakeHost) => host.remove("run/keelson-reboot-due");
const done = (host: FakeHost) => host.lines("keelson/units/reboot/done");
const reboots = (host: FakeHost) => host.lines("calls").filter((call) => call === "power-cycle");

describe("a reboot", () => {
  test("happens once for each request, also when a run is cut", async ({ host }) => {
    expect(await reboot(host)).toEqual(quiet);
    const calls = ["cordon", "evict web", "stop kubelet", "power-cycle", "stop ssh.service"];
    expect(host.lines("calls")).toEqual(calls);

    boot(host);
    for (const step of [reboot, resume, reboot, resume]) expect(await step(host)).toEqual(quiet);
    expect(host.lines("calls")).toEqual([...calls, "uncordon"]);
    expect(done(host)).toEqual([request]);

    expect(await reboot(host, "2030")).toEqual(quiet);
    expect(reboots(host)).toHaveLength(2);
  });

  test("is only noted on a new node", async ({ host }) => {
    host.remove("keelson/units/kubelet");
    expect([await reboot(host), await resume(host)]).toEqual([quiet, quiet]);
    expect([host.lines("calls"), done(host)]).toEqual([[], [request]]);
  });

  test.for([
    { when: "the drain is blocked", says: "Pod shop/web: The disruption budget web" },
    { when: "the gate refuses", says: "etcd would lose quorum" },
  ])("is called off when $when, and the node reopens", async ({ when, says }, { host, api }) => {
    if (when.includes("drain")) api.refuseEvictions();
    host.write("keelson/bin/etcd/ctl.sh", host.copyOf("etcd/ctl.sh"));
    host.write("keelson/bin/fake-member.sh", member);
    host.settle("etcd", { DRIVER: "fake-member.sh" });
    const { status, output } = await reboot(host);
    expect(status).toBe(1);
    expect(output).toContain(says);
    expect(output).toContain("node-1 was not rebooted.");
    expect(host.lines("calls")).not.toContain("stop kubelet");
    expect([api.isCordoned, reboots(host), done(host)]).toEqual([false, [], []]);
  });

  test("that never came reopens the node, and is tried again", async ({ host, api }) => {
    await reboot(host);
    const { status, output } = await resume(host);
    expect(status).toBe(1);
    expect(output).toContain("node-1 did not reboot");
    expect(host.lines("calls")).toContain("start kubelet");
    expect([api.isCordoned, done(host)]).toEqual([false, []]);

    await reboot(host);
    expect(reboots(host)).toHaveLength(2);
  });

  test("that breaks a Unit keeps the cordon until it is repaired", async ({ host, api }) => {
    await reboot(host);
    boot(host);
    host.write("broken");
    const { status, output } = await resume(host);
    expect(status).toBe(1);
    expect(output).toMatch(
      /kubelet on node-1 is not healthy.*\nno such device\nIt is still cordoned/,
    );
    expect([api.isCordoned, done(host)]).toEqual([true, []]);

    host.remove("broken");
    expect(await resume(host)).toEqual(quiet);
    expect([api.isCordoned, done(host)]).toEqual([false, [request]]);
  });

  test("that systemd refuses opens SSH again", async ({ host }) => {
    host.write("keelson/units/reboot/lock");
    host.spy("systemctl", '[ "$1" != reboot ]');
    expect(await host.run("maintenance/power-cycle.sh", ["ssh.socket"])).toEqual(quiet);
    expect(host.lines("calls")).toEqual(["systemctl reboot", "systemctl start ssh.socket"]);
  });
});
