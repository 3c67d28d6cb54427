# shellcheck shell=bash
program=$(basename "${repository:?}")
program=${program#vpa-}
add_base
install "$PROGRAMS/$program" "$program"
chroot . "/$program" --help
