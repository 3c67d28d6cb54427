import { isSecret } from "@pulumi/pulumi";
import { describe, expect, test } from "vitest";
import { deriveEncryptionKey } from "../../components/pki/encryption-key.ts";
import { hostKeyFrom, keyFrom } from "../fixtures/keys.ts";
import { declareCluster } from "../fixtures/mock-cluster.ts";
import { issuedAt } from "../fixtures/mock-providers.ts";
import { nodeMap, specOf } from "../fixtures/specs.ts";

const ssh = { user: "ubuntu", privateKey: keyFrom("ssh").pem, privateKeyPassword: "open sesame" };
const { cluster, resources, commands, units, errors } = await declareCluster(specOf({ ssh }));
const controlPlane = ["cp-1", "cp-2", "cp-3"];
const nodes = [...controlPlane, "worker-1"];
const apiTasks = [
  "cluster-dns-handover",
  "cluster-kube-proxy-rollout",
  "cluster-dns-trial",
  "cluster-kube-proxy-trial",
];
const idsOf = (list) => list.map(({ id }) => id).sort();
const objects = resources.filter(({ type }) => type.startsWith("kubernetes:"));
const [provider] = resources.filter(({ type }) => type === "pulumi:providers:kubernetes");

// A resource under a new type, name or parent is a new resource: Pulumi deletes the old one,
// which for a key loses the cluster and for a machine wipes its host. A rename needs an alias.
test("types, names and parents are permanent", async () => {
  const lines = resources.map(({ urn }) => `${urn.split("::").slice(2).join(" ")}\n`);
  expect(errors).toEqual([]);
  expect(new Set(lines).size).toBe(lines.length);
  await expect(lines.join("")).toMatchFileSnapshot("../golden/resources.txt");
});

test("reordering the nodes changes no input", async () => {
  const reversed = Object.fromEntries(Object.entries(nodeMap(3, 1)).reverse());
  const again = await declareCluster(specOf({ ssh, nodes: reversed }));
  // These differ in every run: the candidate for an identity, and the time in a repair's reason.
  const lasting = (list) =>
    list
      .filter(({ id }) => id !== "identity")
      .map(({ urn, inputs }) => ({ urn, ...inputs, triggers: undefined }));
  expect(lasting(again.resources)).toEqual(lasting(resources));
});

test.each([
  ["identity", "input"],
  ["etcd-founders", "input"],
  ["cp-1/etcd-seed", "create"],
  ["cp-1/machine", "connection.hostKey"],
])("%s keeps its first %s", (name, input) => {
  expect(resources.find(({ id }) => id === name).ignoreChanges).toContain(input);
});

describe("commands", () => {
  test("only a machine has a delete script, and it has no other", () => {
    const machines = nodes.map((node) => `${node}/machine`);
    expect(idsOf(commands.filter(({ inputs }) => inputs.delete))).toEqual(machines);
    // These have no script until a member joins behind a firewall.
    const idle = controlPlane.map((node) => `${node}/firewall-admission`);
    const scriptless = commands.filter(({ inputs }) => !inputs.create);
    expect(idsOf(scriptless)).toEqual([...machines, ...idle].sort());
  });

  test("each verifies the key of its own host", () => {
    for (const { id, inputs } of commands) {
      const [node] = apiTasks.includes(id) ? ["cp-1"] : id.split("/");
      const expected = { host: nodeMap(3, 1)[node].address, hostKey: hostKeyFrom(node) };
      expect(inputs.connection, id).toMatchObject(expected);
    }
  });

  test("a preview can show every Unit's files and command", () => {
    expect(units).toHaveLength(3 * 12 + 4);
    for (const { plain, inputs } of units) {
      expect(plain).toMatchObject({ create: inputs.create, stdin: inputs.stdin });
    }
  });
});

describe("API objects", () => {
  test("use Keelson's provider, and need no API to be destroyed", () => {
    const anchor = resources.find(({ id }) => id === "objects");
    expect(objects.length).toBeGreaterThan(10);
    for (const object of objects) {
      expect(object.provider, object.urn).toContain(provider.urn);
      expect(object.deletedWith, object.urn).toBe(anchor.urn);
    }
  });

  test("wait for every API server and kubelet", () => {
    const needed = units.filter(({ id }) => /\/(kube-apiserver|kubelet)$/.test(id));
    expect(provider.dependencies).toEqual(expect.arrayContaining(needed.map(({ urn }) => urn)));
  });
});

describe("private keys", () => {
  /** The forms in which a key travels: as PEM, inside a kubeconfig, or as the key derived from it. */
  const formsOf = (seed: string) => {
    const { pem } = keyFrom(seed);
    return [pem.split("\n")[1], btoa(pem), deriveEncryptionKey(pem)];
  };
  const keys = resources.filter(({ type }) => type.endsWith(":PrivateKey"));
  const secrets = [...keys.map(({ name }) => name), "ssh"].flatMap(formsOf);
  const holds = (value: unknown, texts = [...secrets, ssh.privateKeyPassword]) => {
    const json = JSON.stringify(value);
    return texts.some((text) => json.includes(text));
  };
  const hostsWith = (key: string) => {
    expect(idsOf(keys)).toContain(key);
    const forms = formsOf(`cluster/${key}`);
    const holders = commands.filter(({ inputs }) => holds(inputs, forms));
    return idsOf(holders).map((id) => id.split("/")[0]);
  };

  test("are in no input that a diff or the state shows", () => {
    expect(idsOf(resources.filter(({ plain }) => holds(plain)))).toEqual([]);
  });

  test("are in no command line, which a failure prints", () => {
    const lines = ({ create, update, environment, ...rest }) => [
      create,
      update,
      environment,
      rest.delete,
    ];
    expect(idsOf(commands.filter(({ inputs }) => holds(lines(inputs))))).toEqual([]);
  });

  test("reach a host only on the standard input of its credentials", () => {
    const carriers = commands.filter(({ inputs }) => holds(inputs.stdin ?? ""));
    expect(idsOf(carriers)).toEqual(nodes.map((node) => `${node}/credentials`));
  });

  test.each([
    ["cluster-ca-g1", controlPlane],
    ["etcd-ca-g1", controlPlane],
    ["front-proxy-ca-g1", controlPlane],
    ["deployer", []],
    ["admin", controlPlane],
    ["service-account-g1", controlPlane],
    ["encryption-g1", controlPlane],
    ["cp-2/etcd", ["cp-2"]],
    ["cp-2/apiserver", ["cp-2"]],
    ["worker-1/kubelet", ["worker-1"]],
  ])("%s goes to %j", (key, hosts) => {
    expect(hostsWith(key)).toEqual(hosts);
  });

  test("a worker gets its kubelet's, and no other", () => {
    const held = idsOf(keys).filter((key) => hostsWith(key).includes("worker-1"));
    expect(held).toEqual(["worker-1/kubelet"]);
  });
});

test("the outputs are the admin's secret kubeconfig, the endpoint and the first expiry", async () => {
  const kubeconfig = await cluster.kubeconfig.promise();
  expect(await isSecret(cluster.kubeconfig)).toBe(true);
  expect(kubeconfig).toContain(btoa(keyFrom("cluster/admin").pem));
  expect(kubeconfig).toContain("server: https://192.0.2.11:6443");
  expect(await cluster.endpoint.promise()).toBe("https://192.0.2.11:6443");
  const lifetime = Date.parse(await cluster.certificateExpiry.promise()) - Date.parse(issuedAt);
  expect(lifetime / 86_400_000).toBe(365);
});
