# Runs a driver's checks before a change and after it, and fails on what got worse. A check is a line
# with a function and its arguments. The function fails with a sentence that says what does not work.

# check_within SECONDS FUNCTION...: for a fault that will not pass, and does harm while a check waits.
check_within() { "${@:2}"; }

timeout_of() { if [[ $1 == check_within ]]; then echo "$2"; else echo 60; fi; }

# passing_checks CHECKS: prints those that pass. They share one timeout, since a fault fails several.
passing_checks() (
  [[ -n $1 ]] || exit 0
  listed=$1
  trap 'end_checks "$listed"' EXIT
  deadline=$((SECONDS + 20))
  while read -r -u 3 -a check; do
    if wait_for $((deadline > SECONDS + 2 ? deadline - SECONDS : 2)) "${check[@]}"; then echo "${check[*]}"; fi
  done 3< <(echo "$1") 2>/dev/null
)

# require_checks CHECKS
require_checks() (
  [[ -n $1 ]] || exit 0
  listed=$1
  trap 'end_checks "$listed"' EXIT
  # shellcheck disable=SC2034 # Checks read it.
  passed_before=true
  while read -r -u 3 -a check; do
    wait_for "$(timeout_of "${check[@]}")" "${check[@]}" || exit 1
  done 3< <(echo "$1")
)
