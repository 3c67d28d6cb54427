# The driver of an API server. Settings: OTHER_HEALTH_URLS.
source "$KEELSON/bin/host/static-pod.sh"
source "$KEELSON/bin/host/etcd-secrets.sh"
source "$KEELSON/bin/control-plane/api-checks.sh"
source "$KEELSON/bin/control-plane/kept-issuers.sh"
source "$KEELSON/bin/control-plane/stale-tokens.sh"
source "$KEELSON/bin/host/timers.sh"
source "$KEELSON/bin/host/systemd-drift.sh"
source "$KEELSON/bin/host/pull-ahead-service.sh"
revocation_job=keelson-revocations

# A Secret that no key opens would keep every API server from becoming ready.
require_keys_in_use() {
  local next=$SET/files missing
  is_applied "$UNIT" && grep -qvxFf <(keys_of "$next") <(keys_of "${SET%/*}/good/files") || return 0
  missing=$(missing_keys "$next" ask_own_member)
  [[ -z $missing ]] || fail "Secrets are still stored under the key $missing. Set rotation.encryptionKey back, and run pulumi up."
}

changes_image() { is_applied "$UNIT" && [[ $IMAGE != "$(applied_setting "$UNIT" IMAGE)" ]]; }

prepare() {
  prepare_pod
  # An API server that cannot reach etcd exits, and the kubelet then backs off from it.
  wait_for 120 is_up etcd ||
    fail "etcd has no quorum on $NODE_NAME. Check that the control-plane nodes reach each other on ports 2379 and 2380."
  keep_issuers
  require_keys_in_use
  repair_systemd_drift "$revocation_job.timer"
  if changes_image; then bash "$KEELSON/bin/etcd/ctl.sh" snapshot-before "kubernetes-$VERSION"; fi
}

# The last good files may be older than that file.
build_authorization_file() {
  local authorizers=$SET/files/etc/kubernetes/apiserver/authorizers.json
  if [[ -e $authorizers ]]; then bash "$KEELSON/bin/revocation/build.sh" "$authorizers"; fi
}

# The host has little else to do while the old server hands its clients over.
before_swap() {
  note_old_pod
  build_authorization_file
  if changes_image; then start_pulling_ahead --all; fi
}

restart() {
  restart_pod
  reload
}

reload() { apply_timers "$revocation_job"; }

remove() { stop_jobs "$revocation_job"; }

report() {
  report_version
  report_old_tokens || true
  systemd_drift "$revocation_job.timer" | report_drift
}

another_server_is_ready() {
  local url
  for url in $OTHER_HEALTH_URLS; do answers "$url" && return; done
  return 1
}

require_spare() {
  is_serving || return 0
  [[ -z $OTHER_HEALTH_URLS ]] || wait_for 60 another_server_is_ready ||
    fail "No other API server is ready. Repair them first."
}
