// Mends the two forms that any pass may leave behind, which mean the right thing but do not
// validate. It runs once, after the passes.

#include "passes/passes.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

// An index that a guard keeps from being used may have become a negative constant. A logical
// pointer takes the same bits only as an unsigned one.
void MendNegativeIndices(ir::Module& module, Instruction& chain, std::size_t base) {
  if (chain.Is(Op::OpCopyObject) ||
      ir::StorageOf(module.Def(chain.type)) == spv::StorageClass::PhysicalStorageBuffer) {
    return;
  }
  const bool has_element =
      chain.Is(Op::OpPtrAccessChain) || chain.Is(Op::OpInBoundsPtrAccessChain) ||
      chain.Is(Op::OpUntypedPtrAccessChainKHR) || chain.Is(Op::OpUntypedInBoundsPtrAccessChainKHR);
  for (std::size_t i = base + (has_element ? 2 : 1); i < chain.operands.size(); ++i) {
    const auto index = ir::ConstantValue(module, chain[i]);
    if (!index) continue;
    const Instruction& type = module.TypeOf(chain[i]);
    if (!type.Is(Op::OpTypeInt) || type[1] == 0 || ir::SignExtend(*index, type[0]) >= 0) continue;
    const Id unsigned_type = module.Intern(Op::OpTypeInt, 0, {type.operands[0], Literal(0)});
    chain.operands[i] = Ref(ir::Constant(module, unsigned_type, *index));
  }
}

// OpSampledImage must share a block with each of its uses, and blocks get split.
void RejoinSampledImages(ir::Module& module, ir::Function& function) {
  std::unordered_map<Id, const Block*> homes;
  for (Block* block : function.blocks) {
    for (Instruction* instruction : block->instructions) {
      if (!instruction->Is(Op::OpSampledImage)) continue;
      homes[instruction->result] = block;
      instruction->removed = true;  // Until a use turns up at home.
    }
  }
  for (Block* block : function.blocks) {
    std::vector<Instruction*> mended;
    for (Instruction* user : block->instructions) {
      for (ir::Operand& operand : user->operands) {
        const auto home = operand.is_id ? homes.find(operand.word) : homes.end();
        if (home == homes.end()) continue;
        if (home->second == block) {
          module.Def(operand.word).removed = false;
        } else {
          mended.push_back(module.Clone(module.Def(operand.word)));
          mended.back()->block = block;
          operand.word = mended.back()->result;
        }
      }
      mended.push_back(user);
    }
    block->instructions = std::move(mended);
  }
  ir::Commit(module, function);
}

}  // namespace

void Legalize(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    bool samples = false;
    ForEachInstruction(function, [&](Instruction& instruction) {
      samples |= instruction.Is(Op::OpSampledImage);
      if (const auto base = analysis::BaseOperand(instruction.opcode)) {
        MendNegativeIndices(module, instruction, *base);
      }
    });
    if (samples) RejoinSampledImages(module, function);
  }
}

}  // namespace coopt::passes
