import { once } from "node:events";
import { expect, test } from "vitest";
import { spawnInLab } from "../../../lab/index.ts";
import { eventually, expectServiceAnswers, inPod, startPods, webPod } from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";

export function networking(stack) {
  test("pods on different nodes reach each other and a Service, with large packets", async () => {
    await startPods(stack, webPod("near", "worker-1"), webPod("far", "cp-2"));
    const far = (await stack.get("pod", "far")).status.podIP;

    // The worker's device has an MTU of 1400, which limits its own pods alone.
    expect(await inPod(stack, "near", "cat /sys/class/net/eth0/mtu")).toBe("1350");
    expect(await inPod(stack, "far", "cat /sys/class/net/eth0/mtu")).toBe("1450");
    expect(await inPod(stack, "near", `ping -c 1 -W 10 -s 8000 ${far}`)).toContain(
      " 0% packet loss",
    );
    await expectServiceAnswers(stack, { from: "near", to: "far" });
    await expectServiceAnswers(stack, { from: "near", to: "near" });
    const sum = await inPod(stack, "far", "sha256sum </www/large");
    for (const host of [`${far}:8080`, "far"]) {
      expect(await inPod(stack, "near", `wget -q -T 20 -O - ${host}/large | sha256sum`)).toBe(sum);
    }
    expect(await stack.on("cp-1", `curl --silent --max-time 10 ${far}:8080`)).toBe("far");
  });

  test("pods reach addresses outside the cluster, which have no route back to them", async () => {
    expect(await inPod(stack, "near", "ping -c 1 -W 10 10.77.0.1")).toContain(" 0% packet loss");
  });

  test("kubectl logs and port-forward work", async () => {
    expect(await stack.kubectl("logs", "near")).toBe("serving\n");
    const forward = spawnInLab(stack.lab, ["kubectl", "port-forward", "pod/far", "18080:8080"], {
      env: { KUBECONFIG: stack.kubeconfig },
    });
    try {
      await once(forward.stdout, "data");
      const fetchIt = "fetch('http://127.0.0.1:18080').then((r) => r.text()).then(console.log)";
      expect(succeeded(await stack.run(["node", "--eval", fetchIt])).trim()).toBe("far");
    } finally {
      forward.kill();
    }
  });

  test("a pod resolves a Service, a stub domain on port 5353 and an upstream name", async () => {
    const resolve = (name) => inPod(stack, "near", `nslookup -type=a ${name}.`);
    const { clusterIP } = (await stack.get("service", "far")).spec;
    expect(await resolve("far.default.svc.cluster.local")).toContain(`Address: ${clusterIP}`);
    expect(await resolve("db.corp.example")).toContain("Address: 192.0.2.80");
    expect(await resolve("mirror.lab.test")).toMatch(/Address: 10\.77\.0\.1$/m);
    const { data } = await stack.get("configmap", "kube-dns", "-n", "kube-system");
    expect(JSON.parse(data.stubDomains)).toEqual({ "corp.example": ["10.77.0.1:5353"] });
  });

  test("cluster ports listen on the cluster address or loopback only", async () => {
    const sockets = await stack.on(
      "cp-1",
      "ss --no-header --listening --numeric --tcp --processes",
    );
    const addresses = sockets
      .split("\n")
      .filter((line) => !line.includes("sshd"))
      .map((line) => line.split(/\s+/)[3].replace(/:\d+$/, ""));
    expect(new Set(addresses)).toEqual(new Set(["10.77.0.11", "127.0.0.1"]));
  });

  test("VXLAN accepts nodes, but neither outsiders nor pods", async () => {
    // Two megabytes of frames stand out from the cluster's own traffic.
    const frame = `\\010\\0\\0\\0\\0\\0\\001\\0%01000d`;
    const send = `for i in $(seq 2000); do printf '${frame}' 0 >/dev/udp/10.77.0.13/4789; done`;
    const received = async () =>
      Number(await stack.on("cp-3", "cat /sys/class/net/keelson.vxlan/statistics/rx_bytes"));
    const framesArriving = async (act) => {
      const before = await received();
      await act();
      return Math.round(((await received()) - before) / 1000);
    };
    expect(await framesArriving(() => stack.on("worker-1", send))).toBeGreaterThan(1500);
    const outsider = async () => succeeded(await stack.run(["bash", "-c", send]));
    expect(await framesArriving(outsider)).toBeLessThan(500);
    // The test image has no UDP client, so the host's bash sends from the pod's network.
    const pid = "$(crictl inspect $(crictl ps --quiet --name web) | jq .info.pid)";
    const pod = () => stack.on("worker-1", `nsenter --net --target ${pid} bash`, send);
    expect(await framesArriving(pod)).toBeLessThan(500);
  });

  test("routes that other software removes come back", async () => {
    await stack.on("worker-1", "ip route flush dev keelson.vxlan");
    await eventually(async () => {
      const routes = await stack.on("worker-1", "ip route show dev keelson.vxlan");
      expect(routes.split("\n")).toHaveLength(3);
    });
  });
}
