# shellcheck shell=bash
# Mesa's drivers over its shims, which compile for a GPU that is not there. Needs build.sh.

# use_shim rdna3|rdna4|navi21|ampere: exports the variables that choose it, and sets SHIM_LIBRARIES to the
# folder of its libraries and SHIM_PRELOAD to the one to preload.
use_shim() {
  local driver shim mesa
  case $1 in
    rdna3) driver=radeon shim=amdgpu && export AMDGPU_GPU_ID=navi31 ;;
    rdna4) driver=radeon shim=amdgpu && export AMDGPU_GPU_ID=gfx1201 ;;
    navi21) driver=radeon shim=amdgpu && export AMDGPU_GPU_ID=navi21 ;;
    ampere) driver=nouveau shim=nouveau && export NOUVEAU_CHIPSET=172 ;;
    *) fail "unknown GPU $1" "choose rdna3, rdna4, navi21 or ampere" ;;
  esac
  [ "$(uname -sm)" = 'Linux x86_64' ] || fail "the shims need x86-64 Linux" "use stats on a GPU"
  mesa=$(debian_files mesa install --download-only --no-install-recommends -t trixie-backports \
    mesa-vulkan-drivers mesa-drm-shim) || exit
  SHIM_LIBRARIES=$mesa/usr/lib/x86_64-linux-gnu
  # shellcheck disable=SC2034 # the caller uses it
  SHIM_PRELOAD=$SHIM_LIBRARIES/lib${shim}_noop_drm_shim.so
  export VK_DRIVER_FILES=$mesa/usr/share/vulkan/icd.d/${driver}_icd.json MESA_VK_IGNORE_CONFORMANCE_WARNING=true
}

# The same under bench/llama's layer, which makes a program look as if it ran. `coopmat2` is ampere
# with NVIDIA's extension claimed.
use_shim_with_layer() {
  [ "$1" != coopmat2 ] || export SHIM_COOPMAT2=1
  use_shim "${1/coopmat2/ampere}"
  export GGML_VK_VISIBLE_DEVICES=0 VK_INSTANCE_LAYERS=VK_LAYER_COOPT_shim VK_ADD_LAYER_PATH=$COOPT_BUILD/bench/llama/shim_layer.json
}
