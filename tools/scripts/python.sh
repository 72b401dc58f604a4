# shellcheck shell=bash
# Runs the reports in bench/. Needs build.sh.

# run_report SCRIPT [ARGUMENT...]: with the system's Python if it is recent, else the linters'.
run_report() {
  local python=python3
  build spirv-coopt spirv-coopt-bench
  if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
    python=$(conda_prefix lint)/bin/python3 || exit
  fi
  export COOPT_BUILD
  exec "$python" -B "$COOPT_ROOT/bench/$1" "${@:2}"
}
