import type * as pulumi from "@pulumi/pulumi";
import { departingMembers, type EtcdMember, nameOf } from "../../../cluster/etcd-members.ts";
import type { Hosts } from "../../../engine/hosts.ts";
import type { Facts, FactsByNode } from "../../../engine/survey/facts.ts";
import type { Reason } from "../../../engine/unit/repair.ts";
import { declareSurveyedCommand } from "../../../engine/unit/surveyed-command.ts";
import { controlPlaneNodes, type NodeSpec, type Spec } from "../../../spec/index.ts";

/**
 * The commands that open firewalls for a join of etcd, which starts before the members roll and so
 * before their own settings name the newcomer. They run only then, and only where a firewall is on.
 */
export function declareAdmissions(
  name: string,
  { spec, hosts }: { spec: Spec; hosts: Hosts },
  parent: pulumi.Resource,
): pulumi.Resource[] {
  const nodes = controlPlaneNodes(spec);
  if (nodes.length === 1) return [];
  return nodes.map((node) => {
    const host = hosts.of(node);
    const admitted = hosts.plan.then(({ facts }) => admittedBy(spec, node, facts));
    const addresses = admitted.then((all) => all.map(({ address }) => address).join(" "));
    const reason = async (): Promise<Reason | undefined> => {
      const names = (await admitted).map(nameOf).join(", ");
      return names ? { code: "request", text: `the firewall lets ${names} reach etcd` } : undefined;
    };
    return declareSurveyedCommand(
      `${name}/${node.name}/firewall-admission`,
      { node, plan: hosts.plan, reason, needsReason: true },
      {
        connection: host.machine.connection,
        create: host.command("node/firewall-admit.sh", addresses),
      },
      { parent, dependsOn: [host.scripts] },
    );
  });
}

/** A member lets in those that join. A newcomer lets in those that leave, one of which may lead. */
function admittedBy(spec: Spec, node: NodeSpec, facts: FactsByNode): EtcdMember[] {
  const host = facts.get(node.name);
  if (!host?.has.has("firewall")) return [];
  return [
    ...(host.units.has("runtime") ? unknownTo(host, spec).filter((other) => other !== node) : []),
    ...(host.units.has("etcd") ? [] : departingMembers(spec, facts)),
  ];
}

function unknownTo({ etcdMembers }: Facts, spec: Spec): NodeSpec[] {
  const known = etcdMembers.map(({ address }) => address);
  return controlPlaneNodes(spec).filter(({ address }) => !known.includes(address));
}
