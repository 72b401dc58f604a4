# shellcheck shell=bash
# llama.cpp, from Debian forky. Needs build.sh.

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
