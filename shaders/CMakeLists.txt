# Compiles the suite's kernels, unoptimized, into the data directory. src/runner/suite chooses among
# them and gives them their sizes.

find_program(COOPT_GLSLANG NAMES glslang glslangValidator)
if(NOT COOPT_GLSLANG)
  message(STATUS "Not building the suite's shaders: they need glslang")
  return()
endif()

file(GLOB headers CONFIGURE_DEPENDS *.glsl)
file(MAKE_DIRECTORY ${COOPT_DATA_DIR}/shaders)
set(modules)

# coopt_add_shader(NAME SOURCE [MACRO=VALUE...])
function(coopt_add_shader name source)
  set(module ${COOPT_DATA_DIR}/shaders/${name}.spv)
  list(TRANSFORM ARGN PREPEND -D)
  add_custom_command(OUTPUT ${module} DEPENDS ${source} ${headers}
                     COMMAND ${COOPT_GLSLANG} --quiet --target-env vulkan1.3 ${ARGN} ${source} -o ${module}
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Compiling ${name}" VERBATIM)
  set(modules ${modules} ${module} PARENT_SCOPE)
endfunction()

# These imitations of CubeCL's output have their sizes built in. The tiles are those of
# lavapipe, of NVIDIA and AMD, and of two generations of Intel.
foreach(tile 8x8x8 16x16x16 8x16x16 8x8x16)
  string(REPLACE x ";" sides ${tile})
  list(POP_FRONT sides m n k)  # k is the longest side.
  foreach(size small d64 d128)
    string(SUBSTRING ${size} 1 -1 dimension)
    set(keys ${k})
    if(size STREQUAL small)
      math(EXPR dimension "3 * ${k}")
      math(EXPR keys "2 * ${k}")
    elseif(size STREQUAL d64 AND NOT tile STREQUAL 8x8x8)  # Lavapipe compiles slowly.
      math(EXPR keys "2 * ${k}")
    endif()
    math(EXPR q_tiles "${dimension} / ${k}")
    math(EXPR o_tiles "${dimension} / ${n}")
    math(EXPR s_tiles "${keys} / ${n}")
    math(EXPR p_tiles "${keys} / ${k}")
    set(sizes TM=${m}u TN=${n}u TK=${k}u DIMENSION=${dimension}u KEYS=${keys}u Q_TILES=${q_tiles}
              O_TILES=${o_tiles} S_TILES=${s_tiles} P_TILES=${p_tiles})
    if(dimension GREATER 64)
      list(APPEND sizes WIDE)
    endif()
    coopt_add_shader(attention_cubecl_${size}_${tile} attention_cubecl.comp ${sizes})
    coopt_add_shader(attention_cubecl_address_${size}_${tile} attention_cubecl.comp ${sizes} ADDRESSES)
  endforeach()
endforeach()
coopt_add_shader(attention_glsl attention_glsl.comp)

coopt_add_shader(gemm_f16 gemm_tiled.comp INPUT=float16_t INPUT_BYTES=2 SUM=float)
coopt_add_shader(gemm_int8 gemm_tiled.comp INPUT=int8_t INPUT_BYTES=1 SUM=int)
execute_process(COMMAND ${COOPT_GLSLANG} --version OUTPUT_VARIABLE version)
if(version MATCHES "Glslang Version: [0-9]+:([0-9.]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 15.4)
  coopt_add_shader(gemm_bf16 gemm_tiled.comp INPUT=bfloat16_t INPUT_BYTES=2 SUM=float)
  coopt_add_shader(gemm_e4m3 gemm_tiled.comp INPUT=floate4m3_t INPUT_BYTES=1 SUM=float)
  coopt_add_shader(gemm_e5m2 gemm_tiled.comp INPUT=floate5m2_t INPUT_BYTES=1 SUM=float)
else()
  message(STATUS "Not building the bf16 and fp8 shaders: they need glslang 15.4")
endif()
coopt_add_shader(gemm_early_exit gemm_early_exit.comp)
foreach(algorithm direct striped vectorize transpose warp_transpose warp_transpose_timesliced)
  coopt_add_shader(gemm_staged_${algorithm} gemm_staged.comp ALGORITHM=${algorithm})
endforeach()

add_custom_target(coopt_shaders ALL DEPENDS ${modules})
