// What the entry points declare.
#pragma once

#include <vector>

#include "passes/support/context.hpp"

namespace coopt::passes {

// The size that all entry points share: a vector, or three numbers. Empty if they share none.
std::vector<Id> WorkgroupSizeOf(ir::Module& module);

// A variable, or a member of one.
struct BuiltInSource {
  const Instruction* variable = nullptr;
  std::optional<std::uint32_t> member;
};

// The built-ins that an Input variable holds.
std::vector<std::pair<spv::BuiltIn, BuiltInSource>> BuiltInsIn(const ir::Module& module,
                                                               const Instruction& variable);

// Loads it in the type that it is declared with. If it is not declared, it is now, with `type`.
// The module must have one entry point, or one declaration of it that is no member.
Id LoadBuiltIn(ir::Module& module, ir::Builder& builder, spv::BuiltIn built_in, Id type);

// With `beside`, only to those that list that variable.
void AddToInterfaces(ir::Module& module, Id variable, Id beside = 0);

}  // namespace coopt::passes
