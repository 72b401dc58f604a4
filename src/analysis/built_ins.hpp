// Which built-in a value is. It may be a variable of its own, or as CubeCL has it, a member of a
// block.
#pragma once

#include "src/ir/module.hpp"

namespace coopt::analysis {

struct BuiltInRead {
  spv::BuiltIn built_in;
  std::optional<std::uint32_t> component;  // 0 for a whole one, and empty unless it is constant.
};

// For a load of a built-in or of a part of one, and for an extract from such a load.
std::optional<BuiltInRead> BuiltInOf(const ir::Module& module, const ir::Instruction& value);

}  // namespace coopt::analysis
