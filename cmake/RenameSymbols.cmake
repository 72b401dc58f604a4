# cmake -DPATCHELF=... -DNM=... -DLIBRARIES=a;b -DSONAMES=a;b -DCOPIES=a;b -DFILE=user;user -P THIS
# Writes COPIES of the shared LIBRARIES under new names, with a prefix on every symbol that they
# define, and makes each FILE use the copies. docs/layer.md says why.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

run(${NM} --dynamic --defined-only --portability ${LIBRARIES})
# Absolute symbols are the names of versions.
string(REGEX MATCHALL "[A-Za-z0-9_.$]+(@[^ ]*)? [B-Zb-z] " symbols "${output}")
list(TRANSFORM symbols REPLACE "[@ ].*" "")
list(REMOVE_DUPLICATES symbols)
list(TRANSFORM symbols REPLACE ".+" "\\0 coopt_layer_\\0\n")
list(JOIN symbols "" renames)
list(GET FILE 0 first)
file(WRITE ${first}.symbols "${renames}")

set(replacements)
foreach(library soname copy IN ZIP_LISTS LIBRARIES SONAMES COPIES)
  cmake_path(GET copy FILENAME name)
  cmake_path(GET copy PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  run(${PATCHELF} --set-soname ${name} --output ${copy} ${library})
  list(APPEND replacements --replace-needed ${soname} ${name})
endforeach()
run(${PATCHELF} ${replacements} ${COPIES} ${FILE})
run(${PATCHELF} --rename-dynamic-symbols ${first}.symbols ${COPIES} ${FILE})
file(REMOVE ${first}.symbols)
