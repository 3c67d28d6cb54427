# The cached node list: a line "NAME ADDRESS POD_RANGE MTU" each, and then, in dual stack,
# "IPV6_ADDRESS IPV6_POD_RANGE".
nodes=$KEELSON/pod-network.nodes

node_addresses() { awk '{ print $2 }' "$nodes" | sort -u; }
