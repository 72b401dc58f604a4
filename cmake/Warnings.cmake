if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC bug 105329: false reports inside std::string's operator+.
    add_compile_options(-Wno-restrict)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # It takes a span for the owner of its elements.
    add_compile_options(-Wno-dangling-reference)
  endif()
  if(COOPT_WERROR)
    add_compile_options(-Werror)
  endif()
endif()
