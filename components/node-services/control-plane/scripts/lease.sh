# The check that the controller manager and the scheduler share. One that stands by is healthy with any credential.

can_take_lease() {
  local answer review='{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "spec": {"resourceAttributes":
    {"verb": "update", "group": "coordination.k8s.io", "resource": "leases", "namespace": "kube-system", "name": "'$UNIT'"}}}'
  answer=$(echo "$review" | kubectl --kubeconfig "/etc/kubernetes/${UNIT#kube-}.conf" --cache-dir "$KEELSON/kubectl-cache" \
    --request-timeout 10s create --raw /apis/authorization.k8s.io/v1/selfsubjectaccessreviews --filename -) &&
    [[ $answer == *'"allowed":true'* ]] && return
  fail "$UNIT on $NODE_NAME cannot take its lease with the credential that it has."
}

# is_noticed COLLECTION CONDITION OBJECT: makes the object if it is missing, and tests it with jq.
is_noticed() {
  local object
  object=$(admin get --request-timeout 10s --raw "$1/keelson-probe" 2>/dev/null) ||
    object=$(echo "$3" | admin create --request-timeout 10s --raw "$1" --filename -) || return 1
  echo "$object" | jq --exit-status "$2" >/dev/null
}

# delete_probe COLLECTION
delete_probe() { admin delete --request-timeout 10s --raw "$1/keelson-probe" &>/dev/null || true; }
