# shellcheck shell=bash
# llama.cpp, from Debian forky. Needs build.sh.

# shellcheck source=tools/scripts/shims.sh
. "$COOPT_ROOT/tools/scripts/shims.sh"

# Prints the folder that holds its programs and libraries, its own C library among them.
llama_files() {
  DEBIAN_SUITES=forky debian_files llama install --download-only --no-install-recommends \
    llama.cpp-tools libggml0-backend-vulkan
}

# Sets the array `llama_bench` to the command. ggml looks for its back ends in the current folder,
# so they are linked there. Arguments go to the dynamic loader.
use_llama() {
  local root lib
  root=$(llama_files) || exit
  lib=$root/usr/lib/x86_64-linux-gnu
  ln -sf "$lib"/ggml/*/libggml-{vulkan,cpu-x64}.so .
  # shellcheck disable=SC2034 # the caller uses it
  llama_bench=("$lib/ld-linux-x86-64.so.2" --library-path "$lib:$lib/llama:${LLAMA_LIBRARIES:-}${LLAMA_LIBRARIES:+:}$COOPT_PREFIX/lib" "$@"
    "$root/usr/bin/llama-bench")
}

# Prints the path of llama-results, which saves a prompt's logits. It runs in place of llama-bench.
llama_results() {
  local root
  root=$(DEBIAN_SUITES=forky debian_files llama-extra download llama.cpp-tools-extra llama.cpp-examples) &&
    printf '%s\n' "$root/usr/bin/llama-results"
}

# use_llama on a GPU of use_shim_with_layer's. It exports what that takes.
use_llama_on_shim() {
  local SHIM_LIBRARIES SHIM_PRELOAD
  use_shim_with_layer "$1"
  LLAMA_LIBRARIES=$SHIM_LIBRARIES use_llama --preload "$SHIM_PRELOAD"
}

# pack_llama ROOT: puts ROOT/bin/llama-bench there, with all that it needs but Vulkan.
pack_llama() {
  local root lib folder=$1/lib/llama file package
  root=$(llama_files) || exit
  lib=$root/usr/lib/x86_64-linux-gnu
  mkdir -p "$folder" "$1/licenses/llama-bench"
  # ggml also looks beside the running program, which is the dynamic loader.
  cp -L "$root/usr/bin/llama-bench" "$lib"/ggml/*/libggml-{vulkan,cpu-x64}.so "$folder"
  for file in "$folder"/*; do
    "$lib/ld-linux-x86-64.so.2" --library-path "$lib:$lib/llama" --list "$file"
  done | sed -n 's/.* => \(.*\) (0x.*/\1/p' | grep -F "$lib/" | grep -v /libvulkan | sort -u |
    xargs -d '\n' cp -L -t "$folder"
  # A driver may want the rest of the C library, which has to be of the same release.
  cp -L "$lib"/{ld-linux-x86-64.so.2,libdl.so.2,libpthread.so.0,librt.so.1} "$folder"
  for file in "$root"/usr/share/doc/*/copyright; do
    package=$(basename "$(dirname "$file")")
    cp -L "$file" "$1/licenses/llama-bench/$package"
  done
  cp "$COOPT_ROOT/bench/llama/llama-bench" "$1/bin"
}
