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
