#include "passes/support/legalize.hpp"

#include "passes/support/context.hpp"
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
    if (!type.Is(Op::OpTypeInt) || type[ir::kSignedness] == 0 ||
        ir::SignExtend(*index, type[ir::kWidth]) >= 0)
      continue;
    const Id unsigned_type =
        module.Intern(Op::OpTypeInt, 0, {type.operands[ir::kWidth], Literal(0)});
    chain.operands[i] = Ref(ir::Constant(module, unsigned_type, *index));
  }
}

// OpSampledImage must share a block with each of its uses, and blocks get split.
void RejoinSampledImages(ir::Module& module, ir::Function& function) {
  std::unordered_map<Id, const Block*> homes;
  for (Block* block : function.all_blocks()) {
    for (Instruction* instruction : block->instructions) {
      if (!instruction->Is(Op::OpSampledImage)) continue;
      homes[instruction->result] = block;
      instruction->removed = true;  // Until a use turns up at home.
    }
  }
  for (Block* block : function.all_blocks()) {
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

void RemoveUnusedConstants(ir::Module& module, Id first_id) {
  std::vector<std::uint8_t> used(module.bound());
  const auto note = [&](const Instruction* instruction) {
    used[instruction->type] = 1;
    for (const ir::Operand& operand : instruction->operands) {
      if (operand.is_id) used.at(operand.word) = 1;
    }
  };
  for (const ir::Function& function : module.functions) {
    for (const Block* block : function.all_blocks())
      std::ranges::for_each(block->instructions, note);
  }
  // Ours come last, and are used only by code and by later ones.
  for (auto global = module.globals.rbegin();
       global != module.globals.rend() && (*global)->result >= first_id; ++global) {
    (*global)->removed = used[(*global)->result] == 0;
    if (!(*global)->removed) note(*global);
  }
  module.EraseRemovedGlobals();
}

}  // namespace coopt::passes
