# Calls the API through this node's balancer.

# The path of a certificate and its key, without .crt and .key.
api_identity=/etc/kubernetes/pki/kubelet

# api METHOD PATH [BODY]: prints the answer, or fails with the server's reason. A relative path is below /api/v1.
api() {
  local answer type=application/json path=$2
  [[ $path == /* ]] || path=/api/v1/$path
  if [[ $1 == PATCH ]]; then type=application/merge-patch+json; fi
  answer=$(curl --silent --show-error --noproxy '*' --max-time 15 --write-out '\n%{http_code}' \
    --cacert /etc/kubernetes/pki/ca.crt --cert "$api_identity.crt" --key "$api_identity.key" \
    --request "$1" --header "Content-Type: $type" ${3:+--data "$3"} "$LOCAL_API_URL$path") || return 1
  # This also runs in traps, where a bare `return` would give the status from before the trap.
  if [[ ${answer##*$'\n'} == 2?? ]]; then echo "${answer%$'\n'*}" && return 0; fi
  jq --raw-output '.details.causes[0].message // .message' <<<"${answer%$'\n'*}" >&2
  return 1
}
