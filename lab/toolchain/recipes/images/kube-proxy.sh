# shellcheck shell=bash
add_base
add_kubernetes_program kube-proxy
for program in conntrack nft xtables-nft-multi; do add_debian_program "/usr/sbin/$program"; done
for name in ip{,6}tables{,-nft}{,-save,-restore}; do ln -s xtables-nft-multi "usr/sbin/$name"; done
cp "$PARTS/etc/protocols" etc/

# iptables loads each match and target at run time.
extensions=$(cd "$PARTS" && echo usr/lib/*/xtables)
mkdir -p "$extensions"
cp -a "$PARTS/$extensions/." "$extensions"
for extension in "$extensions"/libxt_{conntrack,hashlimit,statistic}.so; do
  add_libraries_of "/$extension"
done

chroot . /usr/sbin/iptables --version
chroot . /usr/sbin/nft --version
chroot . /usr/local/bin/kube-proxy --version
