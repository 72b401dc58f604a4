// Integer code that may run where the input does not run it.
#pragma once

#include "passes/support/context.hpp"

namespace coopt::passes {

// Whether it is an operation on integers or pointers that is defined whatever its operands are.
bool IsTotal(const ir::Module& module, const Instruction& value);

}  // namespace coopt::passes
