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

# publish_sealed_keys ENDPOINT: also takes them out of etcd, once the host has none.
publish_sealed_keys() {
  if [[ -e $sealed_keys ]]; then store_sealed_keys "$1"; else ask "$1" del "$sealed_keys_key"; fi
}
