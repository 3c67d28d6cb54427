source "$KEELSON/bin/host/packages.sh"
source "$KEELSON/bin/host/proxy.sh"

install_packages() {
  local packages
  mapfile -t packages < <(missing_packages)
  ((${#packages[@]})) || return 0
  # On first boot cloud-init may still be setting up package sources. Its verdict is not ours to judge.
  if has cloud-init; then timeout 300 cloud-init status --wait >/dev/null || true; fi
  (
    umask 022
    export_proxy
    if has apt-get; then
      export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
      # `update` fails at once on a held lock, whatever the timeout says.
      wait_for 120 apt-get update &&
        wait_for 0 apt-get -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends "${packages[@]}"
    else
      wait_for 0 dnf install --assumeyes "${packages[@]}"
    fi
  ) || fail "Could not install ${packages[*]}. Repair the host's package sources or its route to them, or install them yourself."
}
