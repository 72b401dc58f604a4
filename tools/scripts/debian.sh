# shellcheck shell=bash
# Packages of a later Debian suite, unpacked without root and without installing. Needs cache.sh.

debian_mirror() {
  local mirror=${COOPT_DEBIAN_MIRROR:-}
  # shellcheck disable=SC2016 # apt expands these fields itself
  [ -n "$mirror" ] || mirror=$(
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian'
    # Before the first `apt-get update` only the configured addresses are known.
    apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$'
  )
  [ -n "$mirror" ] || fail "apt knows no Debian mirror" "set COOPT_DEBIAN_MIRROR to one"
  printf '%s\n' "${mirror%%$'\n'*}"
}

# private_apt STATE ARGUMENT...: apt-get that reads and writes nothing of the system's state.
private_apt() {
  apt-get -qq -o "Dir::Etc::SourceList=$1/sources.list" -o "Dir::Etc::SourceParts=$1/parts" \
    -o "Dir::State::Lists=$1/lists" -o "Dir::State::status=$1/status" -o "Dir::Cache=$1/cache" \
    -o "Dir::Etc::PreferencesParts=$1/parts" -o Debug::NoLocking=true \
    -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}

# fill_from_debian FOLDER APT_ARGUMENT...: unpacks whatever that apt-get command downloads.
fill_from_debian() (
  folder=$1
  state=$1/.apt
  shift
  { have apt-get && have dpkg-deb; } || fail "apt-get and dpkg-deb are needed for: $*" \
    "install them, or build with plain CMake against a Vulkan SDK (docs/building.md)"
  mirror=$(debian_mirror) || exit
  signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
  mkdir -p "$state"/{parts,lists/partial,cache/archives/partial} && : >"$state/status" || exit
  read -r -a suites <<<"${DEBIAN_SUITES:-trixie trixie-backports}"
  for suite in "${suites[@]}"; do echo "deb $signed $mirror $suite main"; done >"$state/sources.list"
  [ "$1" != source ] || printf '%s\n' "deb-src $signed $mirror trixie main" >"$state/sources.list"
  say "Getting from Debian ${suites[0]}: $*"
  cd "$state/cache/archives" || exit
  { retry private_apt "$state" update --error-on=any && retry private_apt "$state" "$@"; } ||
    fail "apt-get $* failed against $mirror" \
      "check the network and that debian-archive-keyring is current, or set COOPT_DEBIAN_MIRROR"
  shopt -s nullglob
  for package in *.deb; do dpkg-deb -x "$package" "$folder" || exit; done
  for archive in *.orig.tar.*; do
    mkdir -p "$folder/${archive%%_*}" &&
      tar -xf "$archive" --strip-components=1 -C "$folder/${archive%%_*}" || exit
  done
  cd "$folder" && rm -rf "$state"
)

# debian_files NAME APT_ARGUMENT...: prints the folder of the unpacked files.
#   debian_files volk download libvulkan-volk-dev
#   DEBIAN_SUITES=forky debian_files llama download llama.cpp-tools
debian_files() { cached "$1" fill_from_debian "${@:2}"; }
