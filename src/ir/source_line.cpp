#include "src/ir/source_line.hpp"

#include <spirv-tools/libspirv.h>

#include "src/ir/constants.hpp"

namespace coopt::ir {

SourceLine SourceLineOf(const Module& module, const Instruction& instruction) {
  if (instruction.line == nullptr) return {};
  const Instruction& line = *instruction.line;
  if (line.Is(Op::OpLine)) return {module.Def(line[kLineFile]).Text(kText), line[kLineNumber]};
  const Instruction& source = module.Def(line[kDebugLineSource]);
  return {module.Def(source[kDebugSourceFile]).Text(kText),
          static_cast<std::uint32_t>(ConstantValue(module, line[kDebugLineStart]).value_or(0))};
}

std::string NameOf(Op opcode) {
  return std::string("Op") + spvOpcodeString(static_cast<unsigned>(opcode));
}

}  // namespace coopt::ir
