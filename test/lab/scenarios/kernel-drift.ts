import { expect, test } from "vitest";
import {
  deleteWebPods,
  expectServiceAnswers,
  restartedBy,
  startPods,
  webPod,
} from "../support/cluster.ts";
import { keelson } from "../support/keelson.ts";

/** Needs cp-1 and worker-1, with the built-in network over VXLAN. */
export function kernelDrift(stack) {
  test("what other software undoes in a kernel shows, and up repairs it without a restart", async () => {
    await startPods(stack, webPod("cut-off", "worker-1"), webPod("caller", "cp-1"));
    // The timer would repair most of this before the survey comes.
    await stack.on(
      "worker-1",
      `systemctl disable --now keelson-network.timer
      systemctl stop keelson-network.service
      sysctl -w net.ipv4.ip_forward=0 net.bridge.bridge-nf-call-iptables=0
      nft delete table inet keelson
      ip route flush protocol 75
      ip neighbour flush dev keelson.vxlan nud permanent
      ip link set keelson.vxlan mtu 1300
      ip link delete keelson.pods
      echo >>/etc/cni/net.d/10-keelson.conflist`,
    );
    await stack.on(
      "cp-1",
      "systemctl stop keelson-etcd-hold; systemctl disable keelson-etcd-alarm.timer",
    );

    const preview = await stack.preview();
    const status = await keelson(stack, "status");
    expect(status.code, status.output).not.toBe(0);
    for (const fault of [
      "keelson-network.timer was disabled",
      "the sysctl net.ipv4.ip_forward is 0",
      "the sysctl net.bridge.bridge-nf-call-iptables is 0",
      "the nftables table inet keelson is missing",
      "routes to the pods of other nodes",
      "neighbour entries of the tunnel",
      "keelson.vxlan has the MTU 1300",
      "the bridge keelson.pods",
      "the CNI configuration",
      "keelson-etcd-hold.service was stopped",
      "keelson-etcd-alarm.timer was disabled",
    ]) {
      expect(status.output).toContain(fault);
    }
    // Pulumi shortens a long reason, so only the first fault of each Unit is sure to show.
    for (const fault of [
      "keelson-network.timer was",
      "the sysctl net.",
      "keelson-etcd-alarm.timer was",
    ]) {
      expect(preview).toContain(fault);
    }

    // The kubelet may meanwhile restart a pod that is cut off from its liveness probe.
    const probed = /^worker-1 (coredns|metrics-server|vpa-)/;
    const restarted = await restartedBy(stack, () => stack.up());
    expect(restarted.filter((name) => !probed.test(name))).toEqual([]);
    await expectServiceAnswers(stack, { from: "caller", to: "cut-off" });
    await stack.expectNothingToDo();
    await deleteWebPods(stack, "cut-off", "caller");
  });
}
