# A key in etcd that keeps a defragmentation apart from other ones and from restarts. Its value is
# "PURPOSE:NODE". It hangs on a lease, so a holder that dies frees it.
source "$KEELSON/bin/host/etcd-client.sh"
lock_key=/keelson/maintenance

# A member that does not answer has the others asked.
ask_about_lock() { ask "${lock_endpoints:-$client_url}" "$@"; }

is_full() { [[ $(ask_about_lock alarm list) == *NOSPACE* ]]; }

# Prints "REVISION HOLDER", which are 0 and empty while the lock is free.
read_lock() {
  ask_about_lock get "$lock_key" --write-out json | jq -r '.kvs[0] | "\(.mod_revision // 0) \(.value // "" | @base64d)"'
}

# take_lock PURPOSE SECONDS REVISION: fails if the lock has changed since that revision.
take_lock() {
  local grant outcome
  grant=$(ask_about_lock lease grant "$2") || return 1
  read -r _ lease _ <<<"$grant"
  outcome=$(printf 'mod("%s") = "%s"\n\nput --lease=%s %s %s\n\n\n' \
    "$lock_key" "$3" "$lease" "$lock_key" "$1:$NODE_NAME" | ask_about_lock txn) || true
  [[ $outcome == SUCCESS* ]] && return
  release_lock
  return 1
}

release_lock() {
  if [[ -n ${lease-} ]]; then ask_about_lock lease revoke "$lease" >/dev/null || true; fi
  lease=''
}

# Pulumi orders restarts, so one takes the lock over from another. The lease covers the time until
# the member stops; from then on, its absence holds defragmentation back.
announce_restart() {
  local entry
  entry=$(read_lock) || return 1
  if [[ ${entry#* } == defragment:* ]]; then
    echo "${entry#*:} is defragmenting its database."
    return 1
  fi
  # A full database takes no lock, and the restart may be the one that raises its quota.
  take_lock restart 120 "${entry%% *}" || is_full
}
