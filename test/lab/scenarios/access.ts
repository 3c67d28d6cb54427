import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { newKey } from "../../contract/ssh-server.ts";
import { eventually, serviceFor, startPods, webPod } from "../support/cluster.ts";
import { succeeded } from "../support/stack.ts";

/** What `pulumi config set --secret` writes for `text`. */
async function encrypted(stack, text) {
  const file = join(stack.folder, "encrypted.yaml");
  const { encryptionsalt } = parse(readFileSync(stack.file, "utf8"));
  writeFileSync(file, JSON.stringify({ encryptionsalt }));
  const flags = ["--secret", "--stack", stack.name, "--config-file", file];
  succeeded(await stack.run(["pulumi", "config", "set", ...flags, "keelson:value", text]));
  return parse(readFileSync(file, "utf8")).config["keelson:value"];
}

async function withSettings(stack, edit, action) {
  const { settings } = stack;
  stack.settings = { ...settings, ...edit };
  try {
    await action();
  } finally {
    stack.settings = settings;
  }
}

/** Needs any stack that has been up. Changes nothing. */
export function encryptedSettings(stack) {
  const refusal = "is encrypted, but the state would hold it as plain text";

  test("a secret in containerd.config is refused by up and check, and stays out of the state", async () => {
    const secret = "/run/hush-hush.sock";
    const { containerd = {} } = stack.settings;
    const config = { ...containerd.config, debug: { address: await encrypted(stack, secret) } };
    await withSettings(stack, { containerd: { ...containerd, config } }, async () => {
      const said = `containerd.config.debug.address: ${refusal}`;
      expect(await stack.failingUp()).toContain(said);
      expect((await stack.run(["keelson", "check", stack.file])).stderr).toContain(said);
    });
    const state = succeeded(await stack.run(["pulumi", "stack", "export", "--stack", stack.name]));
    expect(state).not.toContain(secret);
  });

  test("a misplaced secret is told from a rightful one in the same section", async () => {
    const pause = "registry.example/pause:3.10.1";
    const login = { username: "ann", password: await encrypted(stack, "swordfish") };
    const imagesWith = (pause) => ({
      images: { credentials: { "registry.example": login }, overrides: { pause } },
    });
    await withSettings(stack, imagesWith(await encrypted(stack, pause)), async () => {
      const { output } = await stack.pulumi("preview");
      expect(output).toContain(`images.overrides.pause: ${refusal}`);
      expect(output).not.toContain(`password: ${refusal}`);
    });
    await withSettings(stack, imagesWith(pause), () => stack.preview());
  });
}

const fingerprintOn = (stack, host) =>
  stack.on(host, "ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub | cut -d ' ' -f 2");

/** Needs cp-1 on port 22 without `ssh.hostKey`, in a cluster that this `stack` object made. */
export function knownHosts(stack) {
  test("the first up printed the fingerprints that it pinned", async () => {
    const fingerprint = await fingerprintOn(stack, "cp-1");
    expect(stack.transcript).toContain(`Pinning the SSH key of cp-1: ${fingerprint}`);
  });

  test("a host that contradicts known_hosts is refused, and one known by another key type is not", async () => {
    const file = join(stack.folder, "known_hosts");
    const know = (key) => writeFileSync(file, `${stack.settings.nodes["cp-1"].address} ${key}\r\n`);
    const { environment } = stack;
    stack.environment = { ...environment, KEELSON_KNOWN_HOSTS: file };
    try {
      know(newKey().public);
      const refusal = await stack.refusalOf({});
      expect(refusal).toContain(`is not the one in line 1 of ${file}`);
      expect(refusal).toContain(await fingerprintOn(stack, "cp-1"));

      know(await stack.on("cp-1", "cat /etc/ssh/ssh_host_ecdsa_key.pub"));
      const result = await stack.pulumi("preview", "--diff", "--expect-no-changes");
      expect(succeeded(result) + result.stderr).not.toContain("Pinning");
    } finally {
      stack.environment = environment;
    }
  });
}

