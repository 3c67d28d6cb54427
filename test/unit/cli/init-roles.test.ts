import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { entriesOf } from "../../../cli/init/host-list.ts";
import { init } from "../../../cli/init/init.ts";
import { parseStackFile } from "../../../cli/stack-file/read.ts";

const folder = mkdtempSync(join(tmpdir(), "keelson-"));
writeFileSync(join(folder, "Pulumi.yaml"), "name: keelson\n");
afterAll(() => rmSync(folder, { recursive: true }));

/** A name that is looked up gets an address from its last character. */
const lookUp = async (name: string) => [`203.0.113.${name.charCodeAt(name.length - 1)}`];

async function read(list: string, controlPlane?: string) {
  const notes: string[] = [];
  const note = (text: string) => notes.push(text);
  const entries = entriesOf(list, "hosts");
  const options = { entries, folder, note, lookUp, controlPlane, kubernetesVersion: "1.34.3" };
  const { text, nodes } = await init(options);
  return {
    spec: parseStackFile(text, join(folder, "Pulumi.new.yaml"), { note }),
    notes: notes.join("\n"),
    /** The nodes in order, with a star on the control plane. */
    roles: nodes.map(({ name, role }) => (role === "worker" ? name : `*${name}`)).join(" "),
  };
}
const named = (names: string) =>
  names
    .split(" ")
    .map((name, i) => `192.0.2.${i + 1} ${name.replace("*", "")}`)
    .join("\n");
const described = ({ nodes }) =>
  nodes.map(({ name, address, ssh }) => `${name} ${address} ${ssh.user}@${ssh.host}:${ssh.port}`);

describe("names", () => {
  test.each([
    "labworker1 labworker2 *labmaster",
    "k3s-agent-1 k3s-agent-2 *k3s-server",
    "k3sagent1 k3sagent2 *k3sserver1",
    "node1 node2 *server1 *server2 *server3",
    "a b *k0s-controller0",
    "a b *kubecontrolplane01",
    "a b *cp1-fra",
    "a b *k8scp1",
    "worker-node-1 worker-server-2 *master-node-1",
    "cp-worker-1 cp-worker-2 *cp-master-1",
    "k8s-w1 k8s-w2 *k8s-m1",
    "*gcp-1 *dhcp *magenta postmaster",
    "*server1 *server2 *server3 server4",
    "*node1 *node2 *node3 node4 worker1",
    "lb *node1 *node2 *node3",
    "*head node1 node2",
    "*node",
    "pinode1 pinode2 *picp1",
  ])("%s", async (expected) => {
    expect((await read(named(expected))).roles).toBe(expected);
  });

  test.each([
    [named("A.Workers.corp.example b.workers.corp.example c.masters.corp.example"), "a b *c"],
    [named("worker1.master.example a.master.example b.master.example"), "worker1 *a b"],
    ["192.0.2.1 a k8s-worker1\n192.0.2.2 b", "a *b"],
    ["192.0.2.1 a # worker\n192.0.2.2 b # GPU worker\n192.0.2.3 c", "a b *c"],
    ["# Workers\n192.0.2.1 a\n192.0.2.2 b\n\n# Control plane\n192.0.2.3 c", "a b *c"],
    ["Agents:\n- 192.0.2.1 a\n- 192.0.2.2 b\nServers:\n- 192.0.2.3 c", "a b *c"],
    ["Nodes:\n192.0.2.1 a\n192.0.2.2 b", "*a b"],
    [`# Masters\n${named("master node1 node2")}`, "*master node1 node2"],
    ["master worker1", "*master worker1"],
  ])("and what stands around them: %j", async (list, expected) => {
    expect((await read(list)).roles).toBe(expected);
  });

  test.each([
    [named("worker1 agent2 labworker3"), undefined, "calls every host a worker"],
    [named("a worker1 agent2"), "3", "has 1 that it does not call workers"],
    [named("master node1 node2"), "3", "has 1 that it does not call workers"],
    [named("worker-cp-1 a"), undefined, "worker-cp-1 is called both"],
    [named("node1 node2 db"), undefined, "node1 may be a worker"],
    [named("server1 server2 agent1"), undefined, "would have 2 hosts"],
    ["192.0.2.1 worker1 server", undefined, "worker1 is listed as a server"],
    ["192.0.2.1 a server\n192.0.2.2 b master", undefined, "a is listed as a server"],
  ])("are not guessed at: %j, %s", async (list, controlPlane, message) => {
    await expect(read(list, controlPlane)).rejects.toThrow(message);
  });
});

