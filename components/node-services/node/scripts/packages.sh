# shellcheck shell=bash
# Installs the distribution's tools that minimal images lack.

missing_packages() {
  local program debian rhel
  while read -r program debian rhel; do
    if has "$program"; then continue; fi
    if has apt-get; then echo "$debian"; else echo "$rhel"; fi
  done < <(required_programs)
}

# Each line: a program, its Debian package, its RHEL package.
required_programs() {
  cat <<'TABLE'
curl curl curl
ethtool ethtool ethtool
gzip gzip gzip
ip iproute2 iproute
iptables iptables iptables-nft
jq jq jq
modprobe kmod kmod
nft nftables nftables
openssl openssl openssl
sysctl procps procps-ng
tar tar tar
TABLE
  has apt-get || return 0
  echo update-ca-certificates ca-certificates
  # With AppArmor on, containerd starts no container until it can load a profile.
  if grep -qs Y /sys/module/apparmor/parameters/enabled; then echo apparmor_parser apparmor; fi
}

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
