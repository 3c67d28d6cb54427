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
  echo "${OPTIONAL-unset}" >>"$ROOT/optional"
  # The disk fills up once the new files are in place.
  if [[ -e $ROOT/fills ]]; then mv "$ROOT"/fills/* "$ROOT/commands" 2>/dev/null || true; fi
  wait_for 50 is_not_held
  cat "$ROOT/etc/app.conf" >"$ROOT/process"
}

reload() { note reload; }

crashing() { [[ -e $ROOT/always-crashes || $(<"$ROOT/process") == bad ]]; }

is_responsive() { [[ $(<"$ROOT/process") != frozen ]] || return 28; }

healthy() { is_responsive && [[ $(<"$ROOT/process") == "$(<"$SET/files$ROOT/etc/app.conf")" ]] && ! crashing; }

# can FEATURE: a process whose configuration says "no-FEATURE" is healthy, but does not do that.
can() { [[ $(<"$ROOT/process") != *no-$1* && ! -e $ROOT/no-$1 ]] || fail "It does not $1."; }

checks() { printf 'can %s\n' read write; }

end_checks() { echo ended >>"$ROOT/checks"; }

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