describe("roles", () => {
  test.each([
    ["Server", "AGENT"],
    ["controller", "worker"],
    ["controller+worker", "node"],
    ["control_plane", "Worker Node"],
    ["Master node", "workers"],
    ['"controlplane,etcd,worker"', '"etcd,worker"'],
    ["controlplane,etcd", "minion"],
    ["control-plane,master", "worker"],
  ])("%s and %s", async (control, worker) => {
    const rows = [`a 192.0.2.1 ${worker}`, `b 192.0.2.2 ${worker}`, `c 192.0.2.3 ${control}`];
    const csv = rows.map((row) => row.replace(" ", ",").replace(" ", ","));
    for (const lines of [rows, csv, ["name,ip,role", ...csv]]) {
      expect((await read(lines.join("\n"))).roles).toBe("a b *c");
    }
  });

  test.each([
    "Role\tNotes\tIP Address\tHost Name\nagent\tthe old master\t192.0.2.1\ta\nserver\t\t192.0.2.2\tb",
    'Our cluster;;\n\nip;os;name;type\n192.0.2.1;"Debian; 13";a;agent\n;;;\n192.0.2.2;;b;server',
    "| Node | Node role | IP |\n|--|--|--|\n| a | GPU worker | 192.0.2.1 |\n| b | **k3s server** | 192.0.2.2 |",
    "NAME   STATUS   ROLES    INTERNAL-IP   EXTERNAL-IP   OS-IMAGE\na   Ready   <none>   192.0.2.1   <none>   Debian 13\nb   Ready   control-plane   192.0.2.2   <none>   Debian 13",
    "name,ip,controlplane,etcd,worker\na,192.0.2.1,no,no,yes\nb,192.0.2.2,x,x,",
    "name,ip,type\na,192.0.2.1,\nb,192.0.2.2,Control plane node",
    "Box,IP,Notes\na,192.0.2.1,big worker\nb,192.0.2.2,",
    "name,ip,role\na,192.0.2.1,worker\ne,192.0.2.9,etcd\nb,192.0.2.2,single",
    'notes,name,ip,port,role\n"old\nmaster",a,192.0.2.1,22.0,agent\n,b,192.0.2.2,22,server',
    "\u001b[32ma\u001b[0m 192.0.2.1 agent\nb 192.0.2.2",
    "a 192.0.2.1 role=agent\nb 192.0.2.2 (server)",
  ])("in %j", async (list) => {
    const { roles, spec } = await read(list);
    expect(roles).toBe("a *b");
    expect(spec.nodes.map(({ address }) => address)).toEqual(["192.0.2.1", "192.0.2.2"]);
  });

  test("a table gives logins", async () => {
    const list = "port,public ip,user,private ip,name\n2222,198.51.100.1,me,192.0.2.1,a";
    expect(described((await read(list)).spec)).toEqual(["a 192.0.2.1 me@198.51.100.1:2222"]);
  });

  test.each([
    ["name,ip,role\na,192.0.2.1,wroker", 'line 2: "wroker" is not a role'],
    ["name,ip,role\na,192.0.2.1,ingress controller", "is not a role"],
    ["a 192.0.2.1 master worker", "has two roles"],
    ["nodes:\n- address: 192.0.2.1\n  role: [worker]", "is YAML, but no Ansible inventory"],
    ["Host a\n  HostName 192.0.2.1", "is an SSH config"],
    ["host=a b\nuser=me", "is an SSH config"],
  ])("%j is refused", async (list, message) => {
    await expect(read(list)).rejects.toThrow(message);
  });
});

