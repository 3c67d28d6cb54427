# shellcheck shell=bash
# Installs missing development tools from conda-forge into the user's cache. Source this file.

# Holds a lock on FILE until the calling subshell ends. Without flock (macOS) runs are not serialised.
# Usage: lock FILE
lock() {
  exec 9<"$1"
  if command -v flock >/dev/null; then flock 9; fi
}

# Puts a conda-forge package first on PATH, and installs it unless it is cached.
# Usage: use_conda_package PACKAGE=VERSION DESCRIPTION
use_conda_package() {
  local package=$1 description=$2
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/keelson
  local prefix=$cache/${package/=/-}
  if [[ ! -e $prefix/.complete ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "Keelson needs $description. Install it, or install micromamba and Keelson will fetch it." >&2
      return 1
    fi
    mkdir -p "$cache"
    touch "$prefix.lock"
    (
      lock "$prefix.lock"
      if [[ -e $prefix/.complete ]]; then exit; fi
      echo "Installing $package from conda-forge into $prefix (about a minute, once)"
      # A conda prefix cannot be renamed into place, so a marker tells it from an interrupted one.
      rm -rf "$prefix"
      micromamba create --yes --quiet --prefix "$prefix" \
        --override-channels --channel conda-forge "$package"
      touch "$prefix/.complete"
    ) </dev/null >&2
  fi
  export PATH=$prefix/bin:$PATH
}
