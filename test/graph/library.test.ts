// First, so that its mocks are in place when the components load.
import { awaitOutput } from "../../components/engine/pulumi/internals.ts";
import { before, declareCluster, finding, runProgram, visiting } from "../fixtures/mock-cluster.ts";
import { core, Provider } from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { describe, expect, test } from "vitest";
import * as keelson from "../../stacks/library.ts";
import { newKey } from "../contract/ssh-server.ts";
import { blankHost, surveyOf } from "../fixtures/facts.ts";
import { editNode, nodeMap, specOf } from "../fixtures/specs.ts";

const { Cluster } = keelson;
const kubernetesVersion = "1.34.3";
const privateKey = newKey().private;

/** A cloud's machine. A preview does not know the address of one that is yet to be made. */
class Machine extends pulumi.CustomResource {
  constructor(name: string, ip?: string) {
    super("cloud:index:Machine", name, { ip });
  }
}

const made = (nodes: object, unknown: string[] = []) =>
  Object.fromEntries(
    Object.entries(nodes).map(([name, { address, role }]) => {
      const { ip } = new Machine(`machine-${name}`, unknown.includes(name) ? undefined : address);
      return [name, { address: ip, role }];
    }),
  );

describe("a cluster on machines of the same program", async () => {
  const nodes = nodeMap(1, 1);
  const plain = await declareCluster(specOf({ nodes, ssh: { privateKey } }));
  const run = await runProgram(() => {
    const ssh = { privateKey: pulumi.secret(privateKey) };
    const cluster = new Cluster("cluster", { kubernetesVersion, ssh, nodes: made(nodes) });
    new core.v1.ConfigMap("mine", {}, { provider: cluster.provider });
    new pulumi.Stash("later", { input: 1 }, { dependsOn: cluster });
    return cluster;
  });

  test("is the one that a stack file gives", () => {
    const summary = ({ commands }) => commands.map(({ urn, inputs }) => [urn, inputs.stdin]);
    expect(run.errors).toEqual([]);
    expect(summary(run)).toEqual(summary(plain));
    expect(run.resources.map(({ urn }) => urn)).toEqual(
      expect.arrayContaining(plain.resources.map(({ urn }) => urn)),
    );
  });

  test("keeps its secrets", async () => {
    expect(JSON.stringify(run.resources.map(({ plain }) => plain))).not.toContain(
      "PRIVATE KEY-----",
    );
    expect(await pulumi.isSecret(run.cluster.kubeconfig)).toBe(true);
    expect(await awaitOutput(run.cluster.kubeconfig)).toContain("name: test-cluster\n");
  });

  test("tears each node down before its own machine goes", () => {
    const { dependencies } = run.commands.find(({ id }) => id === "worker-1/machine");
    const machines = dependencies.filter((urn) => urn.includes("cloud:index"));
    expect(machines).toEqual([expect.stringMatching(/::machine-worker-1$/)]);
  });

  test("has a provider that waits for the nodes, the admins' role and DNS", () => {
    const { provider } = run.resources.find(({ name }) => name === "mine");
    expect(provider).toContain("::cluster-workloads::");
    expect(before(run, "cluster-workloads")).toEqual(
      expect.arrayContaining(["worker-1/kubelet", "cluster-cluster-admins", "cluster-dns"]),
    );
    expect(plain.resources.map(({ name }) => name)).not.toContain("cluster-workloads");
  });

  test("is waited for by what depends on it", () => {
    expect(before(run, "later")).toContain("worker-1/kubelet");
  });
});

describe("a preview", () => {
  const built = specOf({ nodes: nodeMap(3, 1) });
  const preview = (nodes, unknown, spec = built) => {
    return runProgram(
      () => new Cluster("cluster", { kubernetesVersion, nodes: made(nodes, unknown) }),
      { preview: true, visit: visiting(surveyOf(built, spec)) },
    );
  };

  test("shows a new machine's files, and surveys the others", async () => {
    const run = await preview(nodeMap(3, 2), ["worker-2"]);
    expect(run.errors).toEqual([]);
    expect(run.visited).toEqual(["cp-1", "cp-2", "cp-3", "worker-1"]);
    expect(run.bundles["worker-2/kubelet"]).toContain("240.0.0.1");
    expect(run.warnings.join()).toContain("nodes.worker-2: its address or login is not known");
    expect(run.warnings.join()).not.toContain("nodes.cp-1");
  });

  test("does not take a member's unknown address for a changed one", async () => {
    const run = await preview(nodeMap(3, 1), ["cp-2"]);
    expect(run.errors).toEqual([]);
    expect(run.warnings.join()).toContain("cp-1: it cannot be judged without the address of cp-2");
  });

  test("dials nothing with a key that is yet to be made", async () => {
    const run = await runProgram(
      () => {
        const ssh = { privateKey: pulumi.secret(new Machine("key").ip) };
        return new Cluster("cluster", { kubernetesVersion, ssh, nodes: nodeMap(1, 0) });
      },
      { preview: true },
    );
    expect([run.errors, run.visited]).toEqual([[], []]);
    expect(run.bundles["cp-1/etcd"]).toContain("192.0.2.11");
  });

  test("names a value that it cannot do without", async () => {
    const program = () =>
      new Cluster("cluster", { kubernetesVersion: new Machine("m").ip, nodes: nodeMap(1, 0) });
    const { errors } = await runProgram(program, { preview: true });
    expect(errors).toEqual([
      expect.stringContaining("kubernetesVersion: is not known before pulumi up"),
    ]);
  });
});

