# Lists what the removal of some nodes depends on, and changes nothing. Sent after base.sh and admin.sh.

# list KEY PATH FILTER: one fact, with what the filter makes of each item.
list() {
  local items
  items=$(admin get --request-timeout 20s --raw "/api/v1/$2" | jq --compact-output "[.items[] | $3]")
  fact "$1" "$items"
}

# inventory NODE...
inventory() {
  local node
  list nodes nodes '{ name: .metadata.name, labels: (.metadata.labels // {}),
    isReady: any(.status.conditions[]?; .type == "Ready" and .status == "True") }'
  list volumes persistentvolumes 'select(.status.phase == "Bound") | { name: .metadata.name,
    claim: "\(.spec.claimRef.namespace)/\(.spec.claimRef.name)", isFolder: ((.spec.local // .spec.hostPath) != null),
    terms: (.spec.nodeAffinity.required.nodeSelectorTerms // []) }'
  for node; do
    # shellcheck disable=SC2016 # It is jq's variable.
    list pods "pods?fieldSelector=spec.nodeName=$node" '.metadata as $pod | { node: .spec.nodeName, name: "\($pod.namespace)/\($pod.name)",
      claims: [.spec.volumes[]?.persistentVolumeClaim.claimName // empty | "\($pod.namespace)/\(.)"],
      lacksController: (.status.phase == "Succeeded" or .status.phase == "Failed" or $pod.deletionTimestamp
        or $pod.annotations["kubernetes.io/config.mirror"] or any($pod.ownerReferences[]?; .controller) | not) }'
  done
  fact complete true
}
