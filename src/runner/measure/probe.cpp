#include "src/runner/measure/probe.hpp"

#include <algorithm>

#include "src/analysis/effects.hpp"
#include "src/ir/binary.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"
#include "src/runner/measure/flow.hpp"

namespace coopt::runner {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Literal;
using ir::Op;
using ir::Ref;

bool IsMultiplyAdd(const Instruction& instruction) {
  return instruction.Is(Op::OpCooperativeMatrixMulAddKHR);
}

// Returns the pointer type of its word, and the variable.
std::pair<Id, Id> AddWordBuffer(ir::Module& module, reflect::Slot slot) {
  constexpr std::uint32_t kListsAllGlobals = 0x10400;
  constexpr std::size_t kVersionWord = 1;
  const ir::Operand storage = Literal(spv::StorageClass::StorageBuffer);
  const auto add = [&](Op opcode, Id type, std::initializer_list<ir::Operand> operands) {
    return module.AddGlobal(module.Create(opcode, type, module.NewId(), operands));
  };
  const auto annotate = [&](Op opcode, std::initializer_list<ir::Operand> operands) {
    module.AddAnnotation(module.Create(opcode, 0, 0, operands));
  };
  const Id word = ir::UintType(module), block = add(Op::OpTypeStruct, 0, {Ref(word)});
  const Id variable =
      add(Op::OpVariable, add(Op::OpTypePointer, 0, {storage, Ref(block)}), {storage});
  using enum spv::Decoration;
  annotate(Op::OpDecorate, {Ref(block), Literal(Block)});
  annotate(Op::OpMemberDecorate, {Ref(block), Literal(0), Literal(Offset), Literal(0)});
  annotate(Op::OpDecorate, {Ref(variable), Literal(DescriptorSet), Literal(slot.set)});
  annotate(Op::OpDecorate, {Ref(variable), Literal(Binding), Literal(slot.binding)});
  for (Instruction* entry : module.preamble) {
    if (!entry->Is(Op::OpEntryPoint) || module.header[kVersionWord] < kListsAllGlobals) continue;
    std::vector<ir::Operand> operands(entry->operands.begin(), entry->operands.end());
    operands.push_back(Ref(variable));
    module.SetOperands(*entry, operands);
  }
  return {add(Op::OpTypePointer, 0, {storage, Ref(word)}), variable};
}

}  // namespace

MatrixWork FindMatrixWork(const Words& words, const std::string& entry_point) {
  const auto module = ir::Read(words, SPV_ENV_UNIVERSAL_1_6);
  const std::vector<const Instruction*> code = ReachableCode(*module, entry_point);
  MatrixWork work;
  for (const Instruction* each : code) {
    work.multiplies |= IsMultiplyAdd(*each);
    work.reads_push_constants |=
        each->Is(Op::OpLoad) &&
        ir::StorageOf(module->TypeOf((*each)[ir::kPointer])) == spv::StorageClass::PushConstant;
    work.loads |= analysis::IsMatrixLoad(*each);
    work.addresses_tensors |= each->Is(Op::OpCooperativeMatrixLoadTensorNV) ||
                              each->Is(Op::OpCooperativeMatrixStoreTensorNV);
  }
  work.products_steer = work.multiplies && ProductsSteer(*module, code);
  return work;
}

Words WithoutProducts(const Words& words) {
  const auto module = ir::Read(words, SPV_ENV_UNIVERSAL_1_6);
  for (ir::Function& function : module->functions) {
    ForEachInstruction(function, [&](Instruction& each) {
      if (!IsMultiplyAdd(each)) return;
      const Id sum = each[ir::kAccumulator];
      ir::Replace(each, module->Def(sum).type == each.type ? sum : ir::Zero(*module, each.type));
    });
    ir::Commit(*module, function);
  }
  return ir::Write(*module);
}

Words WithMarks(const Words& words, bool marks_multiply_adds, reflect::Slot slot) {
  const auto module = ir::Read(words, SPV_ENV_UNIVERSAL_1_6);
  const auto [pointer, variable] = AddWordBuffer(*module, slot);
  const auto is_marked = [&](const Instruction* each) {
    return marks_multiply_adds ? IsMultiplyAdd(*each) : analysis::IsMatrixLoad(*each);
  };
  for (ir::Function& function : module->functions) {
    for (ir::Block* block : function.blocks) {
      const auto first = std::ranges::find_if(block->instructions, is_marked);
      if (first == block->instructions.end()) continue;
      ir::Builder builder = ir::Builder::Before(*module, **first);
      const Id word = builder.Value(Op::OpAccessChain, pointer,
                                    {Ref(variable), Ref(ir::UintConstant(*module, 0))});
      builder.Effect(Op::OpStore, {Ref(word), Ref(ir::UintConstant(*module, 1))});
    }
  }
  return ir::Write(*module);
}

}  // namespace coopt::runner
