#pragma once

#include <cstdint>
#include <unordered_map>

#include "src/reflect/specialized_module.hpp"

namespace coopt::reflect {

// The memory layout of every type in a module, by id. Types without Offset and ArrayStride
// decorations are packed with scalar alignment.
std::unordered_map<std::uint32_t, Layout> LayOutTypes(const SpecializedModule& module);

}  // namespace coopt::reflect
