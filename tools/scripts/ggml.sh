# shellcheck shell=bash
# ggml's Vulkan back end, whose shaders are the corpus. Needs build.sh.

# Prints the path of libggml-vulkan.so. COOPT_GGML names another one.
ggml_library() {
  local folder library=${COOPT_GGML:-}
  if [ -z "$library" ]; then
    # The package's name follows the library's ABI version.
    folder=$(debian_files ggml download \
      '?and(?archive(backports),?name(^libggml[0-9]*-backend-vulkan$))') || return
    library=$(find "$folder" -type f -name 'libggml-vulkan.so*' | sort | tail -n 1)
  fi
  [ -f "$library" ] || fail "libggml-vulkan.so was not found" "set COOPT_GGML to one"
  printf '%s\n' "$library"
}

# Sets COOPT_GGML_TESTS to test-backend-ops, and COOPT_GGML_LIB to the folder of its libraries. It
# looks for its back ends in the current folder, so they are linked there.
use_ggml_tests() {
  local backend client backends programs
  backend=$(COOPT_GGML='' ggml_library) &&
    client=$(debian_files ggml-client download '?and(?archive(backports),?name(^libggml[0-9]*$))' \
      libc6 libgomp1) || exit
  backends=$(basename "$(dirname "$backend")")
  programs=$client/usr/libexec/x86_64-linux-gnu/ggml
  export COOPT_GGML_LIB=$client/usr/lib/x86_64-linux-gnu
  export COOPT_GGML_TESTS=$programs/${backends#backends}/test-backend-ops
  [ -x "$COOPT_GGML_TESTS" ] || COOPT_GGML_TESTS=$programs/test-backend-ops
  ln -sf "$backend" "$COOPT_GGML_LIB/ggml/$backends/libggml-cpu-x64.so" .
}
