# shellcheck disable=SC2016 # The filters name variables of jq.
# Renews the serving certificates of Keelson's workloads. Each Secret has its Deployment's name.
# shellcheck disable=SC2154 # activate.sh sets scratch.
# On a Secret until its pods have restarted, so that the next check ends what was interrupted.
pending=keelson.io/restart-pending

# A line "NAME RESOURCE_VERSION IS_PENDING CERTIFICATE KEY" each, the last two in base64.
serving_secrets() {
  ask_api get '/api/v1/namespaces/kube-system/secrets?labelSelector=keelson.io/feature&fieldSelector=type=kubernetes.io/tls' |
    jq --raw-output --arg pending "$pending" '.items[]
      | "\(.metadata.name) \(.metadata.resourceVersion) \(.metadata.annotations[$pending] != null) \(.data["tls.crt"]) \(.data["tls.key"])"'
}

in_system() { admin --namespace kube-system "$@"; }

# change OBJECT JQ_OBJECT VALUE: this manager's fields are a controller's, and so no drift.
change() {
  in_system patch "$1" --request-timeout 10s --field-manager keelson-renewal --type merge \
    --patch "$(jq --null-input --arg pending "$pending" --arg version "$version" --arg value "$3" "$2")" >/dev/null
}

# restart_pods NAME FILE: its strategy stops no old pod before a new one is ready.
restart_pods() {
  change "deployment/$1" '{ spec: { template: { metadata: { annotations: { "keelson.io/certificate": $value } } } } }' "$(digest_of "$2")"
}

# Whoever can write the Secret must not get a login renewed by it.
is_for_a_service() { [[ $(common_name_of "$1") == *.kube-system.svc && $(extensions_of "$1") != *'Client Authentication'* ]]; }

# renew_secret NAME LEFT WINDOW: from the files serving.crt and serving.key in the scratch folder.
renew_secret() {
  local held=$scratch/serving.crt leaf=$scratch/serving.crt left=$2 window=$3 before
  before=$(in_system get "deployment/$1" --request-timeout 10s --output json)
  if ((left <= window)); then
    leaf=$(set -e && successor_of "$held")
    change "secret/$1" '{ metadata: { resourceVersion: $version, annotations: { ($pending): "true" } }, data: { "tls.crt": $value } }' "$(base64 --wrap 0 "$leaf")"
  fi
  restart_pods "$1" "$leaf"
  # Pods that did not serve before prove nothing against the new certificate.
  if ((left > 0)) && jq --exit-status '.status.availableReplicas > 0' <<<"$before" >/dev/null &&
    ! in_system rollout status "deployment/$1" --timeout "$(turn_seconds "$window")s" >/dev/null; then
    if [[ $leaf != "$held" ]]; then
      change "secret/$1" '{ metadata: { annotations: { ($pending): null } }, data: { "tls.crt": $value } }' "$(base64 --wrap 0 "$held")"
    fi
    change "deployment/$1" '{ spec: { template: { metadata: { annotations: { "keelson.io/certificate": ($value | fromjson) } } } } }' \
      "$(jq '.spec.template.metadata.annotations["keelson.io/certificate"]' <<<"$before")"
    fail "No new pod became ready, so the earlier ones stay."
  fi
  change "secret/$1" '{ metadata: { annotations: { ($pending): null } } }' ''
}

renew_secrets() {
  local list name version is_pending certificate key validity failure left window status
  list=$(serving_secrets)
  while read -r -u 3 name version is_pending certificate key; do
    [[ -n $key ]] || continue
    failure=$(failure_file kubectl "$name")
    base64 --decode <<<"$certificate" >"$scratch/serving.crt"
    validity=$(validity_of "$scratch/serving.crt" 2>/dev/null) || continue
    read -r left window < <(timing_of "${validity% *}" "${validity#* }")
    if ((left > window)) && ! $is_pending; then rm -f "$failure" && continue; fi
    if ((left <= window)); then is_time "$failure" "$left" "$window" || continue; elif is_recent "$failure" $((window / 20)); then continue; fi
    { is_for_a_service "$scratch/serving.crt" && take_lease "$window"; } || continue
    # The list is from before the Lease, and another host may have renewed it since.
    if [[ $(serving_secrets) == *"$name $version "* ]]; then
      base64 --decode <<<"$key" >"$scratch/serving.key"
      attempt status renew_secret "$name" "$left" "$window" 2>"$scratch/output"
      if ((status == 0)); then
        echo "Renewed the certificate of $name."
        rm -f "$failure"
      else
        note_failure "$failure" "$name" "$(last_words "$(<"$scratch/output")")"
      fi
    fi
    release_lease
  done 3<<<"$list"
}
