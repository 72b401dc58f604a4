# shellcheck shell=bash
# Runs the reports and programs in bench/. Needs build.sh.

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

fill_python() {
  say "Getting ncnn"
  { python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"; } ||
    fail "cannot install ncnn" "check the network, and that Python 3.10 or later has venv"
}

# Prints the path of a Python that can run the programs in bench/programs.
python_with_packages() {
  local ncnn=1.0.20261020 folder
  folder=$(cached "programs-$ncnn" fill_python "ncnn==$ncnn" numpy) || exit
  echo "$folder/bin/python"
}
