// The nodes of an Ansible inventory, by Kubespray's groups and variables.
import { quote } from "../../components/spec/index.ts";
import type { Note } from "../conventions.ts";
import { Failure } from "../failure.ts";
import { readLogin, readWord, type Word } from "./host-line.ts";
import type { Inventory, Variables } from "./inventory-file.ts";
import type { Bastion, Entry, ListedHost } from "./listed-host.ts";
import { combine, type ListedRole, roleIn } from "./role-words.ts";

const kubesprayGroup = /^(kube[-_](control[-_]plane|master|node)|etcd)$/;

export function entriesOfInventory(inventory: Inventory): Entry[] {
  const hosts = [...inventory.hosts].map(([name, { place, variables }]) => {
    const groups = groupsOf(name, inventory);
    const layers = [...groups.map((group) => inventory.groups.get(group)?.variables), variables];
    const isBastion = name === "bastion" || groups.includes("bastion");
    return { name, place, groups, isBastion, variables: merge(layers) };
  });
  const roleOfGroup = rolesOfGroups(
    hosts.filter(({ isBastion }) => !isBastion).map(({ groups }) => groups),
  );
  const roles = hosts.map(({ groups, variables }) => {
    const found = groups.map((group) => roleOfGroup.get(group));
    if (found.every((role) => role === undefined)) return roleInVariables(variables);
    // [servers] may well be all the machines.
    return combine(found.filter((role) => role !== "server" || !found.includes("worker")));
  });
  const isComplete = roles.some((role) => role && role !== "worker" && role !== "etcd");
  const bastion = hosts.find(({ isBastion }) => isBastion);

  return hosts.map(({ name, place, groups, isBastion, variables }, index) => ({
    place,
    read: (note) => {
      const role = roles[index];
      const isReflector = groups.some((group) => /^calico[-_]rr$/.test(group));
      if (role === undefined && (isComplete || isBastion || isReflector)) {
        const reason = "is left out, since it is in no group of control-plane nodes or workers.";
        note(`${name} ${name === bastion?.name ? "is the bastion, and no node." : reason}`);
        return [];
      }
      const comment = groups.join(" ").toLowerCase().replaceAll("_", "-");
      const ownBastion =
        bastion && !isBastion ? bastionOf(bastion.name, bastion.variables) : undefined;
      return [{ ...hostOf(name, variables, note), place, role, comment, bastion: ownBastion }];
    },
  }));
}

/** Ansible's order of precedence: `all`, parents before their children, then by name. */
function groupsOf(host: string, { groups }: Inventory): string[] {
  const parentsOf = (child: string): string[] =>
    [...groups].filter(([, { children }]) => children.has(child)).map(([name]) => name);
  const depths = new Map([["all", 0]]);
  const visit = (name: string): number => {
    if (!depths.has(name)) {
      // Set first, so that groups that contain each other end the search.
      depths.set(name, 1);
      depths.set(name, 1 + Math.max(0, ...parentsOf(name).map(visit)));
    }
    return depths.get(name) ?? 0;
  };
  for (const [name, { hosts }] of groups) if (hosts.has(host)) visit(name);
  // Kubespray makes k8s_cluster of these, whether or not the file does.
  if ([...depths.keys()].some((name) => name !== "etcd" && kubesprayGroup.test(name))) {
    visit("k8s_cluster");
  }
  const rank = (name: string): number => visit(name) - (name === "k8s_cluster" ? 0.5 : 0);
  return [...depths.keys()].sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
}

/** Ansible still takes ansible_ssh_host for ansible_host, and so on. */
function merge(layers: readonly (Variables | undefined)[]): Variables {
  const oldPrefix = /^ansible_ssh_(?=(host|user|port)$)/;
  const all = layers.flatMap((layer) => Object.entries(layer ?? {}));
  return Object.fromEntries(all.map(([key, value]) => [key.replace(oldPrefix, "ansible_"), value]));
}

