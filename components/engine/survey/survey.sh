# shellcheck shell=bash
# Usage: bash -s SSH_CONNECTION
# Describes the host and changes nothing. Sent after base.sh, file-set.sh, expiry.sh, resolver.sh and strays.sh.

survey_system() {
  # shellcheck source=/dev/null
  (source /etc/os-release && fact os "${PRETTY_NAME:-$ID}" "$ID ${ID_LIKE-}")
  fact architecture "$(uname -m)"
  if [[ -d /run/systemd/system ]]; then fact has systemd; fi
  if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then fact has cgroup-v2; fi
  if mountpoint -q /var/lib/etcd; then fact has etcd-disk; fi
  if [[ -d /run/xtables.lock ]]; then fact has xtables-lock-folder; fi
  if systemctl --quiet is-active firewalld || grep -qsx ENABLED=yes /etc/ufw/ufw.conf; then
    fact has firewall
    if [[ $(ufw status 2>/dev/null) == *LIMIT* ]]; then fact has connection-limit; fi
  elif [[ $(nft --terse list chains 2>/dev/null) =~ hook\ (input|forward)[^$'\n']*policy\ drop ]]; then
    fact has unknown-firewall
  fi
}

survey_free_space() {
  local blocks size least='' folder=$KEELSON
  [[ -d $folder ]] || folder=${folder%/*}
  while read -r blocks size; do
    if [[ -z $least ]] || ((blocks * size < least)); then least=$((blocks * size)); fi
  done < <(stat --file-system --format '%f %S' "$folder" /etc)
  if [[ -n $least ]]; then fact free-space $((least >> 10)); fi
}

survey_network() {
  local value protocol socket owner
  for value in $(nameservers "$(resolver_file)"); do fact nameserver "$value"; done
  has ip || return 0
  for value in $(ip -oneline address | awk '$3 == "inet" || / scope global / { sub(/\/.*/, "", $4); print $4 }'); do
    fact address "$value"
  done
  for value in $({ ip -4 -oneline route && ip -6 -oneline route; } 2>/dev/null | awk '$1 ~ /[.:]/ && !/ via / { print $1 }'); do
    fact segment "$value"
  done
  ss --no-header --listening --numeric --processes --tcp --udp | while read -r protocol _ _ _ socket _ owner; do
    owner=${owner#*\"}
    fact listener "$protocol" "${socket##*:}" "${owner%%\"*}"
  done
}

