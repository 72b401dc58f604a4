// What a person needs to find an instruction.
#pragma once

#include "src/ir/module.hpp"

namespace coopt::ir {

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;  // 0 if the module does not say.
};

// From the OpLine or DebugLine that covers it.
SourceLine SourceLineOf(const Module& module, const Instruction& instruction);

std::string NameOf(Op opcode);  // "OpLoad"

}  // namespace coopt::ir
