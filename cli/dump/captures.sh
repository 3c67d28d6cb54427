# shellcheck shell=bash
# Sent after base.sh, and before host.sh or cluster.sh.

# capture NAME COMMAND...: one fact with the command's output, exit status and errors. Encoded, so
# that no log line is mistaken for a fact.
capture() {
  local errors status=0
  printf 'fact\tcapture\t%s\t' "${1//[^A-Za-z0-9._\/-]/_}"
  { errors=$({ "${@:2}" | gzip --fast | base64 --wrap 0 >&3; } 2>&1) || status=$?; } 3>&1
  printf '\t%s\t%s\n' "$status" "$(tail -n 1 <<<"$errors" | base64 --wrap 0)"
}

# collect CLAIM PART ARGUMENT...
collect() {
  [[ -e $KEELSON/claim ]] || fail "the host is not part of a cluster. Run pulumi up first."
  is_claimed_by "$1" ||
    fail "the host is not this node of this stack's cluster. Check --stack and the node's address."
  "collect_$2" "${@:3}" </dev/null
  fact end
}
