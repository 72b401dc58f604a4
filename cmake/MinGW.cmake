# A toolchain file: cross-builds for 64-bit Windows with the MinGW-w64 GCC that is on PATH.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# Unoptimized C++ has more sections than a plain COFF object holds.
set(CMAKE_CXX_FLAGS_INIT -Wa,-mbig-obj)
