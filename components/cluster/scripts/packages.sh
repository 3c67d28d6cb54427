# The distribution's tools that minimal images lack. It sources nothing, since `keelson bundle` sends it.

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
