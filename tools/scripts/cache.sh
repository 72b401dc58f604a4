# shellcheck shell=bash
# The dependency cache: where it is, and how an entry gets there whole or not at all.

COOPT_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
COOPT_CACHE=${COOPT_CACHE:-${XDG_CACHE_HOME:-${HOME:?set HOME or COOPT_CACHE}/.cache}/spirv-coopt}
case $COOPT_CACHE in /*) ;; *) COOPT_CACHE=$PWD/$COOPT_CACHE ;; esac
export COOPT_ROOT COOPT_CACHE

say() { printf '%s\n' "$*" >&2; }

# fail CAUSE REMEDY
fail() {
  printf 'error: %s\nremedy: %s\n' "$1" "$2" >&2
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# retry COMMAND...: three tries, since mirrors drop connections.
retry() {
  local pause
  for pause in 2 5; do
    "$@" && return
    sleep "$pause"
  done
  "$@"
}

# cached NAME FILL [ARGUMENT...]: prints the entry's folder, after `FILL FOLDER ARGUMENT...` has
# filled it once. The marker is written last, so an interrupted fill starts over. Bash ignores
# `set -e` here: FILL must check each of its own steps.
cached() (
  folder=$COOPT_CACHE/$1
  fill=$2
  shift 2
  if [ ! -e "$folder/.complete" ]; then
    { mkdir -p "$COOPT_CACHE" && : >>"$folder.lock"; } 2>/dev/null ||
      fail "cannot write to $COOPT_CACHE" "set COOPT_CACHE to a writable folder"
    exec 9>>"$folder.lock"
    if have flock; then flock 9; fi
    if [ ! -e "$folder/.complete" ]; then
      rm -rf "$folder"
      "$fill" "$folder" "$@" >&2 || exit 1
      touch "$folder/.complete" || exit 1
    fi
  fi
  printf '%s\n' "$folder"
)

# download URL FILE
download() {
  if have curl; then
    curl --fail --silent --show-error --location --connect-timeout 30 --output "$2" "$1"
  elif have wget; then
    wget --quiet --timeout 30 --output-document "$2" "$1"
  else
    /usr/lib/apt/apt-helper download-file "$1" "$2"
  fi
}
