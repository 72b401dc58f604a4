#include "src/runner/measure/flow.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <unordered_set>

#include "src/analysis/effects.hpp"
#include "src/ir/binary.hpp"
#include "src/ir/types.hpp"

namespace coopt::runner {
namespace {

bool IsBufferStorage(spv::StorageClass storage) {
  return storage == spv::StorageClass::StorageBuffer || storage == spv::StorageClass::Uniform ||
         storage == spv::StorageClass::PhysicalStorageBuffer;
}

class Flow {
 public:
  using Source = std::function<bool(const ir::Instruction&)>;

  // With `follows_control`, what is done under a branch depends on its condition.
  Flow(const ir::Module& module, std::span<const ir::Instruction* const> code, Source is_source,
       bool follows_control)
      : module_(module), is_source_(std::move(is_source)), follows_control_(follows_control) {
    for (const ir::Function& function : module.functions) {
      functions_[function.id()] = &function;
      for (const ir::Block* block : function.blocks) {
        owners_[block] = function.id();
        labels_.insert(block->label);
      }
    }
    for (const ir::Instruction* each : code) {
      if (each->Is(ir::Op::OpLoopMerge))
        loops_[&module.BlockOf((*each)[ir::kMergeBlock])] = each->block;
      if (!each->Is(ir::Op::OpFunctionCall)) continue;
      callees_.insert((*each)[ir::kCallee]);
      ForEachArgument(*each, [&](ir::Id argument, ir::Id parameter) {
        if (!IsPointerValue(argument)) return;
        const Memory one = MemoryOf(argument), other = MemoryOf(parameter);
        if (one.second != other.second)
          same_memory_[std::max(one, other).second] = std::min(one, other).second;
      });
    }
    for (std::size_t before = 1; before != Progress();) {
      before = Progress();
      for (const ir::Instruction* instruction : code) Visit(*instruction);
    }
  }

  bool ends_loop = false;  // Or the kernel.
  bool picks_address = false;
  bool picks_place_in_buffer = false;
  bool guards_store = false;  // To a buffer.

 private:
  // A variable, or with 0 any in that storage.
  using Memory = std::pair<spv::StorageClass, ir::Id>;

  std::size_t Progress() const { return values_.size() + memories_.size() + steered_.size(); }
  bool IsPointerValue(ir::Id id) const { return ir::IsPointer(module_.TypeOf(id)); }

  void ForEachArgument(const ir::Instruction& call,
                       const std::function<void(ir::Id, ir::Id)>& visit) const {
    std::size_t argument = ir::kFirstArgument;
    for (const ir::Instruction* each : functions_.at(call[ir::kCallee])->prologue) {
      if (each->Is(ir::Op::OpFunctionParameter)) visit(call[argument++], each->result);
    }
  }

  Memory MemoryOf(ir::Id pointer) const {
    const ir::Instruction& origin = analysis::OriginOf(module_, pointer);
    ir::Id id =
        origin.Is(ir::Op::OpVariable) || origin.Is(ir::Op::OpFunctionParameter) ? origin.result : 0;
    // Shared blocks may all be one memory.
    if (module_.Declares(spv::Capability::WorkgroupMemoryExplicitLayoutKHR) &&
        ir::StorageOf(module_.TypeOf(pointer)) == spv::StorageClass::Workgroup)
      id = 0;
    while (same_memory_.contains(id)) id = same_memory_.at(id);
    return {ir::StorageOf(module_.TypeOf(pointer)), id};
  }

  bool IsReached(Memory memory) const {
    const auto first = memories_.lower_bound({memory.first, 0});
    return memories_.contains(memory) ||
           (first != memories_.end() && first->first == memory.first &&
            (first->second == 0 || memory.second == 0));
  }

  void Steer(const ir::Block* block) {
    steered_.insert(block);
    values_.insert(block->label);  // Which phis name.
  }

  std::set<const ir::Block*> BlocksAfter(const ir::Instruction& branch, ir::Id stop) const {
    std::set<const ir::Block*> blocks;
    for (std::vector pending = {&branch}; !pending.empty();) {
      const ir::Instruction& end = *pending.back();
      pending.pop_back();
      for (const ir::Operand& each : end.operands) {
        if (!each.is_id || !labels_.contains(each.word) || each.word == stop) continue;
        const ir::Block& next = module_.BlockOf(each.word);
        if (blocks.insert(&next).second) pending.push_back(&next.terminator());
      }
    }
    return blocks;
  }

  void VisitBranch(const ir::Instruction& branch) {
    const ir::Instruction* merge = branch.block->merge();
    ends_loop |= merge == nullptr || merge->Is(ir::Op::OpLoopMerge);
    if (merge == nullptr || !branches_.insert(&branch).second) return;
    std::set<const ir::Block*> arms = BlocksAfter(branch, (*merge)[ir::kMergeBlock]);
    const auto returns = [](const ir::Block* arm) {
      return arm->terminator().Is(ir::Op::OpReturn) || arm->terminator().Is(ir::Op::OpReturnValue);
    };
    if (std::ranges::any_of(arms, returns)) {
      ends_loop |= !callees_.contains(owners_.at(branch.block));
      arms = BlocksAfter(branch, 0);  // All the rest of the function may not run.
    }
    ends_loop |= arms.contains(branch.block);
    for (const ir::Block* arm : arms) {
      ends_loop |= loops_.contains(arm) && !arms.contains(loops_.at(arm));
      if (follows_control_) Steer(arm);
    }
    if (follows_control_) values_.insert(branch.block->label);
  }

  void VisitCall(const ir::Instruction& call, bool is_steered) {
    ForEachArgument(call, [&](ir::Id argument, ir::Id parameter) {
      if (values_.contains(argument)) values_.insert(parameter);
    });
    for (const ir::Block* block : functions_.at(call[ir::kCallee])->blocks) {
      if (is_steered) Steer(block);
    }
  }