function rolesOfGroups(groupsByHost: readonly string[][]): Map<string, ListedRole | undefined> {
  const names = [...new Set(groupsByHost.flat())];
  const isKubespray = names.some((name) => /^kube[-_](control[-_]plane|master)$/.test(name));
  const roleGroups = names.filter((name) => !isKubespray || kubesprayGroup.test(name));
  const roles = new Map(roleGroups.map((name) => [name, roleIn(name)]));
  for (const name of roleGroups) {
    if (!/(^|[-_])nodes?$/i.test(name) || kubesprayGroup.test(name)) continue;
    if (/master|control|server|etcd|worker|agent/i.test(name)) continue;
    // [nodes] are the workers, unless they are all the hosts.
    const hasAll = groupsByHost.every((groups) => groups.includes(name));
    const isGeneral = hasAll && !roleGroups.some((other) => roleIn(other) === "control-plane");
    roles.set(name, isGeneral ? undefined : "worker");
  }
  const has = (role: ListedRole): boolean => [...roles.values()].includes(role);
  // [servers] is the control plane only beside workers, and with no [masters].
  const hasServers = has("worker") && !has("control-plane");
  return new Map([...roles].filter(([, role]) => role !== "server" || hasServers));
}

/** As in role=worker, or rke2_type=agent. */
function roleInVariables(variables: Variables): ListedRole | undefined {
  const values = Object.entries(variables)
    .filter(([key]) => /^((node|k[038]s|kube|rke2?)_)?(roles?|type)$/.test(key))
    .flatMap(([, value]) => value);
  return combine(values.map((value) => (typeof value === "string" ? roleIn(value) : undefined)));
}

function valueOf(key: string, variables: Variables): string | undefined {
  const written = Object.keys(variables).find((name) => name.toLowerCase() === key);
  if (written !== undefined && !(key in variables)) {
    throw new Failure(`init would skip ${quote(written)}, since case matters. Write ${key}.`);
  }
  const value = variables[key] ?? "";
  if (typeof value === "string" && !value.includes("{{")) return value || undefined;
  throw new Failure(`${key} is a template or not text. Write its value in the inventory.`);
}

function targetOf(name: string, variables: Variables): Word {
  const target = readWord(valueOf("ansible_host", variables) ?? name);
  const login = readLogin(valueOf("ansible_user", variables), valueOf("ansible_port", variables));
  return { ...target, user: target.user ?? login.user, port: target.port ?? login.port };
}

function bastionOf(name: string, variables: Variables): Bastion {
  const { host, user, port } = targetOf(name, variables);
  return { host, user, port };
}

function hostOf(
  name: string,
  variables: Variables,
  note: Note,
): Omit<ListedHost, "place" | "role"> {
  const own = readWord(name.replaceAll("_", "-"));
  if (name.includes("_")) note(`${name} becomes ${own.host}, since a node's name has no "_".`);
  const target = targetOf(name, variables);
  const [ip, accessIp] = ["ip", "access_ip"].map((key) => {
    const value = valueOf(key, variables);
    if (value === undefined || readWord(value).kind === "ipv4") return value;
    throw new Failure(`${key} is ${quote(value)}, but a node needs an IPv4 address. Write one.`);
  });
  if (ip && accessIp && ip !== accessIp) {
    note(`${name}'s access_ip is not used. The other nodes must reach it at ${ip}.`);
  }
  if (/Proxy(Jump|Command)|-J/.test(JSON.stringify(variables.ansible_ssh_common_args ?? ""))) {
    note(`${name}'s ansible_ssh_common_args is not read. Put its jump host in ssh.bastion.`);
  }
  const address = ip ?? accessIp ?? [target, own].find(({ kind }) => kind === "ipv4")?.host;
  const names = own.kind === "name" ? [own.host] : [];
  const sshHost = target.host === (address ?? own.host) ? undefined : target.host;
  return { names, address, sshHost, user: target.user, port: target.port };
}
