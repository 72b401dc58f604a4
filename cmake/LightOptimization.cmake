# For code that waits on files, drivers or the optimizer. It compiles in half the time of -O3.
function(coopt_optimize_lightly target)
  target_compile_options(${target} PRIVATE
                         $<$<AND:$<CXX_COMPILER_ID:GNU,Clang>,$<BOOL:${COOPT_IS_OPTIMIZED}>>:-O1>)
endfunction()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(CMAKE_CXX_FLAGS_${build_type} MATCHES "-O[23]")
  set(COOPT_IS_OPTIMIZED ON)
endif()