describe("an Ansible inventory", () => {
  const ini = `
# The hosts
a ansible_host=198.51.100.1 ip=192.0.2.1 access_ip=198.51.100.1 note="x # y"
b ansible_ssh_host=192.0.2.2 ansible_port=2200 # ip=192.0.2.99
c ansible_host='192.0.2.3' release={{ ansible_env.HOME }}/releases
e ansible_host=192.0.2.8
rr ansible_host=192.0.2.9
[bastion]
gate ansible_host=gate.example ansible_user=jump
[kube-master] ; the older name
c
[etcd]
a
e
[gpu]
b
[gpu:vars]
ansible_ssh_user = gpu
[kube_node]
a
c
[kube_node:children]
gpu
[calico_rr]
rr
[k8s_cluster:vars]
ansible_user=ubuntu
[all:vars]
ansible_user=nobody
`;
  const yaml = `
all:
  vars: { ansible_user: nobody }
  hosts:
    a: { ansible_host: 198.51.100.1, ip: 192.0.2.1, access_ip: 198.51.100.1 }
    b: { <<: { ansible_port: 2200 }, ansible_host: 192.0.2.2 }
    c: { ansible_host: 192.0.2.3 }
    e: { ansible_host: 192.0.2.8 }
    rr: { ansible_host: 192.0.2.9 }
  children:
    bastion:
      hosts:
        gate: { ansible_host: gate.example, ansible_user: jump }
    k8s_cluster:
      vars: { ansible_user: ubuntu }
      children:
        kube_control_plane:
          hosts:
            c:
        kube_node:
          hosts: { a: , c: }
          children:
            gpu: { hosts: { b: }, vars: { ansible_user: gpu } }
    etcd: { hosts: { a: , e: } }
    calico_rr: { hosts: { rr: {} } }
`;
  test.each([
    ["INI", ini],
    ["YAML", yaml],
    ["pasted from Markdown", "```yaml" + yaml + "```"],
  ])("may be %s", async (_, list) => {
    const { roles, spec, notes } = await read(list);
    expect(roles).toBe("a b *c");
    expect(described(spec)).toEqual([
      "a 192.0.2.1 ubuntu@198.51.100.1:22",
      "b 192.0.2.2 gpu@192.0.2.2:2200",
      "c 192.0.2.3 ubuntu@192.0.2.3:22",
    ]);
    for (const { ssh } of spec.nodes) {
      expect(ssh.bastion).toMatchObject({ host: "gate.example", user: "jump" });
    }
    expect(notes).toMatch(/access_ip is not used[^]*only runs etcd[^]*rr is left out[^]*taint/);
  });

  test.each([
    ["[kube_node]\nn[08:10:2]\nn-[a:b]:2222\n[kube_control_plane]\nm", "n08 n10 n-a n-b *m"],
    ["[workers]\n192.0.2.[1:2]\n[masters]\n192.0.2.3", "worker-1 worker-2 *cp-1"],
    ["[agent]\na\n[server]\nb\n[k3s_cluster:children]\nserver\nagent", "a *b"],
    ["[workers]\na\n[masters]\nb\n[servers:children]\nworkers\nmasters", "a *b"],
    ["[servers]\na\nb\n[workers]\na", "a *b"],
    ["[nodes]\na\nb", "*a b"],
    ["[all]\na role=worker\nb rke2_type=server", "a *b"],
    ["[prod_nodes]\na\nb\n[prod_masters]\nc", "a b *c"],
    ["[nodes]\na\nb\n[head]\nc", "a b *c"],
    ["k8s_1 ansible_host=192.0.2.1", "*k8s-1"],
  ])("%j", async (list, expected) => {
    expect((await read(list)).roles).toBe(expected);
  });

  test.each([
    ["[kube_control_plane]\n[kube_node]\na\nb\nc", "calls every host a worker"],
    ["[kube_control_plane]\na\nb", "would have 2 hosts"],
    ["[kube_node:children]\ngpus", 'line 2: there is no group "gpus"'],
    ["[all]\na\n[kube_node\na", "line 3: is not a group's heading"],
    ["[all]\na ansible_password=x hunter2", /^(?!.*hunter2).*not KEY=VALUE/],
    ["[all]\na ansible_host={{ x }}", "ansible_host is a template"],
    ["[all]\na ANSIBLE_USER=ubuntu", '"ANSIBLE_USER", since case matters. Write ansible_user.'],
    ["[all]\na ip=2001:db8::1", "needs an IPv4 address"],
    ["[all]\nn[1:999999999]", "1,000 hosts at most"],
    ["all:\n  hosts:\n    - a", "all.hosts: is not as in an Ansible inventory"],
    ["all:\n  hosts:\n    a: {}\n    a: {}", "line 4: is not valid YAML"],
    ["all:\n  hosts:\n    a: *b", "alias that cannot be resolved"],
  ])("%j is refused", async (list, message) => {
    await expect(read(list)).rejects.toThrow(message);
  });
});
