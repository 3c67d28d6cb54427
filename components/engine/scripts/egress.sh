# shellcheck shell=bash
# How scripts reach what is outside the cluster: through the stack's proxy, and trusting its mirrors'
# CA. Both are files of the runtime Unit. Only curl and the package manager learn of them, and each
# curl that stays in the cluster says --noproxy.
curl_folder=$KEELSON/curl

# use_egress SET: takes them from this set of the runtime Unit, in place of any other.
use_egress() {
  egress=$1/files
  if [[ ${CURL_HOME-} == "$KEELSON"/* ]]; then unset CURL_HOME; fi
  forget_mirror_authority
  if [[ -e $egress$curl_folder/.curlrc ]]; then export CURL_HOME=$egress$curl_folder; fi
  if [[ -e $egress$curl_folder/ca.crt ]]; then export CURL_CA_BUNDLE=$egress$curl_folder/ca.crt; fi
}

forget_mirror_authority() {
  if [[ ${CURL_CA_BUNDLE-} == "$KEELSON"/* ]]; then unset CURL_CA_BUNDLE; fi
}

# proxy_variable NAME: what containerd gets for it, or nothing.
proxy_variable() {
  grep -sh "^$1=" "$egress/etc/containerd"/proxy{,-nodes,-login}.env | tail -n 1 | cut -d = -f 2- || true
}

# For apt and dnf, unless their own configuration names a proxy. Call it in a subshell.
export_proxy() {
  [[ -n $(proxy_variable HTTPS_PROXY) ]] || return 0
  http_proxy=$(proxy_variable HTTP_PROXY) https_proxy=$(proxy_variable HTTPS_PROXY) no_proxy=$(proxy_variable NO_PROXY)
  export http_proxy https_proxy no_proxy
}
