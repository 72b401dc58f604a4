// What is done once, between the passes and the writer.
#pragma once

#include "src/ir/module.hpp"

namespace coopt::passes {

// Mends the two forms that any pass may leave behind, which mean the right thing but do not
// validate.
void Legalize(ir::Module& module);

// Drops the constants and types that passes added, from `first_id` on, and no longer use.
void RemoveUnusedConstants(ir::Module& module, ir::Id first_id);

}  // namespace coopt::passes
