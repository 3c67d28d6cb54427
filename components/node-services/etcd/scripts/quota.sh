# One member over its quota stops the writes of all, and still counts as healthy. Settings: QUOTA_BYTES.
source "$KEELSON/bin/host/etcd-client.sh"

require_room_in_quota() {
  local status size quota
  status=$(ask "$client_url" endpoint status --write-out json 2>/dev/null) || return 0
  read -r size quota < <(jq -r '.[0].Status | "\(.dbSize) \(.dbSizeQuota // 0)"' <<<"$status")
  # etcd takes a negative quota for none.
  ((QUOTA_BYTES > 0 && (quota <= 0 || QUOTA_BYTES < quota) && size > QUOTA_BYTES * 9 / 10)) || return 0
  fail "etcd.quota: the database of $NODE_NAME has $((size >> 20))Mi, too much for a quota of $((QUOTA_BYTES >> 20))Mi." \
    "Keep the higher quota, or delete objects and defragment first."
}
