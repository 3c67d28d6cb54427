#!/usr/bin/env bash
# kubectl and curl, by the name that this file is installed under, on an API that is the folder
# $ROOT/api: a file for each object. Hosts of one cluster share that folder.
# shellcheck disable=SC2016 # The filters name variables of jq.
set -euo pipefail
words=("$@") api=$ROOT/api
[[ ! -e $api/down ]] || exit 7

after() {
  local at
  for at in "${!words[@]}"; do
    if [[ ${words[at]} == "$1" ]]; then echo "${words[at + 1]}"; fi
  done
}

# Sets kind and name.
read_path() {
  [[ $1 =~ /(nodes|leases|secrets|certificatesigningrequests)(/|\?fieldSelector=metadata.name=)?([a-z0-9-]*) ]]
  kind=${BASH_REMATCH[1]} name=${BASH_REMATCH[3]}
  mkdir -p "$api/$kind"
}

list() { find "$api/$kind" -name "${name:-[a-z]*}" -type f -exec cat {} + | jq --slurp '{ items: . }'; }

store() {
  local object
  object=$(cat)
  : "${name:=$(jq --raw-output .metadata.name <<<"$object")}"
  echo "$object" | tee "$api/$kind/.$$"
  mv "$api/$kind/.$$" "$api/$kind/$name"
}

merge() { jq --argjson patch "$1" '. * $patch | del(.. | nulls)' "$api/$kind/$name" | store; }

if [[ ${0##*/} == curl ]]; then
  read_path "${words[-1]}"
  case $(after --request) in
    GET) list ;;
    PATCH) merge "$(after --data)" ;;
    POST)
      id=$(openssl x509 -outform DER -in "$(after --cert)" | sha256sum)
      user=$(openssl x509 -noout -subject -nameopt sep_multiline -in "$(after --cert)" | sed -n 's/^ *CN=//p')
      after --data | jq --arg name "keelson-renewal-$$" --arg user "$user" --arg id "X509SHA256=${id%% *}" \
        '.metadata.name = $name | .spec += { username: $user, extra: { "authentication.kubernetes.io/credential-id": [$id] } }' | store
      ;;
  esac
  echo 200
elif [[ $* == *' --raw '* ]]; then
  read_path "$(after --raw)"
  case $* in
    *' get '*) list ;;
    *' delete '*) rm "$api/$kind/$name" ;;
    *) store ;;
  esac
else
  [[ $* =~ \ (secret|deployment)/([a-z-]+) ]]
  kind=${BASH_REMATCH[1]}s name=${BASH_REMATCH[2]}
  case $* in
    *' get '*) cat "$api/$kind/$name" ;;
    *' patch '*) merge "$(after --patch)" ;;
    *' rollout status '*) [[ ! -e $api/pods-fail ]] ;;
  esac
fi
