# A project that gets spirv-coopt from a git repository.
cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(coopt GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(coopt)

add_subdirectory(../examples examples)
