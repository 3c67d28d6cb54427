# Whether the servers that log users in still answer (host/checks.sh). An API server is ready without them.
# Settings: OIDC_ISSUERS and WEBHOOKS, with a word "CA_IN_BASE64,URL" for each.

# ask_server ENTRY CURL_ARGUMENT...: curl reads a CA only from a file that it can seek in.
ask_server() (
  unset CURL_CA_BUNDLE
  authority=()
  if [[ -n ${1%%,*} ]]; then
    authority=(--cacert "$KEELSON/units/$UNIT/identity-ca.crt")
    echo "${1%%,*}" | base64 --decode >"${authority[1]}"
  fi
  curl --silent --show-error --noproxy '*' --globoff --max-time 5 "${authority[@]}" "${@:2}"
)

issuer_answers() {
  local url=${1#*,} found
  found=$(ask_server "$1" --fail --location "${url%/}/.well-known/openid-configuration" | jq --raw-output .issuer) ||
    { echo "The OIDC issuer $url does not answer $NODE_NAME." && return 1; }
  [[ $found == "$url" ]] || { echo "The OIDC issuer at $url calls itself $found." && return 1; }
}

# A verified handshake is enough: a webhook need not answer what is no review.
webhook_answers() {
  local pki=/etc/kubernetes/pki/apiserver-kubelet-client
  [[ $(ask_server "$1" --head --output /dev/null --write-out '%{time_appconnect}' --cert "$pki.crt" --key "$pki.key" "${1#*,}") == *[1-9]* ]] ||
    { echo "The webhook ${1#*,} does not answer $NODE_NAME." && return 1; }
}

# count_answers TEST SETTING: prints why each server fails, and then how many pass and how many there are.
count_answers() {
  local entries entry count=0
  read -r -a entries <<<"${!2-}"
  for entry in "${entries[@]}"; do
    if "$1" "$entry"; then count=$((count + 1)); fi
  done
  echo "$count ${#entries[@]}"
}

# as_many_answer TEST SETTING COUNT: a server that is new may start later in the run, and one may be removed.
as_many_answer() {
  local report count total
  report=$(count_answers "$1" "$2")
  read -r count total <<<"${report##*$'\n'}"
  ((count >= $3 || count == total)) || fail "${report%$'\n'*}"
}

# identity_check TEST SETTING: prints the check, if the change edits servers that answer now.
identity_check() {
  local count _
  [[ ${!2-} != "$(use_driver "$UNIT" good && echo "${!2-}")" ]] || return 0
  read -r count _ < <(use_driver "$UNIT" good && count_answers "$1" "$2" | tail -n 1)
  if ((count > 0)); then echo "as_many_answer $1 $2 $count"; fi
}

identity_checks() {
  identity_check issuer_answers OIDC_ISSUERS
  identity_check webhook_answers WEBHOOKS
}
