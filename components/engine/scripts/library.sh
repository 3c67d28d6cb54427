# What installed scripts source: the basics, this node's description, and the Units' drivers.
source "${BASH_SOURCE[0]%/*}/base.sh"
source "$KEELSON/bin/host/file-set.sh"
source "$KEELSON/bin/host/expiry.sh"
source "$KEELSON/bin/host/egress.sh"
source "$KEELSON/node.env"
use_applied_egress

# Some settings are optional, and one set's must not outlast the switch to another.
forget_settings() {
  local line file=$SET/files$KEELSON/settings/$UNIT.env
  [[ -e $file ]] || return 0
  while IFS= read -r line; do
    if [[ $line =~ ^([A-Z][A-Z0-9_]*)= ]]; then unset "${BASH_REMATCH[1]}"; fi
  done <"$file"
}

# use_driver NAME SET: loads a Unit's settings from one of its file sets, and its hooks.
use_driver() {
  if [[ ${UNIT-} == "$1" ]]; then forget_settings; fi
  UNIT=$1 SET=$KEELSON/units/$1/$2
  # shellcheck source=/dev/null
  source "$SET/files$KEELSON/settings/$UNIT.env"
  source "$KEELSON/bin/host/driver.sh"
  # shellcheck source=/dev/null
  source "$KEELSON/bin/$DRIVER"
}

# strictly FUNCTION ARGUMENT...: runs one of the driver's functions in a process of its own, since bash
# ignores `set -e` anywhere below a condition, such as wait_for.
strictly() { bash "$KEELSON/bin/host/run-function.sh" "$UNIT" "${SET##*/}" "$@"; }

# last_set_of NAME: good, or next for a Unit that was never healthy. Fails if the host has no such Unit.
last_set_of() {
  local set=good
  is_applied "$1" || set=next
  [[ -e $KEELSON/units/$1/$set/files$KEELSON/settings/$1.env ]] && echo "$set"
}

# call_driver NAME FUNCTION...: how a script reaches another Unit's driver. Does nothing if the host has no such Unit.
call_driver() {
  local set
  if set=$(last_set_of "$1"); then bash "$KEELSON/bin/host/run-function.sh" "$1" "$set" "${@:2}"; fi
}

# begin_step CLAIM NAME: takes the lock for which the survey waits, in the step's folder below `units`.
begin_step() {
  require_claim "$1"
  mkdir -p "$KEELSON/units/$2"
  lock "$KEELSON/units/$2/lock"
}

is_applied() { [[ -d $KEELSON/units/$1/good ]]; }

# applied_setting NAME SETTING: its value in the last good set.
applied_setting() { sed -n "s/^$2=//p" "$KEELSON/units/$1/good/files$KEELSON/settings/$1.env"; }

is_up() { is_applied "$1" && (use_driver "$1" good && healthy) >/dev/null 2>&1; }

# A component may quote a file that it cannot parse or a proxy's URL, and its words reach the operator's log.
redact() {
  sed -E -e '/BEGIN [A-Z ]*PRIVATE KEY/{:key; /END [A-Z ]*PRIVATE KEY/!{$!{N; bkey}}; s/.*/(a private key)/}' \
    -e 's|LS0tLS1CRUdJTi[A-Za-z0-9+/=]*|(PEM in base64)|g' -e 's|://[^/@: ]+:[^/@ ]+@|://(a login)@|g'
}

# detach LOG SCRIPT ARGUMENT...: runs it to its end even if the connection is cut, then shows its output.
detach() {
  local output status=0
  output=$(setsid --fork --wait bash "$KEELSON/bin/host/with-log.sh" "$1" "$KEELSON/bin/$2" "${@:3}" </dev/null 2>&1) || status=$?
  if [[ -n $output ]]; then printf '%s\n' "$output" | redact | cut -c 1-2000; fi
  return "$status"
}

# clamp VALUE LEAST MOST
clamp() { echo $(($1 < $2 ? $2 : $1 > $3 ? $3 : $1)); }

# Picks the version out of what a program says to --version.
first_version() {
  local text
  IFS= read -r -d '' text || true
  [[ $text =~ [0-9]+\.[0-9]+\.[0-9]+(-(alpha|beta|rc)\.[0-9]+)? ]] && echo "${BASH_REMATCH[0]}"
}

cluster_device() { ip -4 -oneline address show to "$NODE_ADDRESS" | awk 'NR == 1 { print $2 }'; }
