#!/usr/bin/env bash
# The programs of a control-plane host, each chosen by the name that this file is installed under.
# A running container is a file in `containers`, and a database or a snapshot is a JSON object.
set -euo pipefail
program=${0##*/} words=("$@")

# after FLAG: the word that follows it.
after() {
  local at
  for at in "${!words[@]}"; do
    if [[ ${words[at]} == "$1" ]]; then echo "${words[at + 1]}"; fi
  done
}

# A test names calls by their start. Those in `kill-at` end the script, once, and those in `failing` fail.
meet_faults() {
  local start
  if [[ -e $ROOT/kill-at && $1 == "$(<"$ROOT/kill-at")"* ]]; then rm "$ROOT/kill-at" && kill -KILL 0; fi
  [[ -e $ROOT/failing ]] || return 0
  while read -r start; do
    if [[ $1 == "$start"* ]]; then echo "$program: it failed" >&2 && exit 1; fi
  done <"$ROOT/failing"
}

# note CHANGE: adds it to `calls`, unless a fault comes first.
note() {
  meet_faults "$*"
  echo "$*" >>"$ROOT/calls"
}

runs() { [[ -e $ROOT/containers/$1 ]]; }

fake_crictl() {
  local name=$*
  case $* in
    'ps '*'--output json'*) echo '"podSandboxId": "sandbox"' ;;
    'ps '*pod.name=*)
      name=${name#*pod.name=} name=${name%-node-1*}
      if runs "$name"; then echo "$name"; fi
      ;;
    'ps --quiet --pod '*) if runs "$4"; then echo "$4"; fi ;;
    'ps --quiet') ls "$ROOT/containers" ;;
    'pods '*'--output json') cat "$ROOT/sandboxes" ;;
    'pods '*) echo sandbox ;;
    'stopp '*) ;;
    'stop '*) for name in "${@:4}"; do note stop "$name" && rm "$ROOT/containers/$name"; done ;;
    *) exit 2 ;;
  esac
}

fake_systemctl() {
  [[ $1 != --quiet ]] || shift
  case $* in
    'cat kubelet' | 'is-active kubelet') [[ -e $ROOT/kubelet-$1 ]] ;;
    'stop kubelet' | 'disable --now kubelet') note "$1" kubelet && rm -f "$ROOT/kubelet-is-active" ;;
    'restart kubelet') note "$@" && : >"$ROOT/kubelet-is-active" ;;
    *) exit 1 ;;
  esac
}

fake_curl() {
  case ${*: -1} in
    https://bucket.invalid/\?list-type=2*)
      cat >/dev/null
      local prefix=${words[-1]#*prefix=}
      (cd "$ROOT/bucket" && find "${prefix%\%2F}" -type f -printf '<Contents><Key>%p</Key></Contents>' 2>/dev/null) >"$(after --output)" || true
      if [[ -d $ROOT/bucket ]]; then echo 200; else echo 503; fi
      ;;
    https://bucket.invalid/*)
      cat >/dev/null
      if cp "$ROOT/bucket/${words[-1]#*.invalid/}" "$(after --output)" 2>/dev/null; then echo 200; else : >"$(after --output)" && echo 404; fi
      ;;
    *) runs etcd || exit 7 ;;
  esac
}

# Scripts try etcd's port through it, which must open no connection.
fake_timeout() {
  if [[ $* == */dev/tcp/* ]]; then runs etcd; else exec "${@:2}"; fi
}

fake_etcd() {
  echo 'a later version wrote this database'
  echo $$ >"$ROOT/scratch-pid"
  exec sleep 60
}

fake_etcdctl() {
  local database=$ROOT/var/lib/etcd/member/snap/db
  if [[ $2 == unix:* ]]; then
    until [[ -s $ROOT/scratch-pid ]]; do command sleep 0.02; done
    database=trial/member/snap/db
    meet_faults scratch
  fi
  case $* in
    *' get health'*) jq '{ header: { revision } }' "$database" ;;
    *' get /keelson/identity '*) jq -r '.identity // ""' "$database" ;;
    *' alarm disarm') ;;
    *' get /keelson/keys '*) jq -r '.sealed // empty' "$database" ;;
    *' get /registry/secrets/ '*json*) jq '{ kvs: [{ key: "key", value: .keys[] }] }' "$database" ;;
    *' get /registry/configmaps/'*) jq -r '.ca // ""' "$database" ;;
    *' get /registry/secrets/ '*) jq -r '"k8s:enc:secretbox:v1:\(.keys[]):sealed"' "$database" ;;
    *' snapshot save '*)
      note snapshot
      # shellcheck disable=SC2059 # The format is the hash, as escapes.
      { cat "$database" && printf "$(sha256sum <"$database" | cut -c 1-64 | sed 's/../\\x&/g')"; } >"${*: -1}"
      ;;
    *) exit 2 ;;
  esac
}

fake_etcdutl() {
  [[ $2 == restore ]] || return 0
  local member
  member=$(after --data-dir)/member
  jq empty "$3" 2>/dev/null || { echo 'Error: expected sha256' && exit 1; }
  mkdir -p "$member/snap"
  cp "$3" "$member/snap/db"
  echo "${*:4}" >"$member/flags"
}

fake_df() { if [[ -e $ROOT/free-bytes ]]; then cat "$ROOT/free-bytes"; else echo 9000000000; fi; }

# Only root could give etcd its folder.
fake_install() { mkdir -p "${*: -1}"; }

fake_getent() { :; }

fake_sync() { :; }

fake_mv() { command -p mv "$@"; }

# shellcheck source=test/unit/scripts/fake-kubectl.sh
source "$ROOT/fake-kubectl.sh"
meet_faults "$program $*"
"fake_$program" "$@"