/** Needs a cluster behind the lab's host `gate`. */
export function pinnedBastion(stack) {
  test("a bastion is held to its pinned key, by a preview and by keelson", async () => {
    const { ssh } = stack.settings;
    const bastion = { ...ssh.bastion };
    delete bastion.hostKey;
    const key = "/etc/ssh/ssh_host_ed25519_key";
    await withSettings(stack, { ssh: { ...ssh, bastion } }, async () => {
      await stack.expectNothingToDo();
      await stack.on(
        "gate",
        `mkdir /root/kept; mv ${key}* /root/kept; ssh-keygen -q -t ed25519 -N '' -f ${key}; systemctl restart ssh`,
      );
      try {
        const said = `the bastion ${bastion.host}:22 is not the one pinned at first contact`;
        expect(await stack.refusalOf({})).toContain(said);
        const choice = ["--stack", stack.name, "--config-file", stack.file];
        const output = join(stack.folder, "never.db");
        const backup = await stack.run(["keelson", "backup", "--output", output, ...choice]);
        expect(backup.stderr).toContain(said);
      } finally {
        await stack.on("gate", "mv /root/kept/* /etc/ssh; rmdir /root/kept; systemctl restart ssh");
      }
    });
  });
}

/** Needs cp-1 and worker-1, with VXLAN and kube-proxy. The lab's own machine is the neighbour. */
export function guardedPodNetwork(stack) {
  const worker = () => stack.settings.nodes["worker-1"].address;

  test("a neighbour reaches a pod by NodePort and hostPort, but not by a route", async () => {
    const pod = webPod("guarded", "worker-1");
    pod.spec.containers[0].ports = [{ containerPort: 8080, hostPort: 30081 }];
    await startPods(stack, pod);
    const service = serviceFor("guarded");
    const ports = [{ ...service.spec.ports[0], nodePort: 30080 }];
    await stack.apply({ ...service, spec: { ...service.spec, type: "NodePort", ports } });
    const { podIP } = (await stack.get("pod", "guarded")).status;
    const { clusterIP } = (await stack.get("service", "guarded")).spec;
    const curl = async (to) =>
      (await stack.run(["curl", "--silent", "--max-time", "3", to])).stdout.trim();
    const route = (verb, to) => stack.run(["ip", "route", verb, to, "via", worker()]);
    try {
      for (const to of [podIP, clusterIP]) succeeded(await route("add", to));
      const server = stack.settings.nodes["cp-1"].address;
      for (const to of [`${worker()}:30080`, `${server}:30080`, `${worker()}:30081`]) {
        await eventually(async () => expect(await curl(to)).toBe("guarded"), 30);
      }
      for (const to of [`${podIP}:8080`, clusterIP]) {
        expect(await stack.on("cp-1", `curl --silent --max-time 10 ${to}`)).toBe("guarded");
        expect(await curl(to)).toBe("");
      }
    } finally {
      for (const to of [podIP, clusterIP]) await route("delete", to);
      await stack.kubectl("delete", "pod,service", "guarded");
    }
  });

  test("what a worker's Node says changes only the size of packets to that worker", async () => {
    const [label, annotation] = ["keelson.io/mtu", "alpha.kubernetes.io/provided-node-ip"];
    const { labels, annotations } = (await stack.get("node", "worker-1")).metadata;
    const patch = (mtu, address) => {
      const metadata = { labels: { [label]: mtu }, annotations: { [annotation]: address } };
      return stack.kubectl(
        "patch",
        "node/worker-1",
        "--type=merge",
        "-p",
        JSON.stringify({ metadata }),
      );
    };
    const refresh = (host) => stack.on(host, "bash /var/lib/keelson/bin/network/sync.sh --refresh");
    const tunnel = () =>
      stack.on(
        "cp-1",
        "cat /sys/class/net/keelson.vxlan/mtu; bridge fdb show dev keelson.vxlan | sort",
      );
    const before = await tunnel();
    try {
      await patch("1340", "10.77.0.1");
      await refresh("cp-1");
      expect(await tunnel()).toBe(before);
      const routes = await stack.on("cp-1", "ip route show dev keelson.vxlan");
      expect(routes.match(/mtu lock 1290/g)).toHaveLength(1);
    } finally {
      await patch(labels[label], annotations[annotation] ?? null);
      for (const host of ["cp-1", "worker-1"]) await refresh(host);
    }
  });
}
