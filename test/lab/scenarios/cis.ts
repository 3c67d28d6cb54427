import { expect, test } from "vitest";

/** The flags of a running program, by name. */
async function flagsOf(stack, program) {
  const words = await stack.on("cp-1", `tr '\\0' '\\n' </proc/$(pidof ${program})/cmdline`);
  return Object.fromEntries([...words.matchAll(/^--(.+?)=(.*)$/gm)].map((flag) => flag.slice(1)));
}

const pathsIn = (...names) =>
  Object.fromEntries(names.map((name) => [name, expect.stringMatching(/^\/(etc|var)\//)]));

/** The automated checks of the CIS Kubernetes Benchmark 1.12, by section. */
export function cis(stack) {
  test("1.1 and 4.1: keys, configuration and etcd's data are closed to other users", async () => {
    const files =
      "/etc/kubernetes /var/lib/kubelet/config.yaml /etc/systemd/system/kubelet.service";
    for (const host of ["cp-1", "worker-1"]) {
      expect(await stack.on(host, `find ${files} ! -user root -o ! -group root`)).toBe("");
      expect(await stack.on(host, `find ${files} -type f -perm /177`)).toBe(
        "/etc/kubernetes/balancer/haproxy.cfg",
      );
    }
    expect(await stack.on("cp-1", "stat -c '%a %U:%G' /var/lib/etcd")).toBe("700 etcd:etcd");
  });

  test("1.2: the API server", async () => {
    const flags = await flagsOf(stack, "kube-apiserver");
    expect(flags).toMatchObject({
      "enable-admission-plugins": "NodeRestriction",
      profiling: "false",
      "audit-log-maxage": "30",
      "audit-log-maxbackup": "10",
      "audit-log-maxsize": "100",
      ...pathsIn("kubelet-client-certificate", "kubelet-client-key"),
      ...pathsIn("kubelet-certificate-authority", "audit-log-path", "service-account-key-file"),
      ...pathsIn("etcd-cafile", "etcd-certfile", "etcd-keyfile"),
      ...pathsIn("tls-cert-file", "tls-private-key-file", "client-ca-file"),
    });
    for (const name of ["token-auth-file", "disable-admission-plugins", "service-account-lookup"]) {
      expect(flags).not.toHaveProperty(name);
    }
  });

  test("1.2.6 to 1.2.8: only Node and RBAC allow anything", async () => {
    const file = (await flagsOf(stack, "kube-apiserver"))["authorization-config"];
    const { authorizers } = JSON.parse(await stack.on("cp-1", `cat ${file}`));
    const allowing = authorizers.filter(({ name }) => !name.startsWith("revoked-"));
    expect(allowing.map(({ type }) => type)).toEqual(["Node", "RBAC"]);
  });

  test("1.3 and 1.4: the controller manager and the scheduler", async () => {
    const closed = { profiling: "false", "bind-address": "127.0.0.1" };
    expect(await flagsOf(stack, "kube-scheduler")).toMatchObject(closed);
    expect(await flagsOf(stack, "kube-controller-manager")).toMatchObject({
      ...closed,
      "use-service-account-credentials": "true",
      ...pathsIn("service-account-private-key-file", "root-ca-file"),
    });
  });

  test("2: etcd", async () => {
    const flags = await flagsOf(stack, "etcd");
    expect(flags).toMatchObject({
      "client-cert-auth": "true",
      "peer-client-cert-auth": "true",
      ...pathsIn("cert-file", "key-file", "peer-cert-file", "peer-key-file"),
    });
    expect(Object.keys(flags).filter((name) => name.endsWith("auto-tls"))).toEqual([]);
  });

  test("4.2 and 4.3: the kubelet and kube-proxy", async () => {
    const live = await stack.kubectl("get", "--raw", "/api/v1/nodes/worker-1/proxy/configz");
    expect(JSON.parse(live).kubeletconfig).toMatchObject({
      authentication: { anonymous: { enabled: false }, x509: pathsIn("clientCAFile") },
      authorization: { mode: "Webhook" },
      makeIPTablesUtilChains: true,
    });
    const listeners = "ss -Hltn '( sport = 10249 or sport = 10255 )' | awk '{ print $4 }'";
    expect(await stack.on("worker-1", listeners)).toBe("127.0.0.1:10249");
  });
}
