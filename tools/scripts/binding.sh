# shellcheck shell=bash
# A second build, for the spvtools::opt::Pass binding. It pairs the source of SPIRV-Tools 2025.1
# with that release's libraries, so SPIRV-Tools itself is never compiled. Needs build.sh.

COOPT_BINDING_BUILD=$COOPT_BUILD/binding

# fill_generated_headers FOLDER SOURCES PREFIX
fill_generated_headers() {
  local compiler
  compiler=$(find_compiler) || return
  # Its project wants a C compiler too, though nothing is compiled.
  have "${CC:-cc}" || export CC=${compiler%g++}gcc
  say "Generating the private headers of SPIRV-Tools"
  {
    cmake -G Ninja -Wno-deprecated -S "$2/spirv-tools" -B "$1" "-DCMAKE_CXX_COMPILER=$compiler" \
      "-DPython3_EXECUTABLE=$3/bin/python3" "-DSPIRV-Headers_SOURCE_DIR=$2/spirv-headers" \
      -DSPIRV_SKIP_EXECUTABLES=ON &&
      cmake --build "$1" --target core_tables enum_string_mapping extinst_tables \
        spirv-tools-header-{DebugInfo,OpenCLDebugInfo100,NonSemanticShaderDebugInfo100}
  } >/dev/null || fail "cannot generate the headers of $2/spirv-tools" "remove $2 and rerun"
}

# After use_dependencies.
configure_binding() {
  local prefix sources generated
  prefix=$(conda_prefix oldest) &&
    sources=$(spirv_tools_source) &&
    generated=$(cached spirv-tools-generated fill_generated_headers "$sources" "$prefix") || exit
  # Unoptimized code compiles several times sooner. NDEBUG must match the libraries. Both prefixes
  # hold a SPIRV-Tools, so CMake cannot order the run path by itself.
  configure "$COOPT_BINDING_BUILD" "$prefix" -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG "${COOPT_WHOLE_TARGETS[@]}" \
    -DCOOPT_BUILD_{TOOLS,RUNNER,LAYER,BENCHMARKS}=OFF -DCOOPT_INSTALL=OFF -DCMAKE_SKIP_BUILD_RPATH=ON \
    "-DCMAKE_EXE_LINKER_FLAGS=\"-Wl,-rpath,$prefix/lib:$COOPT_PREFIX/lib\"" \
    "-DCOOPT_SPIRV_TOOLS_SOURCE_DIR=$sources/spirv-tools" "-DCOOPT_SPIRV_TOOLS_BINARY_DIR=$generated"
}
