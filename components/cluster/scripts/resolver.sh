# Finds the resolver file that pods should inherit.

nameservers() { awk '$1 == "nameserver" { print $2 }' "$1" 2>/dev/null || true; }

# Inside a pod, systemd-resolved's stub address would be the pod itself.
resolver_file() {
  local upstream=/run/systemd/resolve/resolv.conf
  if [[ $(nameservers /etc/resolv.conf) == *127.0.0.5[34]* && -e $upstream ]]; then
    echo "$upstream"
  else
    echo /etc/resolv.conf
  fi
}
