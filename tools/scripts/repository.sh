# shellcheck shell=bash
# A git repository to install from, for the scripts that try that. Needs cache.sh.

# make_repository FOLDER: holds the files as they are now, committed or not.
make_repository() {
  mkdir "$1"
  tar -C "$COOPT_ROOT" --exclude target -cf - CMakeLists.txt LICENSE README.md pyproject.toml bench \
    bindings cmake docs examples include passes shaders spaces src tests tools | tar -C "$1" -xf -
  git -C "$1" init --quiet --initial-branch main
  git -C "$1" add --all
  git -C "$1" -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet -m test
}
