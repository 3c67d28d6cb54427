# Turns the ConfigMap of addresses and then the API's Nodes into the lines of nodes.sh.
# A kubelet writes its own Node, so only the stack file says which nodes there are, and where.
include "ranges";

def rule($whole; $size): select($whole != "") | { whole: ($whole | parsed), size: ($size | tonumber) };
def share($rule): select(is_share_of($rule.whole; $rule.size));

# It limits only the packets to and from its own node.
def mtu: .metadata.labels["keelson.io/mtu"] // "" | if test("\\A[1-9][0-9]{2,4}\\z") then . else "65535" end;

# A kubelet can register with a range of its choice, but never change one. So the older Node is right.
def first_claims(claim): group_by(claim) | map(if .[0] | claim then min_by(.created) else .[] end);

(input.data // {}) as $addresses
| [rule($ipv4; $ipv4_size), rule($ipv6; $ipv6_size)] as [$ipv4_rule, $ipv6_rule]
| [
    input.items[]
    | ($addresses[.metadata.name] // empty | split(" ")) as [$address, $ipv6_address]
    | {
        created: .metadata.creationTimestamp,
        ipv4: ([.metadata.name, $address, (.spec.podCIDR | share($ipv4_rule)), mtu] | select(length == 4)),
        ipv6: [select($ipv6_rule and $ipv6_address) | .spec.podCIDRs[1] | share($ipv6_rule) | $ipv6_address, .]
      }
  ]
| first_claims(.ipv4[2])
| first_claims(.ipv6[1])
| map(.ipv4 + .ipv6) | sort[] | join(" ")
