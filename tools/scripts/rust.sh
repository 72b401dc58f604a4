# shellcheck shell=bash
# Rust, and the programs in bench/cubecl that write CubeCL's modules. Needs build.sh.

COOPT_CUBECL=$COOPT_ROOT/bench/cubecl

# Puts the pinned release of Rust on PATH. Another would have other lints, and may name kernels
# differently.
use_rust() {
  local version prefix
  version=$(sed -n 's/^  - rust=//p' "$COOPT_ROOT/tools/scripts/environments/rust.yml")
  if [[ $(rustc --version 2>/dev/null) != "rustc $version."* ]] || ! have cc ||
    ! { cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1; then
    prefix=$(conda_prefix rust) || exit
    PATH=$prefix/bin:$PATH
    # The prefix's own linker, since there may be no other.
    local machine
    machine=$(uname -m)
    export "CARGO_TARGET_${machine^^}_UNKNOWN_LINUX_GNU_LINKER=$machine-conda-linux-gnu-cc"
  fi
  export CARGO_TARGET_DIR=$COOPT_CACHE/cubecl-build
}

# with_crates COMMAND...: runs it in bench/cubecl, once the locked crates are here.
with_crates() (
  use_rust
  cd "$COOPT_CUBECL" || exit
  { mkdir -p "$COOPT_CACHE" && : >>"$CARGO_TARGET_DIR.lock"; } 2>/dev/null ||
    fail "cannot write to $COOPT_CACHE" "set COOPT_CACHE to a writable folder"
  exec 9>>"$CARGO_TARGET_DIR.lock"
  if have flock; then flock 9; fi
  retry cargo fetch --quiet --locked --target host-tuple ||
    fail "cargo cannot get the crates of $COOPT_CUBECL/Cargo.lock" \
      "check the network and cargo's proxy settings; after editing a Cargo.toml, update the lock"
  # Checkouts share the folder, and cargo would take another's newer build for this one's.
  cargo clean --quiet --offline --workspace || exit
  "$@"
)

# Under with_crates. Neither our crate nor spirv-tools-sys builds its C++ for this.
lint_crates() {
  local unbuilt=(--config "target.$(rustc --print host-tuple).spirv-tools.rustc-link-lib=[]")
  export DOCS_RS=1
  cargo clippy --quiet --frozen --workspace "${unbuilt[@]}" -- --deny warnings &&
    cargo clippy --quiet --offline --all-targets --manifest-path "$COOPT_ROOT/bindings/rust/Cargo.toml" \
      "${unbuilt[@]}" -- --deny warnings
}

build_cubecl() {
  say "Building with CubeCL; the first time takes minutes"
  cargo build --quiet --frozen || fail "the Rust build failed" "fix the error above"
}

build_and_extract() {
  local program
  build_cubecl
  for program in extract-0-10 extract-0-11; do
    "$CARGO_TARGET_DIR/debug/$program" "$@" || fail "$program failed" "see the error above"
  done
}

# extract_cubecl ABSOLUTE_FOLDER [TILE SUBGROUP_SIZE]: by default, for lavapipe.
extract_cubecl() { with_crates build_and_extract "$1" "${2:-8}" "${3:-8}"; }
