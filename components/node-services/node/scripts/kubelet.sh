# The driver of the kubelet. Settings: VERSION, API_URL, HEALTH_URL, and LOCK_FILE if it has one.
source "$KEELSON/bin/node/service-gate.sh"
source "$KEELSON/bin/host/download.sh"
source "$KEELSON/bin/host/own-drain.sh"
source "$KEELSON/bin/node/kubelet-checks.sh"
source "$KEELSON/bin/node/reservation.sh"
SERVICE=kubelet
logind_folder=/etc/systemd/logind.conf.d

# Opening the lock file to try it would make a running kubelet give way.
waits_for_lock() {
  [[ -n ${LOCK_FILE-} ]] &&
    grep -qE -- "-> FLOCK +ADVISORY +WRITE +$(systemctl show --property MainPID --value kubelet) " /proc/locks
}

unhealthy_reason() {
  if waits_for_lock; then echo "waits for the lock on $LOCK_FILE"; else echo "is not healthy"; fi
}

# logind reads its limit on the delay of a shutdown only when told to.
reload_logind() {
  if systemctl --quiet is-active systemd-logind; then systemctl kill --signal HUP systemd-logind; fi
}

restart() {
  if [[ -d $logind_folder ]]; then reload_logind; fi
  restart_service
}

prepare() {
  if waits_for_lock; then
    fail "Another process holds $LOCK_FILE; lslocks names it. Let it finish, then run pulumi up again."
  fi
  size_reservation
  require_pods_to_fit
  download kubelet
  add_program kubelet /usr/local/bin/kubelet restart
  # The kubelet watches this folder only if it exists when it starts; otherwise it polls.
  (umask 022 && mkdir -p /etc/kubernetes/manifests)
}

# /healthz answers before the container manager has started, and bad settings often fail there.
# That manager's last step opens the device plugins' socket.
started() {
  is_running && curl --fail --silent --show-error --noproxy '*' --max-time 5 "$HEALTH_URL" &&
    [[ -n $(ss --no-header --unix --listening src /var/lib/kubelet/device-plugins/kubelet.sock) ]]
}

is_unknown_to_the_api() {
  local pki=/etc/kubernetes/pki
  [[ $(curl --silent --output /dev/null --write-out '%{http_code}' --noproxy '*' --max-time 2 --cacert "$pki/ca.crt" \
    --cert "$pki/kubelet.crt" --key "$pki/kubelet.key" "$API_URL/api/v1/nodes/$NODE_NAME") == 404 ]]
}

healthy() { started && ! is_unknown_to_the_api; }

# A kubelet registers its Node only when it starts.
revive() {
  if is_unknown_to_the_api; then restart; else start_service; fi
}

changes_minor() { [[ $(minor_of "$VERSION") != "$(minor_of "$(applied_setting kubelet VERSION)")" ]]; }

# Kubernetes supports a new minor version or resource policy only on a node without pods.
needs_drain() { changes_minor || changes_resource_policy; }

drain_if_needed() {
  if changes_resource_policy; then
    drain_own_node controlled_pods
  elif changes_minor; then
    # The drain mostly waits. If this fails, before_swap tries again and says why.
    pin_static_pods &>/dev/null &
    drain_own_node pods_before_kubelet_upgrade
    wait $! || true
  fi
}

before_swap() {
  clear_checkpoints
  pin_static_pods
}

# A kubelet of another version would take the static pods for new ones, and restart them all at once.
pin_static_pods() {
  local manifest
  is_applied kubelet && [[ $VERSION != "$(applied_setting kubelet VERSION)" ]] || return 0
  for manifest in "$KEELSON"/units/*/good/files/etc/kubernetes/manifests/*.yaml; do
    if [[ -e $manifest ]]; then call_driver "$(basename "$manifest" .yaml)" pin_uid; fi
  done
}

# Only a program that is not the one installed has to be asked, which is slow.
report() {
  local program running=''
  fact version kubernetes "$VERSION"
  program=/proc/$(systemctl show --property MainPID --value kubelet)/exe || true
  if [[ ! $program -ef /usr/local/bin/kubelet ]] || ! is_same_file {"$SET/files",}/usr/local/bin/kubelet; then
    running=$(timeout 10 "$program" --version | first_version) || true
  fi
  fact version kubelet "${running:-$VERSION}"
  report_reservation
}

# It would take away the mark of a hibernation that has begun.
run_own_scripts() { [[ -e $KEELSON/asleep ]] || bash "$KEELSON/bin/node/kubelet-start.sh"; }

remove() {
  stop_service
  rm -f "$probe_manifest"
  [[ -d $logind_folder ]] || return 0
  # The kubelet writes the first by itself.
  rm -f "$logind_folder"/{99-kubelet,zz-keelson}.conf
  rmdir --ignore-fail-on-non-empty "$logind_folder"
  reload_logind
}