  void Visit(const ir::Instruction& instruction) {
    using enum analysis::Behavior;
    const analysis::Behavior behavior = analysis::BehaviorOf(module_, instruction);
    const bool is_steered = steered_.contains(instruction.block);
    const auto reaches = [&](std::span<const ir::Operand> operands) {
      return std::ranges::any_of(operands, [&](const ir::Operand& each) {
        return each.is_id && values_.contains(each.word);
      });
    };
    if (instruction.Is(ir::Op::OpBranchConditional) || instruction.Is(ir::Op::OpSwitch)) {
      if (values_.contains(instruction[ir::kCondition])) VisitBranch(instruction);
      return;
    }
    bool is_reached = reaches(instruction.operands);
    if (instruction.Is(ir::Op::OpReturnValue) && (is_reached || is_steered))
      values_.insert(owners_.at(instruction.block));
    if (behavior == kDebug || behavior == kControl) return;
    if (behavior == kCall) VisitCall(instruction, is_steered);
    guards_store |= behavior == kImageWrite && is_steered;
    const bool reads = behavior == kLoad || behavior == kAtomic || behavior == kCopy;
    const bool writes = behavior == kStore || behavior == kAtomic || behavior == kCopy;
    if ((reads || writes) && IsBufferStorage(MemoryOf(instruction[ir::kPointer]).first)) {
      // After the pointer and the object come strides and layouts.
      const std::size_t rest = std::min<std::size_t>(instruction.operands.size(), ir::kPointer + 2);
      picks_place_in_buffer |= values_.contains(instruction[ir::kPointer]) ||
                               (behavior != kAtomic && reaches(instruction.operands.subspan(rest)));
      guards_store |= writes && is_steered;
    }
    picks_place_in_buffer |= behavior == kCopy && values_.contains(instruction[ir::kCopySource]) &&
                             IsBufferStorage(MemoryOf(instruction[ir::kCopySource]).first);
    is_reached |=
        is_source_(instruction) ||
        (reads &&
         IsReached(MemoryOf(
             instruction[behavior == kCopy ? std::size_t{ir::kCopySource} : ir::kPointer])));
    if (writes && (is_reached || is_steered)) memories_.insert(MemoryOf(instruction[ir::kPointer]));
    if (!is_reached || instruction.result == 0) return;
    picks_address |= instruction.type != 0 && IsPointerValue(instruction.result);
    values_.insert(instruction.result);
  }

  const ir::Module& module_;
  const Source is_source_;
  const bool follows_control_;
  std::map<ir::Id, const ir::Function*> functions_;
  std::map<const ir::Block*, ir::Id> owners_;
  std::map<const ir::Block*, const ir::Block*> loops_;  // Their headers, by their merges.
  std::set<ir::Id> labels_, callees_;
  std::map<ir::Id, ir::Id> same_memory_;  // From a variable or parameter to one with a lower id.
  std::unordered_set<ir::Id> values_;     // And the functions that return one.
  std::set<Memory> memories_;
  std::set<const ir::Instruction*> branches_;
  std::set<const ir::Block*> steered_;
};

bool ReadsContents(const ir::Module& module, const ir::Instruction& instruction) {
  using enum analysis::Behavior;
  const analysis::Behavior behavior = analysis::BehaviorOf(module, instruction);
  if (behavior != kLoad && behavior != kAtomic && behavior != kCopy) return behavior == kImageRead;
  return IsBufferStorage(ir::StorageOf(
      module.TypeOf(instruction[behavior == kCopy ? std::size_t{ir::kCopySource} : ir::kPointer])));
}

}  // namespace

std::vector<const ir::Instruction*> ReachableCode(const ir::Module& module,
                                                  const std::string& name) {
  std::vector<ir::Id> pending;
  for (const ir::Instruction* entry : module.preamble) {
    if (entry->Is(ir::Op::OpEntryPoint) &&
        spv::ExecutionModel{(*entry)[ir::kExecutionModel]} == spv::ExecutionModel::GLCompute &&
        (name.empty() || entry->Text(ir::kEntryName) == name)) {
      pending.push_back((*entry)[ir::kEntryFunction]);
    }
  }
  std::map<ir::Id, const ir::Function*> unvisited;
  for (const ir::Function& function : module.functions) unvisited[function.id()] = &function;
  std::vector<const ir::Instruction*> code;
  while (!pending.empty()) {
    const auto function = unvisited.extract(pending.back());
    pending.pop_back();
    if (!function) continue;
    ForEachInstruction(*function.mapped(), [&](const ir::Instruction& instruction) {
      code.push_back(&instruction);
      std::ranges::copy(analysis::CalleesOf(module, instruction), std::back_inserter(pending));
    });
  }
  return code;
}

bool ProductsSteer(const ir::Module& module, std::span<const ir::Instruction* const> code) {
  const Flow flow(
      module, code,
      [](const ir::Instruction& each) { return each.Is(ir::Op::OpCooperativeMatrixMulAddKHR); },
      false);
  return flow.ends_loop || flow.picks_address;
}

std::string WhatContentsSteer(const Words& words, const std::string& entry_point) {
  const auto module = ir::Read(words, SPV_ENV_UNIVERSAL_1_6);
  const std::vector<const ir::Instruction*> code = ReachableCode(*module, entry_point);
  const Flow flow(*module, code, std::bind_front(ReadsContents, std::cref(*module)), true);
  if (flow.ends_loop) return "when a loop or the kernel ends";
  if (flow.picks_place_in_buffer) return "where it reads or writes";
  return flow.guards_store ? "whether it stores" : "";
}

}  // namespace coopt::runner
