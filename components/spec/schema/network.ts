import { z } from "zod";
import { splitHostPort } from "../addresses.ts";
import { quote } from "../problems.ts";
import { ports } from "../topology.ts";
import { listOf, type Refuse, section, text, wholeNumber } from "./fields.ts";
import { cidrRange, floatingAddress } from "./ip.ts";
import { domain, normaliseHost, subjectName } from "./names.ts";

export const defaultRanges = { podCidr: "10.244.0.0/16", serviceCidr: "10.96.0.0/12" } as const;

export const ipv6Fields = {
  podCidr: cidrRange("ipv6", 16, 124, "a node's pods").describe(
    "The IPv6 range of pods, such as `fd12:3456:789a::/56`.",
  ),
  serviceCidr: cidrRange("ipv6", 108, 124, "Services").describe(
    "The IPv6 range of Services, /108 to /124.",
  ),
  nodeMaskSize: wholeNumber(16, 124)
    .prefault(64)
    .describe("The prefix length of each node's share of `podCidr`, at most 16 more than its own."),
};

export const networkFields = {
  podCidr: cidrRange("ipv4", 1, 30, "a node's pods")
    .prefault(defaultRanges.podCidr)
    .describe("The IPv4 range of pods. It may hold no node, and may not overlap `serviceCidr`."),
  serviceCidr: cidrRange("ipv4", 12, 28, "the tenth address, which cluster DNS takes")
    .prefault(defaultRanges.serviceCidr)
    .describe("The IPv4 range of Services, /12 to /28. DNS takes its tenth address."),
  clusterDomain: domain.prefault("cluster.local").describe("The DNS domain of Services."),
  nodeMaskSize: wholeNumber(8, 30)
    .prefault(24)
    .describe("The prefix length of each node's share of `podCidr`, at most 16 more than its own."),
  mtu: wholeNumber(576, 65485)
    .optional()
    .describe("The pods' MTU. By default, that of each pod's node, less 50 with VXLAN."),
  cni: z
    .enum(["builtin", "none"])
    .prefault("builtin")
    .describe("Keelson's pod network, or `none` if an add-on brings one."),
  routing: z
    .enum(["vxlan", "direct", "cloud"])
    .prefault("vxlan")
    .describe(
      "How pods reach other nodes: by tunnel, by routes on one segment, or by a cloud controller's routes.",
    ),
  ipv6: section(ipv6Fields)
    .optional()
    .describe("Makes the cluster dual stack, with IPv4 first. Each node needs an `ipv6Address`."),
};

export const network = section(networkFields);

export function readPort(written: string, refuse: Refuse): number {
  const port = Number(written);
  return port >= 1 && port <= 65535
    ? port
    : refuse(`port ${written.slice(0, 20)} is out of range. Use one from 1 to 65535.`);
}

const endpoint = text((written, refuse) => {
  const parts = splitHostPort(written.trim().replace(/^https:\/\/|\/$/gi, ""));
  const host = normaliseHost(parts.host);
  if (host === undefined) {
    return refuse(
      `${quote(written)} is not an endpoint. Write "host", "host:port" or "https://host:port".`,
    );
  }
  return { host, port: parts.port === undefined ? ports.api : readPort(parts.port, refuse) };
});

export const api = section({
  endpoint: endpoint
    .optional()
    .describe(
      "Your own name or balancer for the API, as `host`, `host:port` or `https://host:port`. The port defaults to 6443.",
    ),
  floatingAddress: floatingAddress
    .optional()
    .describe(
      "A spare IPv4 address on the control-plane nodes' segment, which one of them holds at a time.",
    ),
  extraSans: listOf(subjectName)
    .transform((names) => names.toSorted())
    .prefault([])
    .describe("More names and addresses, IPv6 too, for the API servers' certificates."),
  listen: z
    .enum(["cluster", "all"])
    .prefault("cluster")
    .describe("Whether API servers listen on the node's `address` only, or on all its addresses."),
  tunnelPort: wholeNumber(1024, 65535)
    .optional()
    .describe(
      "The port on your own machine that leads to the API through `ssh.bastion`. Without one, the cluster's identity picks one from 20000 to 29999.",
    ),
});
