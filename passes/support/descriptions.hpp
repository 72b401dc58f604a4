#pragma once

#include <algorithm>

#include "src/analysis/global_uses.hpp"

namespace coopt::passes {

// Makes debug information say that the variable was optimized away.
inline void ForgetDescriptions(ir::Module& module, ir::Id variable,
                               const analysis::GlobalUses& uses) {
  for (ir::Instruction* description : uses.descriptions) {
    ir::Instruction* none =
        module.Create(ir::Op::OpExtInst, description->type, module.NewId(),
                      {description->operands[ir::kSet], ir::Literal(ir::DebugOp::kInfoNone)});
    module.globals.insert(std::ranges::find(module.globals, description), none);
    for (ir::Operand& operand : description->operands) {
      if (operand.is_id && operand.word == variable) operand.word = none->result;
    }
  }
}

}  // namespace coopt::passes
