# shellcheck shell=bash
# Drives a pretend process: $ROOT/process holds the configuration that it has loaded. A test
# steers the hooks by creating files in $ROOT, and reads what they did from $ROOT/calls.

note() { echo "$1" >>"$ROOT/calls"; }

# A bare `false`, so that the tests notice if a hook is ever run with errexit ignored.
prepare() {
  if [[ -e $ROOT/prepare-fails ]]; then false; fi
  true
}

gate() {
  note gate
  if [[ -e $ROOT/gate-refuses ]]; then false; fi
  true
}

shares_host() { [[ -e $ROOT/shares ]]; }

is_not_held() { [[ ! -e $ROOT/hold && ! -e $ROOT/hold-${SET##*/} ]]; }

restart() {
  note restart
  wait_for 50 is_not_held
  cp "$ROOT/etc/app.conf" "$ROOT/process"
}

reload() { note reload; }

crashing() { [[ -e $ROOT/always-crashes || $(<"$ROOT/process") == bad ]]; }

healthy() { [[ $(<"$ROOT/process") == "$(<"$SET/files$ROOT/etc/app.conf")" ]] && ! crashing; }

logs() { cat "$ROOT/log"; }

if [[ -e $ROOT/vacates ]]; then
  vacate() {
    note vacate
    if [[ -e $ROOT/drain-fails ]]; then false; fi
    true
  }

  is_back() {
    note is_back
    [[ $(<"$ROOT/process") != unready ]]
  }

  reopen() {
    note reopen
    [[ ! -e $ROOT/reopen-fails ]]
  }
fi
