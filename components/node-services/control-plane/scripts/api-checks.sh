# What users and pods ask of this host's API server (host/checks.sh).
source "$KEELSON/bin/host/probe-pod.sh"
source "$KEELSON/bin/control-plane/identity-checks.sh"
own_server=${HEALTH_URL%/*}
system_namespace=/api/v1/namespaces/kube-system

# ask_own_server VERB PATH [FLAG...]
ask_own_server() { admin --server "$own_server" --request-timeout 10s "$1" --raw "${@:2}"; }

# status_of PATH CURL_ARGUMENT...
status_of() {
  curl --silent --output /dev/null --write-out '%{http_code}' --noproxy '*' --max-time 10 \
    --cacert /etc/kubernetes/pki/ca.crt "${@:2}" "$own_server$1"
}

# A Secret, so that encryption is tried as well.
stores_objects() {
  local status=0 secret=$system_namespace/secrets/keelson-probe
  echo '{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keelson-probe"}}' |
    ask_own_server create "${secret%/*}" --filename - >/dev/null && ask_own_server get "$secret" >/dev/null || status=$?
  ask_own_server delete "$secret" &>/dev/null || status=$?
  ((status == 0)) || fail "An admin cannot write, read and delete a Secret through the API server on $NODE_NAME."
}

admits_pods() {
  probe_pod keelson-probe | ask_own_server create "$system_namespace/pods?dryRun=All" --filename - >/dev/null ||
    fail "The API server on $NODE_NAME admits no new pod."
}

new_token() {
  echo '{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": {"expirationSeconds": 86400}}' |
    ask_own_server create "$system_namespace/serviceaccounts/default/token" --filename - | jq --exit-status --raw-output .status.token
}

# As an argument of curl, the token would show in the process list.
knows_token() { [[ $(echo "Authorization: Bearer $1" | status_of /api --header @-) == 200 ]]; }

accepts_held_token() { knows_token "$1" || fail "The API server on $NODE_NAME refuses the tokens that running pods hold."; }

accepts_new_token() {
  local token
  token=$(new_token) && knows_token "$token" && return
  fail "The API server on $NODE_NAME issues no token that it accepts."
}

serves_kubelets() {
  local pki=/etc/kubernetes/pki
  [[ $(status_of "/api/v1/nodes/$NODE_NAME" --cert "$pki/kubelet.crt" --key "$pki/kubelet.key") == 200 ]] ||
    fail "The API server on $NODE_NAME does not let a kubelet read its Node."
}

reaches_kubelets() {
  ask_own_server get "/api/v1/nodes/$NODE_NAME/proxy/healthz" >/dev/null ||
    fail "The API server on $NODE_NAME cannot call a kubelet, so kubectl logs and exec would fail."
}

reaches_metrics() {
  ask_own_server get /apis/metrics.k8s.io/v1beta1 >/dev/null || fail "The API server on $NODE_NAME cannot call metrics-server."
}

checks() {
  local token
  printf '%s\n' stores_objects admits_pods serves_kubelets
  if token=$(new_token || new_token); then echo "accepts_held_token $token"; fi
  identity_checks
  has_new_settings || return 0
  printf '%s\n' accepts_new_token "check_within 30 reaches_kubelets"
  if (reaches_metrics); then echo reaches_metrics; fi
}
