# The stack's proxy, as the set that use_egress took has it.
# shellcheck disable=SC2154 # egress.sh sets egress.

# proxy_variable NAME: what containerd gets for it, or nothing.
proxy_variable() {
  [[ -n $egress ]] || return 0
  grep -sh "^$1=" "$egress/etc/containerd"/proxy{,-nodes,-login}.env | tail -n 1 | cut -d = -f 2- || true
}

# For apt and dnf, unless their own configuration names a proxy. Call it in a subshell.
export_proxy() {
  [[ -n $(proxy_variable HTTPS_PROXY) ]] || return 0
  http_proxy=$(proxy_variable HTTP_PROXY) https_proxy=$(proxy_variable HTTPS_PROXY) no_proxy=$(proxy_variable NO_PROXY)
  export http_proxy https_proxy no_proxy
}
