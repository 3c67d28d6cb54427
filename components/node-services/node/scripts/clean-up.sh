# Removes what pods leave on a host.

mounts_below() {
  findmnt --raw --noheadings --output TARGET | awk -v below="$1/" 'index($0, below) == 1' | tac
}

# empty_folder FOLDER [KEPT_NAME]: it may be a disk of its own, so it stays. Volumes mounted below it
# hold users' data, and `find -xdev` would enter those that come from the same file system.
empty_folder() {
  [[ -d $1 ]] || return 0
  local folder mounts mount
  folder=$(realpath "$1")
  mounts=$(mounts_below "$folder")
  while read -r mount; do
    if [[ -n $mount ]]; then timeout 30 umount "$(printf '%b' "$mount")" || true; fi
  done <<<"$mounts"
  mounts=$(mounts_below "$folder")
  [[ -z $mounts ]] || fail "Could not unmount $mounts, so $1 was kept. Free it, then run this again."
  (cd "$folder" && find . -xdev -mindepth 1 ! -path "./${2-}" ! -path "./${2-}/*" -delete)
}

remove_pods() {
  has crictl && systemctl start containerd 2>/dev/null || return 0
  local remove=(crictl --timeout 60s rmp --all --force) stand_in=/etc/cni/net.d/00-keelson-teardown.conflist removed=true
  "${remove[@]}" &>/dev/null && return
  # A user's CNI may need the API, which is gone, to release a pod. containerd uses the first file.
  if [[ $POD_NETWORK == none ]]; then
    echo '{ "cniVersion": "1.0.0", "name": "teardown", "plugins": [{ "type": "loopback" }] }' >"$stand_in"
  fi
  wait_for 60 "${remove[@]}" || removed=false
  rm -f "$stand_in"
  $removed || fail "Could not remove the pods. Run this again."
}

remove_proxy_rules() {
  local tool rules family
  for tool in ip{,6}tables-{nft,legacy}; do
    rules=$("$tool-save" 2>/dev/null) || continue
    if grep -qE '(KUBE|CNI)-' <<<"$rules"; then grep -vE '(KUBE|CNI)-' <<<"$rules" | "$tool-restore"; fi
  done
  for family in ip ip6; do nft delete table "$family" kube-proxy 2>/dev/null || true; done
}
