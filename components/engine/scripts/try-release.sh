#!/usr/bin/env bash
# Usage: try-release.sh "LOCK_DESCRIPTOR..." UNIT...
# Fails unless the scripts just installed work, with the Units that were healthy under the earlier ones.
source "${BASH_SOURCE[0]%/*}/library.sh"
source "$KEELSON/bin/host/checks.sh"
units=("${@:2}")

is_healthy_again() {
  local answer
  answer=$(bash "$KEELSON/bin/host/unit-health.sh" "$1") && [[ ! $answer =~ fact.(ailment|unknown) ]]
}

# with_driver UNIT COMMAND...
with_driver() (
  use_driver "$1" good
  "${@:2}"
)

for script in "$KEELSON"/bin/*/*.sh; do bash -n "$script"; done

declare -A passed
for unit in "${units[@]}"; do passed[$unit]=$(with_driver "$unit" passing_checks "$(with_driver "$unit" release_checks)"); done
for descriptor in $1; do flock --unlock "$descriptor"; done

for unit in "${units[@]}"; do
  wait_for 30 with_driver "$unit" run_own_scripts || fail "A script of $unit fails."
  wait_for 60 is_healthy_again "$unit" || fail "$unit no longer passes its health check."
  with_driver "$unit" require_checks "${passed[$unit]}"
done
