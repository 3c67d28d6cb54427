# shellcheck shell=bash
# Puts the cluster's sealed keys into etcd, so that a plain snapshot carries them. Only the
# operator's recovery key opens them.
sealed_keys=$KEELSON/sealed-keys.age
sealed_keys_key=/keelson/keys

# store_sealed_keys ENDPOINT: a full database takes no write, and must be saved with the keys that it has.
store_sealed_keys() {
  local answer
  [[ -e $sealed_keys && $(ask "$1" get "$sealed_keys_key" --print-value-only) != "$(<"$sealed_keys")" ]] || return 0
  answer=$(ask "$1" put "$sealed_keys_key" <"$sealed_keys" 2>&1) || [[ $answer == *'database space exceeded'* ]] ||
    { echo "$answer" >&2 && return 1; }
}

# For the backup Unit, whose file it is, once its files are in place.
# shellcheck disable=SC2154 # etcd's driver sets client_url.
publish_sealed_keys() (
  [[ -e $sealed_keys || -e ${SET%/*}/good/files$sealed_keys ]] || return 0
  use_driver etcd good
  if [[ -e $sealed_keys ]]; then
    wait_for 60 store_sealed_keys "$client_url"
  else
    wait_for 60 ask "$client_url" del "$sealed_keys_key"
  fi || fail "Could not store the cluster's sealed keys in etcd on $NODE_NAME. Check etcd's health."
)
