file(GLOB sources CONFIGURE_DEPENDS *.cpp ir/*.cpp analysis/*.cpp ../passes/*.cpp)
add_library(coopt ${sources})
add_library(coopt::coopt ALIAS coopt)
target_precompile_headers(coopt PRIVATE <algorithm> <deque> <map> <memory> <memory_resource>
                          <optional> <span> <string> <unordered_map> <vector>)
target_compile_features(coopt PUBLIC cxx_std_20)
target_compile_definitions(coopt PRIVATE COOPT_VERSION="${PROJECT_VERSION}")
target_include_directories(coopt PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(coopt PRIVATE SPIRV-Tools-opt SPIRV-Headers::SPIRV-Headers)