survey_other_installations() {
  local path service
  for path in /etc/kubernetes/{kubelet.conf,pki/ca.crt,manifests/*} /var/lib/etcd/member /var/lib/{k0s,rancher}; do
    if [[ -e $path ]]; then fact foreign-file "$path"; fi
  done
  if [[ -e /root/.kube/config ]]; then fact has root-kubeconfig; fi
  for path in /etc/cni/net.d/*.{conf,conflist,json}; do
    if [[ -e $path ]]; then fact has cni-config; fi
  done
  for service in containerd kubelet; do
    if systemctl cat "$service" >/dev/null 2>&1; then fact foreign-service "$service"; fi
  done
  systemctl cat containerd >/dev/null 2>&1 || return 0
  facts containerd-user < <(containerd_users)
  # Without containerd.takeOver the host is refused, and no warning shows.
  fact warning "the host's own containerd is stopped, and its files and data are set aside until this node is removed."
}

# facts KEY <VALUES
facts() {
  local value
  while IFS= read -r value; do fact "$1" "$value"; done
}

# facts_in FILE KEY
facts_in() { if [[ -e $1 ]]; then facts "$2" <"$1"; fi; }

# A change goes on after its run was killed, and no fact holds until it ends.
await_changes() {
  local file deadline=$((SECONDS + 20))
  for file in "$KEELSON"/units/*/lock; do
    if [[ ! -e $file ]] || flock --shared --nonblock 0 <"$file"; then continue; fi
    fact busy "$(basename "${file%/*}")"
    flock --shared --wait $((deadline > SECONDS ? deadline - SECONDS : 0)) "$file" true || true
  done
}

# read_setting FILE NAME: sets $value, which is empty if there is none. Every process slows a preview.
read_setting() {
  local name
  [[ -e $1 ]] && while IFS='=' read -r name value; do
    if [[ $name == "$2" ]]; then value=${value//\'/} && return; fi
  done <"$1"
  value=''
}

survey_unit() {
  local folder=$KEELSON/units/$1 path end effect value history=()
  [[ -e $folder/good/digest ]] || return 0
  if [[ -e $folder/history ]]; then mapfile -t history <"$folder/history"; fi
  fact unit "$1" "$(<"$folder/good/digest")" "${history[*]:${#history[@]} > 100 ? -100 : 0}"
  if [[ -e $folder/good/fingerprint ]]; then fact fingerprint "$1" "$(<"$folder/good/fingerprint")"; fi
  read_setting "$folder/good/files$KEELSON/settings/$1.env" ROTATION
  fact rotation "$1" "$value"
  read_setting "$folder/good/files$KEELSON/settings/$1.env" VERSION
  if [[ -n $value ]]; then fact applied-version "$1" "$value"; fi
  while read -r path end; do fact expiry "$path" "$end"; done < <(expiries "$1")
  if [[ $1 == kubelet && -e $KEELSON/vacated ]]; then fact drift "$1" "the node was left cordoned" none; fi
  if [[ -e $folder/good/files/etc/kubernetes/manifests/$1.yaml ]]; then
    while read -r path; do
      fact drift "$1" "${path##*/} is a second manifest, and is moved to $BACKUPS" restart
    done < <(stray_manifests "$1")
  fi
  if [[ -e $folder/swapping ]]; then fact drift "$1" "a change to $1 was left unfinished" restart; fi
  while read -r path _ effect; do
    if [[ -e $path ]]; then
      fact drift "$1" "${path##*/} was edited on the host" "$effect"
    else
      fact drift "$1" "${path##*/} was deleted from the host" "$effect"
    fi
  done < <(differences "$folder/good")
  if [[ -e $folder/good/files$KEELSON/settings/$1.env ]]; then survey_health "$1"; fi
}

# A healthy Unit says nothing of its health, so only a check that ends well shows that it is.
survey_health() {
  local answer status=0
  answer=$(timeout 45 bash "$KEELSON/bin/host/unit-health.sh" "$1" 2>/dev/null) || status=$?
  [[ -z $answer ]] || echo "$answer"
  if ((status == 0)) || [[ $answer =~ fact.(ailment|unknown) ]]; then return; fi
  if ((status == 124)); then
    fact unknown "$1" "gave no answer to its health check"
  else
    fact unknown "$1" "could not be checked, since unit-health.sh ended with status $status"
  fi
}

# What a control-plane host remembers of the others, which needs neither etcd nor the API.
survey_peers() {
  local name address value
  read_setting "$KEELSON/settings/etcd.env" OTHER_ENDPOINTS
  fact etcd-peers "$value"
  facts rostered < <(cut -s -d '"' -f 2 "$KEELSON/units/roster/good/files$KEELSON/roster.json" 2>/dev/null)
  [[ -e $KEELSON/pod-network.nodes ]] || return 0
  while read -r name address _; do fact node "$name" "$address"; done <"$KEELSON/pod-network.nodes"
}

survey_node() {
  local folder key value
  survey_renewal
  await_changes
  fact claim "$(<"$KEELSON/claim")"
  while IFS='=' read -r key value; do
    fact setting "$key" "${value//\'/}"
  done < <(cat "$KEELSON/units/scripts/good/files$KEELSON/node.env" 2>/dev/null)
  if [[ $(nft --terse list chains 2>/dev/null) =~ KUBE-PROXY-CANARY|table\ ip\ kube-proxy ]]; then fact has proxy-rules; fi
  for folder in "$KEELSON"/trials/*; do [[ ! -e $folder/unfinished ]] || fact has "unfinished-trial/${folder##*/}"; done
  read_setting "$KEELSON/settings/balancer.env" BACKENDS
  for value in ${value//,/ }; do fact backend "$value"; done
  read_setting "$KEELSON/settings/pod-network.env" POD_MTU
  fact pod-mtu "$value"
  facts_in "$KEELSON/units/reboot/done" reboot
  facts_in "$KEELSON/units/restore/done" restored
  facts_in "$KEELSON/units/restore/seeded" seeded
  facts_in "$KEELSON/asleep" sleep
  facts_in "$KEELSON/release" release
  facts staged < <(ls "$KEELSON/credentials" 2>/dev/null)
  facts installer < <(sha256sum "$KEELSON"/installers/* 2>/dev/null | sed -nE 's|^(.{16}).*/\1$|\1|p')
  if [[ -e $KEELSON/settings/etcd.env ]]; then survey_peers; fi
  RUNNING_PODS=$(timeout 10 bash "$KEELSON/bin/host/running-pods.sh" 2>/dev/null) || true
  export RUNNING_PODS
  # Not side by side, since these lines are too long for one write.
  for folder in "$KEELSON"/units/*; do survey_applied_files "${folder##*/}"; done
  survey_trusted_keys
  for folder in "$KEELSON"/units/*; do survey_unit "${folder##*/}" & done
  wait
}

survey() {
  survey_system
  survey_free_space
  survey_network
  # They outlive a teardown.
  facts snapshot < <(ls "$BACKUPS/snapshots" 2>/dev/null)
  fact arrival "$(cut -d ' ' -f 3 <<<"${1-}")"
  if [[ -e $KEELSON/claim ]]; then survey_node; else survey_other_installations; fi
  fact clock "$(date +%s)"
}

# In one piece, since each line would else be a packet for the program to decrypt.
{
  answer=$(set -e && survey "$@")
  echo "$answer"
} </dev/null