test("up waits for a new machine to boot, but not for a host that was given as text", async () => {
  const attempt = (nodes) => {
    const answers = [visiting(new Map()), finding(blankHost)];
    const program = () => new Cluster("cluster", { kubernetesVersion, nodes: nodes() });
    return runProgram(program, { visit: (node) => answers.shift()(node) });
  };
  expect((await attempt(() => made(nodeMap(1, 0)))).errors).toEqual([]);
  expect((await attempt(() => nodeMap(1, 0))).errors.join()).toContain("it is unreachable");
});

test("a secret is refused where it would not stay one", async () => {
  const { errors } = await runProgram(() => {
    const nodes = editNode("cp-1", { labels: { password: pulumi.secret("hush") } }, nodeMap(1, 0));
    return new Cluster("cluster", { kubernetesVersion, ...nodes });
  });
  expect(errors).toEqual([expect.stringContaining("nodes.cp-1.labels.password: is a secret")]);
  expect(errors.join()).not.toContain("hush");
});

test("the list of nodes cannot be an Output", () => {
  const nodes = pulumi.output(nodeMap(1, 0));
  expect(() => new Cluster("cluster", { kubernetesVersion, nodes })).toThrow("cannot be Outputs");
});

test("two clusters in one program share no resource and no provider", async () => {
  const settings = { kubernetesVersion, vpa: { enabled: true }, metrics: { enabled: true } };
  const { errors, resources } = await runProgram(() =>
    ["blue", "green"].map((name) => new Cluster(name, { ...settings, nodes: nodeMap(1, 1) })),
  );
  expect(errors).toEqual([]);
  expect(new Set(resources.map(({ urn }) => urn)).size).toBe(resources.length);
  for (const [name, other] of [
    ["blue", "green"],
    ["green", "blue"],
  ]) {
    const own = resources.filter((resource) => resource.name.startsWith(name));
    expect(own.length).toBe(resources.length / 2);
    expect(JSON.stringify(own)).not.toContain(`::${other}`);
  }
});

describe("the single components", () => {
  const spec = keelson.parseSpec({
    kubernetesVersion,
    nodes: nodeMap(1, 1),
    vpa: { enabled: true },
  });

  test("put the autoscaler into another cluster, and visit no host", async () => {
    const { errors, resources, commands, visited } = await runProgram(() => {
      const certificate = new keelson.Pki("pki", { spec }).servingCertificate("vpa-webhook");
      const providers = [new Provider("theirs", { kubeconfig: "{}" })];
      return new keelson.Vpa("vpa", { spec, certificate }, { providers });
    });
    const objects = resources.filter(({ type }) => type.startsWith("kubernetes:"));
    expect([errors, commands, visited]).toEqual([[], [], []]);
    expect(objects.filter(({ inputs }) => inputs.kind === "Deployment")).toHaveLength(3);
    expect(objects.filter(({ provider }) => !provider.includes("::theirs::"))).toEqual([]);
  });

  test("make up a cluster", async () => {
    const whole = await declareCluster(spec);
    const parts = await runProgram(() => {
      const name = "cluster";
      const pki = new keelson.Pki(name, { spec });
      const hosts = new keelson.Hosts(name, {
        spec,
        credentials: (node) => pki.credentialsOf(node),
        lastingKeys: pki.lastingKeys,
        keysAccepted: pki.accepted,
      });
      const etcdEndpoints = new keelson.Etcd(name, { spec, hosts }).endpoints;
      new keelson.ControlPlane(name, { spec, hosts, etcdEndpoints });
      const api = new keelson.ApiAccess(name, {
        identity: hosts.identity,
        kubeconfig: pki.kubeconfig("deployer", {
          cluster: name,
          server: hosts.apiAddress.forThisRun,
        }),
        after: hosts.foundation(),
        subjects: keelson.subjects,
      });
      const args = { spec, hosts, adminAccess: api.adminBinding };
      new keelson.Nodes(name, { ...args, etcdEndpoints });
      const user = keelson.subjects.podNetwork;
      const dependsOn = [
        new keelson.PodNetwork(name, { spec, hosts, user }, api.objectOptions),
        new keelson.KubeProxy(name, args, api.objectOptions),
      ];
      new keelson.Dns(name, args, { ...api.objectOptions, dependsOn });
    });
    expect(parts.errors).toEqual([]);
    expect(Object.keys(parts.bundles)).toContain("worker-1/kubelet");
    expect(whole.bundles).toMatchObject(parts.bundles);
  });
});
