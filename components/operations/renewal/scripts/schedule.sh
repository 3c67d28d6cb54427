# When a host renews. Every span follows from a leaf's window: the last part of its life.
source "${BASH_SOURCE[0]%/*}/../host/library.sh"
source "$KEELSON/bin/host/leaves.sh"
source "$KEELSON/renewal.env"
# Bottom up, since leaves that have expired take their readers down.
renewing_units=(kubectl kubelet etcd kube-apiserver kube-controller-manager kube-scheduler)

# window_of LIFETIME: it opens well after that of pulumi up.
window_of() { clamp $((RENEW_BEFORE_SECONDS * 2 / 3)) $(($1 / 12)) $(($1 / 2)); }

# timing_of START END: prints "LEFT WINDOW", in seconds.
timing_of() { echo "$(($2 - $(printf '%(%s)T' -1))) $(window_of $(($2 - $1)))"; }

# note_validities SET: openssl is too slow to ask at every check.
note_validities() {
  local path validity
  for path in $(leaves_of "$1"); do
    validity=$(validity_of "$1/files$path") || return 1
    echo "$validity"
  done >"$1/validities.new"
  # An earlier release noted none of kubeconfigs.
  read_expiries "$1" >"$1/expiries.new" && mv "$1/expiries.new" "$1/expiries" &&
    mv "$1/validities.new" "$1/validities"
}

# timing_of_unit UNIT: that of the leaf that ends first. Fails if it has none.
timing_of_unit() {
  local set=$KEELSON/units/$1/good start end left window first=()
  is_applied "$1" || return 1
  # By its own name, since a run may move the link meanwhile.
  [[ -e $set/validities ]] || note_validities "$(realpath "$set")" || return 1
  while read -r start end; do
    if ((${#first[@]} == 0 || end < ${first[1]-0})); then first=("$start" "$end"); fi
  done <"$set/validities"
  ((${#first[@]})) || return 1
  read -r left window < <(timing_of "${first[@]}")
  # One that was issued while the clock was far ahead is as useless as an expired one.
  if [[ -e $set/renewed ]] && ((left > first[1] - first[0] + 3600)); then left=0; fi
  echo "$left $window"
}

# The seconds between two checks.
period() {
  local unit window shortest=1800
  for unit in "${renewing_units[@]}"; do
    if read -r _ window < <(timing_of_unit "$unit") && ((window < shortest)); then shortest=$window; fi
  done
  clamp $((shortest / 30)) 1 60
}

# is_recent FILE SECONDS
is_recent() {
  local age
  [[ -e $1 ]] && age=$((-$(stat --format %Y "$1") + $(date +%s))) && ((age >= 0 && age < $2))
}

# is_late LEFT WINDOW
is_late() { (($1 <= $2 / 4)); }

# is_time FAILURE_FILE LEFT WINDOW. A failure may have cost a restart, so the next try waits.
is_time() {
  local left=$2 window=$3
  ((left <= window)) || return 1
  ! is_recent "$1" "$(clamp $((left / 4)) 0 $((window / 20)))" || return 1
  # The up that wakes a cluster starts what has expired, in an order that one host cannot keep.
  if ((left <= 0)) && is_recent "$KEELSON/last-up" "$(clamp $((window / 4)) 0 300)"; then return 1; fi
  is_late "$left" "$window" || ! is_recent "$KEELSON/last-up" "$(clamp $((window / 4)) 0 3600)"
}

# failure_file UNIT [PART]: the survey shows it. It is in the last good set, so it goes with that.
failure_file() { echo "$KEELSON/units/$1/good/renewal-failure${2:+.$2}"; }

# note_failure FILE WHOSE REASON
note_failure() {
  echo "the certificates of $2 were not renewed: ${3%.}. Run pulumi up to renew them." | tee "$1" >&2
}

# last_words TEXT: its last line.
last_words() { echo "${1##*$'\n'}" | tr '\t' ' ' | cut -c 1-300; }

# is_due UNIT: whether to renew it now.
is_due() {
  local folder=$KEELSON/units/$1 edits left window
  read -r left window < <(timing_of_unit "$1") && is_time "$(failure_file "$1")" "$left" "$window" &&
    bash "$KEELSON/bin/renewal/may-restart.sh" "$1" || return 1
  if is_late "$left" "$window" || [[ -e $folder/swapping ]]; then return 0; fi
  # A renewal would undo the edit, which may be somebody's repair.
  edits=$(differences "$folder/good")
  [[ -n $edits ]] || return 0
  note_failure "$(failure_file "$1")" "$1" "${edits%% *} was edited on the host, and is put back only shortly before they expire"
  return 1
}
