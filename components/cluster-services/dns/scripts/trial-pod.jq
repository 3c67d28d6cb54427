# Makes the trial pod from a request. $node has the pod that it is compared with.
.workloads[].template
| .metadata.generateName = "\(.spec.serviceAccountName)-trial-"
# It keeps the other labels, by which users' NetworkPolicies know DNS.
| .metadata.labels |= del(.["maintenance.keelson.io/restart"]) + { "keelson.io/dns-trial": "true" }
| .spec |= del(.topologySpreadConstraints) + {
    serviceAccountName: "keelson-dns-trial",
    # Nothing sets this condition, so the Service never sends the pod a query.
    readinessGates: [{ conditionType: "keelson.io/takes-queries" }],
    activeDeadlineSeconds: 900,
    # Each node has resolvers of its own.
    affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [
      { weight: 100, preference: { matchFields: [{ key: "metadata.name", operator: "In", values: [$node] }] } }
    ] } }
  }
| { apiVersion: "v1", kind: "Pod" } + .
