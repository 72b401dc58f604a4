# shellcheck shell=bash
# Prefixes from conda-forge, one for each file in tools/scripts/environments. Needs cache.sh.

fill_micromamba() {
  local platform url
  case $(uname -sm) in
    'Linux x86_64') platform=linux-64 ;;
    'Linux aarch64') platform=linux-aarch64 ;;
    *) fail "no micromamba is known for $(uname -sm)" "install micromamba, mamba or conda" ;;
  esac
  url=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform
  url=${COOPT_MICROMAMBA_URL:-$url}
  say "Getting micromamba"
  {
    mkdir -p "$1" && retry download "$url" "$1/micromamba" && chmod +x "$1/micromamba" &&
      "$1/micromamba" --version
  } || fail "cannot get micromamba from $url" \
    "check the network and the ca-certificates package, or put micromamba, mamba or conda on PATH"
}

conda_client() {
  local client folder
  for client in micromamba mamba conda; do
    if have "$client"; then
      command -v "$client"
      return
    fi
  done
  folder=$(cached micromamba fill_micromamba) && printf '%s\n' "$folder/micromamba"
}

# create_prefix CLIENT PREFIX PACKAGE...
create_prefix() {
  rm -rf "$2"
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$COOPT_CACHE/mamba} "$1" create --yes --quiet \
    --override-channels --channel conda-forge --prefix "$2" "${@:3}" >/dev/null
}

fill_conda_prefix() {
  local client packages
  client=$(conda_client) || return
  # The three clients disagree on how to read an environment file, but not on package lists.
  mapfile -t packages < <(sed -n 's/^  - //p' "$2")
  say "Getting ${packages[*]}"
  retry create_prefix "$client" "$1" "${packages[@]}" ||
    fail "$client could not install the packages of $2" \
      "check the network, your conda proxy settings and the free space in $COOPT_CACHE; then rerun"
}

# conda_prefix NAME: prints the prefix for tools/scripts/environments/NAME.yml. A change of pins gives a
# new prefix.
conda_prefix() {
  local file=$COOPT_ROOT/tools/scripts/environments/$1.yml
  cached "$1-$(grep '^  - ' "$file" | cksum | cut -d' ' -f1)" fill_conda_prefix "$file"
}
