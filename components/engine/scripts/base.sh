# What every host script starts from. It sources nothing, as it also runs before anything is installed.
# A function answers by printing, by its status, or in a VARIABLE that its caller names.
set -euo pipefail
umask 077
# Some distributions' sudo leaves out /usr/local.
export PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C
export KEELSON=${KEELSON:-/var/lib/keelson} BACKUPS=${BACKUPS:-/var/backups/keelson}

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# pause_after START: waits between polls, and longer after a slow one, which would else keep a busy
# host from the work that it waits for. START is an $EPOCHREALTIME, which old versions of bash lack.
pause_after() {
  local now=${EPOCHREALTIME-} milliseconds
  milliseconds=$((3 * (10#0${now/./} - 10#0${1/./}) / 1000))
  sleep "0.$((milliseconds < 250 ? 250 : milliseconds > 900 ? 900 : milliseconds))"
}

# wait_for SECONDS COMMAND...: polls until the command succeeds, and shows its last words if it never does.
wait_for() {
  local deadline=$((SECONDS + $1)) start observation
  shift
  until start=${EPOCHREALTIME-} && observation=$("$@" 2>&1); do
    if ((SECONDS >= deadline)); then
      [[ -z $observation ]] || printf '%s\n' "$observation" >&2
      return 1
    fi
    pause_after "$start"
  done
}

# For a command of wait_for whose explanation is costly: only its last words are shown.
may_be_last_poll() { ((SECONDS + 1 >= ${deadline-0})); }

# ask_health VARIABLE SECONDS COMMAND...: polls in this shell, and answers up, down or unknown. Only a
# plain "no" means down: 28 and 124 are the timeouts of curl and `timeout`, and higher ones are crashes.
ask_health() {
  local deadline=$((SECONDS + $2)) start status verdict tries=0
  while start=${EPOCHREALTIME-}; do
    status=0 verdict=down tries=$((tries + 1))
    "${@:3}" &>/dev/null || status=$?
    if ((status == 0)); then verdict=up && break; fi
    if ((status == 28 || status >= 124)); then verdict=unknown; fi
    if ((SECONDS >= deadline)) && [[ $verdict == down || $tries -gt 1 ]]; then break; fi
    pause_after "$start"
  done
  printf -v "$1" %s "$verdict"
}

# attempt VARIABLE COMMAND...: answers with its status. Inside `if`, bash would ignore the command's own failures.
attempt() {
  set +e
  (
    set -e
    "${@:2}"
  )
  printf -v "$1" %d "$?"
  set -e
}

# require_free_space BYTES FOLDER...: and a margin, for logs and for the containers that start.
require_free_space() {
  local needed=$(($1 + (16 << 20))) blocks size inodes free_inodes folder
  while read -r blocks size inodes free_inodes folder; do
    ((blocks * size >= needed)) ||
      fail "$folder on ${NODE_NAME:-this host} has $((blocks * size >> 10)) KiB free, and the change needs $((needed >> 20)) MiB, so it was not begun. Make room there, then run pulumi up again."
    ((inodes == 0 || free_inodes >= 500)) ||
      fail "$folder on ${NODE_NAME:-this host} has only $free_inodes free inodes, so the change was not begun. Delete files there, then run pulumi up again."
  done < <(stat --file-system --format '%f %S %c %d %n' "${@:2}" 2>/dev/null)
}

# listens URL
listens() {
  local address=${1#*//}
  timeout 2 bash -c ": </dev/tcp/${address/://}" 2>/dev/null
}

make_backups_folder() {
  (umask 022 && mkdir -p "${BACKUPS%/*}")
  mkdir -p "$BACKUPS"
}

# new_backup_folder KIND: makes one, and prints its path.
new_backup_folder() { make_backups_folder && mktemp -d "$BACKUPS/$1-$(date -u +%Y%m%dT%H%M%SZ).XXX"; }

# run_hooks PREFIX ARGUMENT...: calls each function that features have named PREFIX_SOMETHING.
run_hooks() {
  local hook
  for hook in $(compgen -A function "$1_"); do "$hook" "${@:2}"; done
}

# run_scripts NAME: those of each feature that has one.
run_scripts() {
  local script
  for script in "$KEELSON"/bin/*/"$1"; do
    if [[ -e $script ]]; then bash "$script"; fi
  done
}

# enable_units UNIT...: systemd reads all of its files anew, once. By itself `enable` would do so too.
enable_units() {
  systemctl --quiet enable "$@" --no-reload
  systemctl daemon-reload
}

# A claim is the cluster's identity and the node's name.
is_claimed_by() { [[ -e $KEELSON/claim && $(<"$KEELSON/claim") == "$1" ]]; }

require_claim() {
  is_claimed_by "$1" ||
    fail "This host is not node ${1#*/} of this stack's cluster, so nothing was changed. Run pulumi preview to see why."
}

# lock_as VARIABLE FILE [--shared]: holds the lock until the script ends, or closes the descriptor that it answers with.
lock_as() {
  local descriptor
  exec {descriptor}>>"$2"
  flock "${3:---exclusive}" --wait 900 "$descriptor" ||
    fail "Another run has held $2 for 15 minutes. Wait for it to end, then run pulumi up again."
  printf -v "$1" %d "$descriptor"
}

lock() { lock_as _ "$@"; }

# fact KEY VALUE...: one line of the survey's answer. Drift is "drift UNIT TEXT EFFECT", with the effect of its repair.
fact() {
  local IFS=$'\t'
  printf 'fact\t%s\n' "$*"
}
