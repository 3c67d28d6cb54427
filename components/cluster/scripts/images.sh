source "$KEELSON/bin/host/bundle-store.sh"
source "$KEELSON/bin/host/bundle-images.sh"
REGISTRY_LOGINS=/etc/containerd/registry-logins.json

# login_for IMAGE: "USER:PASSWORD" in base64, or nothing.
login_for() {
  [[ -e $REGISTRY_LOGINS ]] || return 0
  jq --raw-output --arg registry "${1%%/*}" '.auths[$registry].auth // ""' "$REGISTRY_LOGINS"
}

# pull_image IMAGE: tries again for a while, since registries drop and throttle requests.
pull_image() {
  local attempt output login
  # It has said what it could not load, and the registry may still have that.
  load_bundled_images || true
  if has_image "$1"; then return; fi
  login=$(login_for "$1")
  for attempt in 1 2 3; do
    # As an argument, the login would show in the process list.
    if output=$(CRICTL_AUTH=$login timeout 900 crictl pull "$1" 2>&1); then return; fi
    # A host with a bundle probably has no route, and each try may take a minute to show that.
    if has_bundle && [[ $output == *"dial tcp"* ]]; then break; fi
    if ((attempt < 3)); then sleep "$attempt"; fi
  done
  tail -n 1 <<<"$output"
  fail "Could not pull $1. Check the version, the host's route to that registry and images.credentials, or set mirrors.registries. $(bundle_advice)"
}
