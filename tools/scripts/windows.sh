# shellcheck shell=bash
# The cross-build for Windows: MinGW, the libraries built with it, and Wine. Needs build.sh.

COOPT_WINDOWS_BUILD=$(realpath -m -- "$COOPT_BUILD/windows")
COOPT_TOOLCHAIN=$COOPT_ROOT/cmake/MinGW.cmake

# After use_dependencies.
use_mingw() {
  COOPT_MINGW=$(conda_prefix mingw) || exit
  PATH=$PATH:$COOPT_MINGW/bin
}

windows_sources() {
  debian_files windows-sources source --download-only --tar-only glslang googletest \
    vulkan-utility-libraries vulkan-loader
}

# fill_windows_libraries FOLDER
fill_windows_libraries() {
  local spirv others
  spirv=$(spirv_tools_source) && others=$(windows_sources) || return
  say "Building SPIRV-Tools, glslang and GoogleTest for Windows; this takes minutes, once"
  {
    cmake -G Ninja -Wno-deprecated -S "$COOPT_ROOT/tools/scripts/windows" -B "$1" \
      --toolchain "$COOPT_TOOLCHAIN" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG \
      "-DSPIRV_SOURCES=$spirv" "-DOTHER_SOURCES=$others" "-DVULKAN_HEADERS=$COOPT_PREFIX/include" \
      "-DPython3_EXECUTABLE=$COOPT_MINGW/bin/python3" >/dev/null &&
      cmake --build "$1" --parallel "$(nproc)"
  } || fail "cannot build the libraries for Windows" "fix the error above, and rerun"
  find "$1" \( -name '*.obj' -o -name '*.gch' \) -delete
}

# fill_windows_loader FOLDER: Khronos' vulkan-1.dll, for the tests. Wine's own loads no layer of
# Windows. Wine runs all as administrator, so this one is built to read its variables even then.
fill_windows_loader() {
  local sources loader=$1/source
  sources=$(windows_sources) || return
  say "Building the Vulkan loader for Windows"
  {
    mkdir -p "$1" && cp -R "$sources/vulkan-loader" "$loader" && mkdir "$loader/loader/generated" &&
      "$COOPT_MINGW/bin/python3" "$loader/scripts/generate_source.py" "$loader/vulkan-headers/registry" &&
      cmake -G Ninja -S "$loader/vulkan-headers" -B "$1/headers" --toolchain "$COOPT_TOOLCHAIN" \
        -DVULKAN_HEADERS_ENABLE_MODULE=OFF && cmake --install "$1/headers" --prefix "$1/headers" &&
      cmake -G Ninja -Wno-author -S "$loader" -B "$1/build" --toolchain "$COOPT_TOOLCHAIN" -DUSE_MASM=OFF \
        "-DCMAKE_PREFIX_PATH=$1/headers" -DCMAKE_C_FLAGS='-DLOADER_USE_UNSAFE_FILE_SEARCH -static' &&
      cmake --build "$1/build" && mv "$1/build/loader/vulkan-1.dll" "$1"
  } >/dev/null || fail "cannot build the Vulkan loader for Windows" "fix the error above, and rerun"
  rm -r "${1:?}"/{source,headers,build}
}

# copy_portable_headers FOLDER: the main prefix's libraries of headers alone. Its other headers are
# of other releases than those built here.
copy_portable_headers() {
  mkdir -p "$1"/{include,share/cmake} &&
    cp -R "$COOPT_PREFIX"/include/{CLI,nlohmann,vk_video,vulkan} "$1/include" &&
    cp -R "$COOPT_PREFIX"/share/cmake/{CLI11,nlohmann_json} "$1/share/cmake" &&
    mkdir "$1/share/vulkan" && cp -R "$COOPT_PREFIX/share/vulkan/registry" "$1/share/vulkan"
}

# After use_mingw.
configure_windows() {
  local libraries portable headers volk muparser
  libraries=$(cached "windows-${COOPT_MINGW##*/}" fill_windows_libraries) &&
    portable=$(cached "portable-${COOPT_PREFIX##*/}" copy_portable_headers) &&
    headers=$(conda_prefix headers) && muparser=$(muparser_source) &&
    volk=$(debian_files volk download libvulkan-volk-dev) || exit
  configure_with "$COOPT_WINDOWS_BUILD" --toolchain "$COOPT_TOOLCHAIN" \
    "-DCMAKE_PREFIX_PATH=$libraries;$portable;$headers" "-DCOOPT_VOLK_DIR=$volk/usr/include" \
    "-DCOOPT_MUPARSER_DIR=$muparser" -DCMAKE_CROSSCOMPILING_EMULATOR=wine64 -DCOOPT_BUILD_{BENCHMARKS,EXAMPLES}=OFF
}

fill_wine() {
  DEBIAN_SUITES=bookworm fill_from_debian "$1" install --download-only --no-install-recommends \
    wine64 || return
  # Wine takes a DLL for its own by this mark. Installing the package would make this copy.
  local zlib=$1/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
  cp "$1/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib" &&
    printf 'Wine builtin DLL\0' | dd "of=$zlib" bs=1 seek=64 conv=notrunc status=none
}

# use_wine SCRATCH: puts wine64 on PATH, with a new Windows in that folder. stop_wine ends it.
use_wine() {
  local wine
  wine=$(cached wine fill_wine) || exit
  PATH=$wine/usr/lib/wine:$PATH
  export WINEPREFIX=$1/wine WINESERVER=$wine/usr/lib/wine/wineserver64 WINEDEBUG=-all \
    WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,explorer.exe=' LC_ALL=C.UTF-8 DISPLAY=
  # Its services would otherwise hold the first test's output open, and so would its desktop.
  { mkdir "$WINEPREFIX" && "$WINESERVER" --persistent && wine64 wineboot; } >"$1/wine.log" 2>&1 ||
    fail "Wine does not start: $(<"$1/wine.log")" "it needs x86-64 Linux with glibc 2.36 or later"
}

stop_wine() { [ -z "${WINESERVER:-}" ] || { "$WINESERVER" --kill && "$WINESERVER" --wait; } || true; }
