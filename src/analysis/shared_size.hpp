#pragma once

#include "src/ir/module.hpp"

namespace coopt::analysis {

// A bound on the bytes that all Workgroup variables take, in any order that a driver may give them.
// Empty if a size is not constant, or if one of them has an explicit layout.
std::optional<std::uint64_t> SharedBytesOf(const ir::Module& module);

}  // namespace coopt::analysis
