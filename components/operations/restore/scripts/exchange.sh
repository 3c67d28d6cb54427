#!/usr/bin/env bash
# Usage: exchange.sh CLAIM send-keys|send-secrets|store-secrets|discard
# Sends the program the sealed keys and the Secrets that check.sh found, if any. Stores the Secrets that
# come back under the present key, and then makes the member's data. Stops nothing.
source "${BASH_SOURCE[0]%/*}/requests.sh"
source "$KEELSON/bin/restore/seed.sh"
begin_step "$1" restore
identity=${1%/*} snapshot=rewritten.db

send() { [[ ! -e $1 ]] || cat "$1"; }

clean_up() {
  stop_scratch
  [[ -e $work/ready ]] || rm -rf "$work"
}

store_secrets() {
  local key value missing
  [[ -e $old_secrets ]] || fail "The snapshot is no longer ready on $NODE_NAME. Run pulumi up again."
  trap clean_up EXIT
  cd "$work"
  # From a pipe, bash would read a byte at a time.
  cat >"$old_secrets"
  # The cluster's own limits may have been higher than etcd's defaults.
  ETCD_QUOTA_BACKEND_BYTES=-1 ETCD_MAX_REQUEST_BYTES=$((10 << 20)) open_trial
  ask_scratch alarm disarm >/dev/null
  while read -r key value; do
    base64 --decode <<<"$value" | ask_scratch put --command-timeout 60s "$(base64 --decode <<<"$key")" >/dev/null
  done <"$old_secrets"
  rm "$old_secrets"
  missing=$(missing_keys credentials ask_scratch)
  [[ -z $missing ]] || fail "Its Secrets need the encryption key ${missing//$'\n'/ and }, which it does not carry. Use another snapshot."
  wait_for 0 ask_scratch snapshot save --command-timeout 600s "$snapshot"
  make_seed
  rm "$snapshot"
}

case $2 in
  send-keys) send "$carried_keys" ;;
  send-secrets) send "$old_secrets" ;;
  store-secrets) store_secrets ;;
  discard) rm -rf "$work" ;;
esac
