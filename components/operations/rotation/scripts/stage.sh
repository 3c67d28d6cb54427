# The driver that brings the cluster's objects in line with the keys of its API servers. Each piece
# of work first looks whether it is needed, so only the first control-plane host finds any.
# Settings: ROTATION, once a key has been rotated.
source "$KEELSON/bin/host/etcd-secrets.sh"
source "$KEELSON/bin/host/admin.sh"
api_server=$KEELSON/units/kube-apiserver/good/files
published=(--namespace kube-system configmap extension-apiserver-authentication)
# A snapshot may hold the CAs and tokens of any earlier stage.
restored=$KEELSON/units/restore/keys-unchecked

unhealthy_reason() { echo "found Secrets under an old key, or an old CA still published"; }

active_key() { keys_of "$api_server" | sed -n 1p; }

has_two_keys() { (($(keys_of "$api_server" | wc -l) > 1)); }

secrets_are_rewritten() {
  has_two_keys || return 0
  local used
  used=$(keys_in_use ask_own_member) || return 1
  [[ -z $used || $used == "$(active_key)" ]] || { echo "Secrets are stored under ${used//$'\n'/ and }." && return 1; }
}

# An API server stores even an unchanged Secret again if it read it with another key. `kubectl replace`
# would overwrite what `kubectl apply` remembers. One that was deleted meanwhile fails here, and needs nothing.
rewrite_secrets() {
  secrets_are_rewritten >/dev/null && return
  admin get secrets --all-namespaces --output json |
    jq '.items[] | { apiVersion, kind, metadata: (.metadata | { namespace, name }) }' |
    admin patch --filename - --type merge --patch '{}' 2>&1 >/dev/null | tail -n 5 || true
  secrets_are_rewritten
}

# API servers add their CAs to those that metrics-server and the like trust, and never remove one.
authorities_patch() {
  admin get "${published[@]}" --request-timeout 10s --output json | jq --compact-output \
    --rawfile client "$api_server/etc/kubernetes/pki/ca.crt" --rawfile proxy "$api_server/etc/kubernetes/pki/front-proxy-ca.crt" '
    def certificates: [gsub("\\s"; "") | splits("-----[A-Z]*-----") | select(. != "")] | sort;
    .data as $data | { "client-ca-file": $client, "requestheader-client-ca-file": $proxy }
    | with_entries(select((.value | certificates) != ($data[.key] // "" | certificates)))
    | select(length > 0) | { data: . }'
}

publishes_current_authorities() {
  local patch
  patch=$(authorities_patch) && [[ -z $patch ]]
}

publish_authorities() {
  local patch
  patch=$(authorities_patch) || return 1
  [[ -z $patch ]] || admin patch "${published[@]}" --request-timeout 10s --type merge --patch "$patch"
}

# is_accepted <BASE64_TOKEN: prints true or false.
is_accepted() {
  jq --raw-input '{ apiVersion: "authentication.k8s.io/v1", kind: "TokenReview", spec: { token: @base64d } }' |
    admin create --raw /apis/authentication.k8s.io/v1/tokenreviews --filename - | jq '.status.authenticated // false'
}

# The controller manager fills in a token that is missing. One that still works must stay: its
# holder would be locked out at once.
renew_dead_tokens() {
  local list namespace name token verdict
  list=$(admin get secrets --all-namespaces --field-selector type=kubernetes.io/service-account-token --output json |
    jq --raw-output '.items[] | select(.data.token and (.immutable | not) and (.metadata.labels["kubernetes.io/legacy-token-invalid-since"] | not))
      | "\(.metadata.namespace) \(.metadata.name) \(.data.token)"') || return 1
  while read -r namespace name token; do
    [[ -n $name ]] || continue
    verdict=$(is_accepted <<<"$token") || return 1
    [[ $verdict == false ]] || continue
    admin patch secret "$name" --namespace "$namespace" --type merge --patch '{"data": {"token": null}}' </dev/null || return 1
  done <<<"$list"
}

healthy() {
  [[ ! -e $restored ]] || return 1
  [[ -z ${ROTATION-} ]] || { secrets_are_rewritten && publishes_current_authorities; }
}

restart() {
  # A step back may end at the first generation, which has no setting.
  [[ -e $restored || -n ${ROTATION-}$(applied_setting rotation ROTATION 2>/dev/null) ]] || return 0
  wait_for 60 publish_authorities || fail "Could not update kube-system/extension-apiserver-authentication."
  wait_for 60 renew_dead_tokens || fail "Could not renew the Secrets of service-account tokens."
  wait_for 600 rewrite_secrets || fail "Could not store every Secret under the current key. An admission webhook may refuse the update."
  rm -f "$restored"
  if has_two_keys && [[ $SET == */next ]]; then
    bash "$KEELSON/bin/etcd/ctl.sh" snapshot-before "retirement-for-$(active_key)"
  fi
}

revive() { restart; }
