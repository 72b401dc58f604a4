# Fails if a kept module, or a file that it was generated from, has changed since.
file(STRINGS ${FOLDER}/kernels/attention.sha256 records)
if(NOT records MATCHES "attention[.]rs" OR NOT records MATCHES "attention[.]spv"
   OR NOT records MATCHES "attention_0_10[.]spv")
  message(FATAL_ERROR "attention.sha256 lacks a module or the source: run tools/dev/test/cubecl --update")
endif()
foreach(record IN LISTS records)
  string(REGEX REPLACE "^[0-9a-f]+  " "" name "${record}")
  file(SHA256 ${FOLDER}/${name} hash)
  if(NOT record STREQUAL "${hash}  ${name}")
    message(FATAL_ERROR "${name} has changed since the module was made: run tools/dev/test/cubecl --update")
  endif()
endforeach()
