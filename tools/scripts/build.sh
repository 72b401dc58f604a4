# shellcheck shell=bash
# Sourced by every script: gets the dependencies, configures and builds.

# shellcheck source=tools/scripts/cache.sh
. "$(dirname "${BASH_SOURCE[0]}")/cache.sh"
# shellcheck source=tools/scripts/conda.sh
. "$COOPT_ROOT/tools/scripts/conda.sh"
# shellcheck source=tools/scripts/debian.sh
. "$COOPT_ROOT/tools/scripts/debian.sh"

COOPT_BUILD=${COOPT_BUILD:-$COOPT_ROOT/build}

# Prints the comment at the top of the running script, and ends it.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
  exit 0
}

# quietly COMMAND...: shows its output only if it fails. That is kept in the file `log`.
quietly() {
  "$@" >log 2>&1 || { cat log >&2 && fail "this failed: $*" "see above"; }
}

find_compiler() {
  local prefix
  if printf '#include <bit>\n#include <span>\nint x = std::bit_cast<int>(1u);' |
    "${CXX:-c++}" -std=c++20 -fsyntax-only -x c++ - 2>/dev/null; then
    command -v "${CXX:-c++}"
  else
    # By its full name, from which CMake derives those of ar and ranlib.
    prefix=$(conda_prefix compiler) && printf '%s\n' "$prefix/bin/$(uname -m)-conda-linux-gnu-g++"
  fi
}

# Sets COOPT_PREFIX, and puts its programs (CMake, glslang, spirv-opt, ...) on PATH.
use_dependencies() {
  COOPT_PREFIX=$(conda_prefix main) || exit
  export COOPT_PREFIX PATH=$COOPT_PREFIX/bin:$PATH
}

# Debian builds this library against a glibc that has renamed strtol and its kin. The old names do
# the same for it, and every glibc has them.
fill_layer_settings() {
  local name renames=()
  fill_from_debian "$1" download vulkan-utility-libraries-dev || return
  for name in strtol strtoll strtoul strtoull; do renames+=(--redefine-sym "__isoc23_$name=$name"); done
  "$("$2" -print-prog-name=objcopy)" "${renames[@]}" \
    "$1"/usr/lib/*/libVulkanLayerSettings.a "$1/usr/lib/libVulkanLayerSettings.a" &&
    rm -r "${1:?}"/usr/lib/*/
}

muparser_source() {
  local folder
  folder=$(debian_files muparser source --download-only --tar-only muparser) && printf '%s\n' "$folder/muparser"
}

spirv_tools_source() {
  debian_files spirv-tools-source source --download-only --tar-only spirv-tools spirv-headers
}

# dependency_arguments COMPILER PREFIXES: gets what those prefixes lack, and prints the arguments
# with which CMake finds it all, one on each line.
dependency_arguments() {
  local headers patchelf volk muparser settings
  headers=$(conda_prefix headers) && patchelf=$(conda_prefix patchelf) &&
    volk=$(debian_files volk download libvulkan-volk-dev) && muparser=$(muparser_source) &&
    settings=$(cached layer-settings fill_layer_settings "$1") || return
  printf '%s\n' "-DCMAKE_PREFIX_PATH=$2;$headers;$settings/usr" \
    "-DCOOPT_VOLK_DIR=$volk/usr/include" "-DCOOPT_MUPARSER_DIR=$muparser" "-DCOOPT_PATCHELF=$patchelf/bin/patchelf"
}

# For a build that is seldom repeated: each target is one unit, so its templates are instantiated once.
# shellcheck disable=SC2034
COOPT_WHOLE_TARGETS=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)

# configure FOLDER PREFIX [CMAKE_ARGUMENT...]: PREFIX supplies SPIRV-Tools.
configure() {
  local compiler lines dependencies
  compiler=$(find_compiler) && lines=$(dependency_arguments "$compiler" "$2;$COOPT_PREFIX") || exit
  mapfile -t dependencies <<<"$lines"
  configure_with "$1" "-DCMAKE_CXX_COMPILER=$compiler" "${dependencies[@]}" "${@:3}"
}

# configure_with FOLDER CMAKE_ARGUMENT...: anew, unless the arguments are those of the last time.
configure_with() {
  local folder=$1
  local arguments=(
    -G Ninja -Wno-unused-cli -DCMAKE_BUILD_TYPE=Release -DCOOPT_WERROR=ON
    # Most of the time goes to the same few headers.
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16
    "${@:2}"
  )
  [ "$(cat "$folder/.arguments" 2>/dev/null)" != "${arguments[*]}" ] || return 0
  mkdir -p "$folder" || exit
  cmake --fresh -S "$COOPT_ROOT" -B "$folder" "${arguments[@]}" >"$folder/configure.log" ||
    fail "CMake could not configure $folder" "fix the error above; the log is $folder/configure.log"
  printf '%s\n' "${arguments[*]}" >"$folder/.arguments"
}

# compile FOLDER [TARGET...]
compile() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}" -- -k 0 >&2 ||
    fail "the build failed" "fix the error above, or remove $folder and rerun"
}

configure_main() { configure "$COOPT_BUILD" "$COOPT_PREFIX"; }

# build [TARGET...]
build() {
  use_dependencies
  configure_main
  compile "$COOPT_BUILD" "$@"
}
