# The driver that makes the Node objects match the stack file's nodes. It runs on the control plane,
# as kubelets may not set every label, nor change their taints.
# Settings: MEMBERS.
source "$KEELSON/bin/host/drain.sh"
source "$KEELSON/bin/host/admin.sh"

applied_roster=$KEELSON/units/roster/good/files$KEELSON/roster.json

unhealthy_reason() { echo "found a Node missing or left over, or its labels or taints changed"; }

list_nodes() { admin get --request-timeout 10s --raw /api/v1/nodes; }

# ask FUNCTION [MORE_PARAMETERS JQ_ARGUMENT...]: runs a function of roster.jq on the cluster's Nodes, or on $listed if that is set.
ask() {
  if [[ -n ${listed-} ]]; then echo "$listed"; else list_nodes; fi |
    jq --raw-output --slurpfile roster "$SET/files$KEELSON/roster.json" -L "$KEELSON/bin/host" "${@:3}" \
      "include \"roster\"; $1(\$roster[0]${2:+; $2})"
}

# expect_none FUNCTION DESCRIPTION
expect_none() {
  local answer
  answer=$(ask "$1") || return 1
  [[ -z $answer ]] || { echo "$2: $(cut -f 1 <<<"$answer" | paste -s -d ' ')" && return 1; }
}

all_registered() { expect_none unregistered "Not registered with the API server"; }

# A worker that is away may have lost its Node, and must not hold up the others.
newcomers_registered() {
  local missing
  missing=$(ask unregistered) || return 1
  if [[ -e $applied_roster ]]; then missing=$(grep -vxFf <(jq --raw-output 'keys[]' "$applied_roster") <<<"$missing") || true; fi
  [[ -z $missing ]] || { echo "Not registered with the API server: ${missing//$'\n'/ }" && return 1; }
}

started() {
  local listed
  listed=$(list_nodes) && newcomers_registered && expect_none differing "Labels or taints differ"
}

healthy() {
  local listed
  listed=$(list_nodes) && last_listed=$listed && expect_none misfits "Missing, left over, or with other labels or taints"
}

# A JSON object from each text, in base64, to its digest. SHA-224 fits into a label.
list_digests() {
  local text digest
  ask texts_to_digest | while read -r text; do
    digest=$(base64 --decode <<<"$text" | sha224sum) || exit 1
    echo "{\"$text\": \"${digest%% *}\"}"
  done | jq --slurp add
}

# Each patch names the version that it was made for, so another writer makes it fail, not lose.
patch_nodes() {
  local listed digests patches node patch failed=false applied=$applied_roster
  [[ -e $applied ]] || applied=/dev/null
  listed=$(list_nodes) && digests=$(list_digests) || return 1
  # shellcheck disable=SC2016 # They are jq's variables.
  patches=$(ask patches '$applied[0]; $digests[0]' --slurpfile applied "$applied" --slurpfile digests <(echo "$digests")) || return 1
  while IFS=$'\t' read -r node patch; do
    # A Node's own labels can make it too long for an argument.
    [[ -z $node ]] || admin patch node "$node" --request-timeout 10s --type merge --patch-file /dev/stdin <<<"$patch" || failed=true
  done <<<"$patches"
  ! $failed
}

# admin_credential FIELD
admin_credential() { admin config view --raw --output "jsonpath={.users[0].user.$1}" | base64 --decode; }

remove_departed_nodes() (
  local nodes node api_identity=$KEELSON/units/roster/admin
  nodes=$(ask departed) || return 1
  [[ -n $nodes ]] || return 0
  trap 'rm -f "$KEELSON"/units/roster/admin.{crt,key}' EXIT
  admin_credential client-certificate-data >"$api_identity.crt"
  admin_credential client-key-data >"$api_identity.key"
  for node in $nodes; do
    if ! (drain "$node" all_pods); then
      uncordon "$node"
      fail "$node is still part of the cluster."
    fi
    wait_for 30 admin delete node "$node" --ignore-not-found || return 1
  done
)

restart() {
  wait_for 180 newcomers_registered ||
    fail "Check that those nodes reach the control plane on port 6443, and read journalctl -u kubelet there."
  wait_for 20 all_registered 2>/dev/null || true
  # A second for each node, so that a long first pass leaves time to repeat its conflicts.
  wait_for $((60 + $(wc -l <"$SET/files$KEELSON/roster.json"))) patch_nodes
  # To an older roster, put back after a failure, a node that just joined would look departed.
  if [[ $SET == */next ]]; then remove_departed_nodes || exit 1; fi
}

revive() { restart; }

# By now no API server or balancer that stays uses a member that goes.
prepare() { bash "$KEELSON/bin/etcd/ctl.sh" announce-members "$MEMBERS"; }

report() {
  local name version listed=${last_listed-}
  ask kubelets | while read -r name version; do fact kubelet "$name" "$(first_version <<<"$version")"; done
}
