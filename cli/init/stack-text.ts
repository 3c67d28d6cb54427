import { toYaml } from "../../components/spec/index.ts";
import { supportedMinors } from "../../components/spec/versions.ts";
import type { Login } from "./host-line.ts";
import type { NewNode } from "./nodes.ts";
import type { Ranges } from "./ranges.ts";

interface NewStack {
  /** Absent if Pulumi.yaml has it. */
  readonly version: string | undefined;
  /** For the nodes that have none of their own. */
  readonly login: Login;
  readonly nodes: readonly NewNode[];
  /** Absent if Pulumi.yaml has them. */
  readonly ranges: Ranges | undefined;
  /** The other components' versions, except for versions that Pulumi.yaml sets. */
  readonly pins: Readonly<Record<string, string>>;
}

/** The `config:` of a stack file. */
export function renderStack({ version, login, nodes, ranges, pins }: NewStack): string {
  const shared = { user: sharedBy(nodes, login, "user"), port: sharedBy(nodes, login, "port") };
  const bastions = new Set(nodes.map(bastionPair));
  const [bastion] = bastions.size === 1 ? bastions : [];
  const ssh = [...pairs(shared), ...(bastion ? [bastion] : [])];
  const roleLines = (role: NewNode["role"], comment: string): string[] => {
    const lines = nodes
      .filter((node) => node.role === role)
      .map((node) => lineOf(node, shared, bastion));
    return lines.length > 0 ? [`# ${comment}`, ...lines].map((line) => `  ${line}`) : [];
  };
  const members = nodes.filter(({ role }) => role === "control-plane").length;
  const resilience =
    members === 1
      ? "The API is down whenever this node is. With three, the cluster outlives any one."
      : `These run etcd and the API, and the cluster outlives the loss of ${(members - 1) / 2} of them.`;

  const lines = [
    "# Keelson's docs/configuration.md has every key. `keelson check FILE` validates this file.",
    ...(version === undefined
      ? ["# kubernetesVersion comes from Pulumi.yaml."]
      : [
          `# Kubernetes ${supportedMinors}. To upgrade, raise it by one minor at a time.`,
          `keelson:kubernetesVersion: "${version}"`,
        ]),
    "",
    "# The user is root, or one whose sudo asks for no password. The SSH agent supplies the key, unless",
    "# you store one: pulumi config set --secret --path ssh.privateKey < FILE",
    ...(ssh.length > 0
      ? ["keelson:ssh:", ...ssh.map((pair) => `  ${pair}`)]
      : ["# keelson:ssh: { user: ubuntu, port: 22 }"]),
    "",
    "# A node keeps its name for life. Its address is the one at which the other nodes reach it; if",
    "# SSH goes elsewhere, add ssh: { host: HOST }.",
    "keelson:nodes:",
    ...roleLines("control-plane", resilience),
    ...roleLines("worker", "Workers. Each may have labels and taints."),
    ...(ranges ? rangeLines(ranges) : []),
    ...pinLines(pins),
  ];
  return `config:\n${lines.map((line) => line && `  ${line}`).join("\n")}\n`;
}

function rangeLines({ podCidr, serviceCidr, areDefault }: Ranges): string[] {
  return [
    "",
    "# A living cluster cannot take other ranges. Before the first `pulumi up`, check that these",
    "# overlap no network that the hosts use.",
    `${areDefault ? "# " : ""}keelson:network: { podCidr: ${podCidr}, serviceCidr: ${serviceCidr} }`,
  ];
}

function pinLines(pins: NewStack["pins"]): string[] {
  const lines = Object.entries(pins).map(([name, version]) => `  ${name}: "${version}"`);
  if (lines.length === 0) return [];
  return [
    "",
    "# Pinned, so that a new release of Keelson upgrades nothing unasked. Raise them yourself; one",
    "# that you delete follows Keelson's default.",
    "keelson:versions:",
    ...lines,
  ];
}

/** The user or port that all nodes share, or else the flag's value. */
function sharedBy<Key extends keyof Login>(
  nodes: readonly NewNode[],
  login: Login,
  key: Key,
): Login[Key] {
  const values = new Set<Login[Key]>(nodes.map((node: Login) => node[key] ?? login[key]));
  const [only] = values;
  return values.size === 1 ? only : login[key];
}

const bastionPair = ({ bastion }: NewNode): string | undefined =>
  bastion && `bastion: { ${pairs({ ...bastion }).join(", ")} }`;

function lineOf(node: NewNode, shared: Login, sharedBastion: string | undefined): string {
  const { name, address, role, sshHost, user, port } = node;
  const ssh = pairs({
    host: sshHost,
    user: user === shared.user ? undefined : user,
    port: port === shared.port ? undefined : port,
  });
  const bastion = bastionPair(node);
  if (bastion && bastion !== sharedBastion) ssh.push(bastion);
  const fields = pairs({ address, role: role === "worker" ? undefined : role });
  if (ssh.length > 0) fields.push(`ssh: { ${ssh.join(", ")} }`);
  return `${scalar(name)}: { ${fields.join(", ")} }`;
}

/** In quotes where Pulumi would take it for something else, as it would `no` or `1e3`. */
const scalar = (value: string | number): string => toYaml(value).trimEnd();

const pairs = (fields: Record<string, string | number | undefined>): string[] =>
  Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}: ${scalar(value)}`],
  );
