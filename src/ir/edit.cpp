#include "src/ir/edit.hpp"

#include <algorithm>

#include "src/ir/types.hpp"

namespace coopt::ir {
namespace {

std::size_t IndexOf(const Instruction& instruction) {
  const std::vector<Instruction*>& all = instruction.block->instructions;
  // Most code is added just before a terminator, so look from the end.
  return all.rend() - std::find(all.rbegin(), all.rend(), &instruction) - 1;
}

Block& MoveTail(Module& module, Function& function, Block& block, std::size_t first) {
  Block& tail = *function.blocks.emplace_back(module.CreateBlock());
  tail.instructions.assign(block.instructions.begin() + static_cast<std::ptrdiff_t>(first),
                           block.instructions.end());
  block.instructions.resize(first);
  for (Instruction* instruction : tail.instructions) instruction->block = &tail;
  Builder::AtEnd(module, block).Branch(tail);
  RenamePredecessor(module, tail, block.label);
  return tail;
}

// A loop header cannot be split, since its phis and its OpLoopMerge must stay together.
void EmptyIfLoopHeader(Module& module, Function& function, Block& header) {
  Instruction* merge = header.merge();
  if (merge == nullptr || !merge->Is(Op::OpLoopMerge)) return;
  header.instructions.erase(header.instructions.end() - 2);
  Block& body = MoveTail(module, function, header, header.phis().size());
  Builder::BeforeExit(module, header).Insert(merge);
  if ((*merge)[kContinueTarget] == header.label) {
    // The header was its own continue target, so the back edge needs a block now.
    merge->operands[kContinueTarget].word =
        MoveTail(module, function, body, body.instructions.size() - 1).label;
  }
}

}  // namespace

void Rewrite(Module& module, Instruction& instruction, Op opcode,
             std::initializer_list<Operand> operands) {
  instruction.opcode = opcode;
  module.SetOperands(instruction, {operands.begin(), operands.size()});
}

void Forward(Module& module, Instruction& instruction, Id value) {
  if (IsMarkedNonUniform(module, instruction)) {
    Rewrite(module, instruction, Op::OpCopyObject, {Ref(value)});
  } else {
    Replace(instruction, value);
  }
}

void Commit(const Module& module, Function& function) {
  for (Block* block : function.all_blocks()) {
    std::erase_if(block->instructions, [&](Instruction* instruction) {
      if (!instruction->removed) ResolveOperands(module, *instruction);
      return instruction->removed;
    });
  }
}

void RenamePredecessor(const Module& module, const Block& block, Id old_label) {
  ForEachTarget(block.terminator(), [&](Id target) {
    for (Instruction* phi : module.BlockOf(target).phis()) {
      for (Operand& operand : phi->operands) {
        if (operand.word == old_label) operand.word = block.label;
      }
    }
  });
}

Split SplitBefore(Module& module, Function& function, Instruction& first) {
  // A loop's merge instruction stays with its phis, so the branch after it marks the place.
  Instruction& place = first.Is(Op::OpLoopMerge) ? first.block->terminator() : first;
  EmptyIfLoopHeader(module, function, *place.block);
  Block* head = place.block;
  return {head, &MoveTail(module, function, *head, IndexOf(place))};
}

Block& AddLoopThatRunsOnce(Module& module, std::vector<Block*>& blocks, const Block& body,
                           Id merge) {
  Block& header = *blocks.emplace_back(module.CreateBlock());
  Block& continue_target = *blocks.emplace_back(module.CreateBlock());
  Builder::AtEnd(module, continue_target).Branch(header);
  Builder builder = Builder::AtEnd(module, header);
  builder.Effect(Op::OpLoopMerge, {Ref(merge), Ref(continue_target.label), Literal(0)});
  builder.Branch(body);
  return header;
}

void MoveBodyOutOfContinueConstruct(Module& module, Function& function, Block& header,
                                    Block& latch) {
  Block& back = *function.blocks.emplace_back(module.CreateBlock());
  Builder::AtEnd(module, back).Branch(header);
  ForEachTarget(latch.terminator(), [&](Id& label) {
    if (label == header.label) label = back.label;
  });
  RenamePredecessor(module, back, latch.label);
  header.merge()->operands[kContinueTarget].word = back.label;
}

Id AddVariable(Module& module, Function& function, Id type) {
  return Builder::AfterPhis(module, *function.blocks.front())
      .Value(Op::OpVariable, FunctionPointerType(module, type),
             {Literal(spv::StorageClass::Function)});
}

Builder Builder::BeforeExit(Module& module, Block& block) {
  return {module, block, block.instructions.size() - (block.merge() != nullptr ? 2 : 1)};
}

Builder Builder::AfterPhis(Module& module, Block& block) {
  return {module, block, block.phis().size()};
}

Builder Builder::AfterVariables(Module& module, Block& entry) {
  const std::vector<Instruction*>& all = entry.instructions;
  const auto last = std::ranges::find_if(all.rbegin(), all.rend(), [](const Instruction* each) {
    return each->Is(Op::OpVariable) || each->Is(Op::OpUntypedVariableKHR);
  });
  return {module, entry, static_cast<std::size_t>(all.rend() - last)};
}

Builder Builder::Before(Module& module, const Instruction& instruction) {
  return {module, *instruction.block, IndexOf(instruction)};
}

Builder Builder::AtEnd(Module& module, Block& block) {
  return {module, block, block.instructions.size()};
}

Instruction& Builder::Insert(Instruction* instruction) {
  instruction->block = block_;
  block_->instructions.insert(block_->instructions.begin() + static_cast<std::ptrdiff_t>(index_++),
                              instruction);
  return *instruction;
}

Id Builder::Value(Op opcode, Id type, std::initializer_list<Operand> operands) {
  return Insert(module_->Create(opcode, type, module_->NewId(), operands)).result;
}

void Builder::Effect(Op opcode, std::initializer_list<Operand> operands) {
  Insert(module_->Create(opcode, 0, 0, operands));
}

void Builder::Branch(const Block& target) { Effect(Op::OpBranch, {Ref(target.label)}); }

Diamond InsertDiamond(Module& module, Function& function, Instruction& next, Id condition) {
  const auto [head, tail] = SplitBefore(module, function, next);
  Diamond diamond{.header = head, .merge = tail};
  for (Block** arm : {&diamond.taken, &diamond.otherwise}) {
    *arm = function.blocks.emplace_back(module.CreateBlock());
    Builder::AtEnd(module, **arm).Branch(*diamond.merge);
  }
  Builder::BeforeExit(module, *diamond.header)
      .Effect(Op::OpSelectionMerge, {Ref(diamond.merge->label), Literal(0)});
  Rewrite(module, diamond.header->terminator(), Op::OpBranchConditional,
          {Ref(condition), Ref(diamond.taken->label), Ref(diamond.otherwise->label)});
  return diamond;
}

}  // namespace coopt::ir
