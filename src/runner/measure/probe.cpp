#include "src/runner/measure/probe.hpp"

#include <set>
#include <unordered_set>

#include "src/analysis/effects.hpp"
#include "src/ir/binary.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"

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

// Of the entry point and its callees. An empty name stands for any compute one.
std::vector<const Instruction*> ReachableCode(const ir::Module& module, const std::string& name) {
  std::vector<Id> pending;
  for (const Instruction* entry : module.preamble) {
    if (entry->Is(Op::OpEntryPoint) &&
        spv::ExecutionModel{(*entry)[ir::kExecutionModel]} == spv::ExecutionModel::GLCompute &&
        (name.empty() || entry->Text(ir::kEntryName) == name)) {
      pending.push_back((*entry)[ir::kEntryFunction]);
    }
  }
  std::map<Id, const ir::Function*> unvisited;
  for (const ir::Function& function : module.functions) unvisited[function.id()] = &function;
  std::vector<const Instruction*> code;
  while (!pending.empty()) {
    const auto function = unvisited.extract(pending.back());
    pending.pop_back();
    if (!function) continue;
    ForEachInstruction(*function.mapped(), [&](const Instruction& instruction) {
      code.push_back(&instruction);
      std::ranges::copy(analysis::CalleesOf(module, instruction), std::back_inserter(pending));
    });
  }
  return code;
}

// Where products can get to, whatever the order of the code. All memory that is passed in calls is
// one.
class ProductFlow {
 public:
  ProductFlow(const ir::Module& module, std::span<const Instruction* const> code)
      : module_(module) {
    for (const ir::Function& function : module.functions) {
      functions_[function.id()] = &function;
      for (const ir::Block* block : function.blocks) owners_[block] = function.id();
    }
    for (const Instruction* each : code) {
      if (each->Is(Op::OpLoopMerge)) loop_merges_.insert((*each)[ir::kMergeBlock]);
      if (!each->Is(Op::OpFunctionCall)) continue;
      for (const ir::Operand& argument : each->operands.subspan(ir::kFirstArgument))
        passed_.insert(analysis::OriginOf(module, argument.word).result);
    }
    for (std::size_t before = 1; before != values_.size() + memories_.size();) {
      before = values_.size() + memories_.size();
      for (const Instruction* instruction : code) Visit(*instruction);
    }
  }

  bool steers() const { return steers_; }

 private:
  using Memory = std::pair<spv::StorageClass, Id>;

  // Whether the branch decides when a loop ends.
  bool MayEndLoop(const Instruction& branch) const {
    const Instruction* merge = branch.block->merge();
    if (merge == nullptr || merge->Is(Op::OpLoopMerge)) return true;
    return std::ranges::any_of(branch.operands.subspan(ir::kIfTrue), [&](const ir::Operand& arm) {
      if (!arm.is_id || arm.word == (*merge)[ir::kMergeBlock]) return false;
      const Instruction& end = *module_.BlockOf(arm.word).instructions.back();
      return loop_merges_.contains(arm.word) || end.Is(Op::OpReturn) || end.Is(Op::OpReturnValue) ||
             (end.Is(Op::OpBranch) && loop_merges_.contains(end[ir::kBranchTarget]));
    });
  }

  Memory MemoryOf(Id pointer) const {
    const Instruction& origin = analysis::OriginOf(module_, pointer);
    const bool is_apart = origin.Is(Op::OpVariable) && !passed_.contains(origin.result);
    return {ir::StorageOf(module_.TypeOf(pointer)), is_apart ? origin.result : 0};
  }

  void Visit(const Instruction& instruction) {
    using enum analysis::Behavior;
    const analysis::Behavior behavior = analysis::BehaviorOf(module_, instruction);
    if (behavior == kDebug) return;
    bool is_reached = IsMultiplyAdd(instruction) ||
                      std::ranges::any_of(instruction.operands, [&](const ir::Operand& each) {
                        return each.is_id && values_.contains(each.word);
                      });
    if (behavior == kLoad || behavior == kAtomic || behavior == kCopy) {
      const std::size_t source = behavior == kCopy ? std::size_t{ir::kCopySource} : ir::kPointer;
      is_reached |= memories_.contains(MemoryOf(instruction[source]));
    }
    if (!is_reached) return;
    if (behavior == kStore || behavior == kAtomic || behavior == kCopy)
      memories_.insert(MemoryOf(instruction[ir::kPointer]));
    if (instruction.Is(Op::OpReturnValue)) values_.insert(owners_.at(instruction.block));
    if (instruction.Is(Op::OpFunctionCall)) {
      std::size_t argument = ir::kFirstArgument;
      for (const Instruction* each : functions_.at(instruction[ir::kCallee])->prologue) {
        if (each->Is(Op::OpFunctionParameter) && values_.contains(instruction[argument++]))
          values_.insert(each->result);
      }
    }
    const bool branches = instruction.Is(Op::OpBranchConditional) || instruction.Is(Op::OpSwitch);
    steers_ |= (branches && MayEndLoop(instruction)) ||
               (instruction.type != 0 && ir::IsPointer(module_.Def(instruction.type)));
    if (instruction.result != 0) values_.insert(instruction.result);
  }

  const ir::Module& module_;
  std::map<Id, const ir::Function*> functions_;
  std::map<const ir::Block*, Id> owners_;
  std::unordered_set<Id> loop_merges_;
  std::unordered_set<Id> passed_;
  std::unordered_set<Id> values_;  // And the functions that return one.
  std::set<Memory> memories_;
  bool steers_ = false;
};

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
  work.products_steer = work.multiplies && ProductFlow(*module, code).steers();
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
