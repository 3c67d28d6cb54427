# Adds to the runtime's staged set what egress.sh hands to curl. Settings: PROXY_PROBE_URL, with a proxy.
# shellcheck disable=SC2154 # egress.sh sets curl_folder.
source "$KEELSON/bin/host/proxy.sh"

# stage_for_curl NAME <CONTENT
stage_for_curl() {
  mkdir -p "$SET/files$curl_folder"
  cat >"$SET/files$curl_folder/$1"
  echo "$curl_folder/$1 600 none" >>"$SET/index"
}

host_roots() {
  local file
  for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
    if [[ -e $file ]]; then cat "$file" && return; fi
  done
}

stage_curl_settings() {
  local proxy authority=$SET/files/etc/containerd/mirror-ca.crt
  proxy=$(proxy_variable HTTPS_PROXY)
  # As an argument, the proxy's login would show in the process list.
  if [[ -n $proxy ]]; then
    printf 'proxy = "%s"\nnoproxy = "%s"\n' "$proxy" "$(proxy_variable NO_PROXY)" | stage_for_curl .curlrc
  fi
  # A mirror may redirect to a public server.
  if [[ -e $authority ]]; then { cat "$authority" && host_roots; } | stage_for_curl ca.crt; fi
  use_egress "$SET"
}

# proxy_of SET
proxy_of() { (use_egress "$1" && proxy_variable HTTPS_PROXY); }

# A node that has all it needs would show a wrong proxy only at some later pull. Only new settings are
# tried, so that an outage holds up no other change, and only the proxy's own faults count.
try_proxy() {
  [[ -n ${PROXY_PROBE_URL-} && $(proxy_of "$SET") != "$(proxy_of "${SET%/*}/good")" ]] || return 0
  local answer status=0
  answer=$(curl --silent --show-error --head --output /dev/null --connect-timeout 15 --max-time 30 \
    --write-out ' %{http_connect} %{http_code} ' "$PROXY_PROBE_URL" 2>&1) || status=$?
  [[ $answer != *' 407 '* ]] ||
    fail "The proxy refused the login of $NODE_NAME. Check proxy.username and proxy.password."
  # Its name is unknown, it cannot be dialled, or it says nothing.
  case $status in
    5 | 7 | 28) fail "$NODE_NAME got no answer through the proxy: $(grep -o 'curl: .*' <<<"$answer"). Check proxy.url." ;;
  esac
}
