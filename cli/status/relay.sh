# shellcheck shell=bash
# Passes requests on to the API with the admin's rights. Sent after base.sh, and before the calls of `relay`.

folder=$(mktemp -d)
# The proxy's socket lies in a folder that only root can enter.
kubectl --kubeconfig /etc/kubernetes/admin.conf proxy --unix-socket "$folder/api" </dev/null &>/dev/null &
proxy=$!
trap 'kill "$proxy" 2>/dev/null; rm -r "$folder"' EXIT
trap 'exit 1' HUP PIPE TERM
until [[ -S $folder/api ]] || ((SECONDS > 10)); do sleep 0.05; done

# relay METHOD PATH CONTENT_TYPE BODY: prints one line, with the answer and then its status in base64.
relay() {
  local body=()
  [[ -z $4 ]] || body=(--header "Content-Type: $3" --data-binary @-)
  printf '%s' "$4" |
    curl --silent --noproxy '*' --max-time 15 --user-agent keelson --unix-socket "$folder/api" \
      --write-out '%{http_code}' --request "$1" "${body[@]}" "http://localhost$2" | base64 --wrap 0 || true
  echo
}
