#include "src/analysis/effects.hpp"

#include <algorithm>
#include <map>

#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Op;
using spv::Decoration;
using spv::StorageClass;

constexpr Root kAnyBuffer{Space::kBuffer};
constexpr Root kAnyLocal{Space::kFunction};

Space SpaceOf(StorageClass storage) {
  switch (storage) {
    case StorageClass::Input:
    case StorageClass::PushConstant:
    case StorageClass::UniformConstant:
      return Space::kConstant;
    case StorageClass::Function:
      return Space::kFunction;
    case StorageClass::Private:
      return Space::kPrivate;
    case StorageClass::Workgroup:
      return Space::kWorkgroup;
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
    case StorageClass::PhysicalStorageBuffer:
    case StorageClass::Image:
      return Space::kBuffer;
    default:
      return Space::kOther;
  }
}

bool IsVariable(const Instruction& instruction) {
  return instruction.Is(Op::OpVariable) || instruction.Is(Op::OpUntypedVariableKHR);
}

// What the variable holds, or holds an array of. Null if it does not say.
const Instruction* BlockTypeOf(const ir::Module& module, const Instruction& variable) {
  const bool untyped = variable.Is(Op::OpUntypedVariableKHR);
  if (untyped && variable.operands.size() <= ir::kUntypedData) return nullptr;
  const Instruction* type =
      &module.Def(untyped ? variable[ir::kUntypedData] : module.Def(variable.type)[ir::kPointee]);
  if (type->Is(Op::OpTypeArray) || type->Is(Op::OpTypeRuntimeArray))
    type = &module.Def((*type)[ir::kElement]);
  return type;
}

bool HoldsBlock(const ir::Module& module, const Instruction& variable, Decoration decoration) {
  const Instruction* type = BlockTypeOf(module, variable);
  return type != nullptr && module.FindDecoration(type->result, decoration) != nullptr;
}

// Some front ends say it of each member instead.
bool IsRestrict(const ir::Module& module, const Instruction& variable) {
  if (module.FindDecoration(variable.result, Decoration::Restrict) != nullptr) return true;
  const Instruction* type = BlockTypeOf(module, variable);
  if (type == nullptr || !type->Is(Op::OpTypeStruct)) return false;
  for (std::uint32_t i = 0; i < type->operands.size(); ++i) {
    if (module.FindMemberDecoration(type->result, i, Decoration::Restrict) == nullptr) return false;
  }
  return true;
}

// An alignment may pass for the flag, which errs on the safe side.
bool CopyMayHave(const Instruction& copy, spv::MemoryAccessMask flag) {
  return std::ranges::any_of(copy.operands, [=](const ir::Operand& operand) {
    return !operand.is_id && (operand.word & static_cast<unsigned>(flag)) != 0;
  });
}

bool MayBeVolatileCopy(const ir::Module& module, const Instruction& copy) {
  return module.has_volatile_decoration() || CopyMayHave(copy, spv::MemoryAccessMask::Volatile);
}

// An index of reads_by_reach_. Empty for a scope that is not known.
std::optional<std::size_t> ReachOf(const ir::Module& module, const Access& load) {
  using enum spv::Scope;
  constexpr std::array kByWidth = {Invocation, Subgroup, Workgroup, QueueFamily, Device};
  if (!load.Has(spv::MemoryAccessMask::MakePointerVisible)) return 0;
  for (std::size_t i = 0; i < kByWidth.size(); ++i) {
    if (ir::ConstantValue(module, load.scope) == static_cast<unsigned>(kByWidth[i])) return i;
  }
  return std::nullopt;
}

void SortUnique(std::vector<Root>& roots) {
  std::ranges::sort(roots);
  roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
}

void Merge(const Effects& from, Effects& into) {
  into.reads.insert(into.reads.end(), from.reads.begin(), from.reads.end());
  into.writes.insert(into.writes.end(), from.writes.begin(), from.writes.end());
  into.barrier = std::max(into.barrier, from.barrier);
  into.fence |= from.fence;
  into.polls |= from.polls;
  into.pinned |= from.pinned;
  into.publishes |= from.publishes;
}

bool AnyAliases(const std::vector<Root>& roots, Root root) {
  return std::ranges::any_of(roots, [&](Root other) { return root.MayAlias(other); });
}

}  // namespace

bool Effects::MayRead(Root root) const { return AnyAliases(reads, root); }
bool Effects::MayWrite(Root root) const { return AnyAliases(writes, root); }

void Effects::Clear() {
  reads.clear();
  writes.clear();
  barrier = Scope::kInvocation;
  fence = polls = pinned = publishes = false;
}

Scope ScopeOf(const ir::Module& module, Id id) {
  const auto value = ir::ConstantValue(module, id);
  if (value == static_cast<unsigned>(spv::Scope::Invocation)) return Scope::kInvocation;
  return value == static_cast<unsigned>(spv::Scope::Subgroup) ? Scope::kSubgroup
                                                              : Scope::kWorkgroup;
}

std::vector<Id> CalleesOf(const ir::Module& module, const Instruction& instruction) {
  if (instruction.Is(Op::OpFunctionCall)) return {instruction[ir::kCallee]};
  std::vector<Id> callees;
  if (MayCall(module, instruction)) {
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.is_id && module.Def(operand.word).Is(Op::OpFunction)) {
        callees.push_back(operand.word);
      }
    }
  }
  return callees;
}

std::vector<const ir::Function*> BottomUpOrder(const ir::Module& module) {
  struct Step {
    const ir::Function* function;
    bool finish;
  };
  std::unordered_map<Id, const ir::Function*> unvisited;
  std::vector<Step> pending;
  for (const ir::Function& function : module.functions) {
    unvisited[function.id()] = &function;
    pending.push_back({&function, false});
  }
  std::vector<const ir::Function*> order;
  while (!pending.empty()) {
    const Step step = pending.back();
    pending.pop_back();
    if (step.finish) order.push_back(step.function);
    if (unvisited.erase(step.function->id()) == 0) continue;
    pending.push_back({step.function, true});
    ForEachInstruction(*step.function, [&](const Instruction& instruction) {
      if (!MayCall(module, instruction)) return;
      for (const Id callee : CalleesOf(module, instruction)) {
        const auto found = unvisited.find(callee);
        if (found != unvisited.end()) pending.push_back({found->second, false});
      }
    });
  }
  return order;
}

ModuleEffects::ModuleEffects(const ir::Module& module, bool bindings_alias)
    : module_(module),
      is_implicitly_coherent_(module.memory_model() != spv::MemoryModel::Vulkan),
      can_poll_(module.has_coherent_decoration() || module.has_volatile_decoration()) {
  unknown_.reads = unknown_.writes = {kAnyLocal, Root{Space::kPrivate}, Root{Space::kOther},
                                      Root{Space::kWorkgroup}, kAnyBuffer};
  unknown_.barrier = Scope::kWorkgroup;
  unknown_.fence = unknown_.polls = unknown_.pinned = true;
  FindVariables(bindings_alias);
  SummarizeFunctions();
}

void ModuleEffects::FindVariables(bool bindings_alias) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<const Instruction*>> bindings;
  Id first_workgroup_block = 0;
  for (const Instruction* variable : module_.globals) {
    if (!IsVariable(*variable)) continue;
    const Id id = variable->result;
    Variable& entry = variables_[id] = {{SpaceOf(StorageClass{(*variable)[ir::kStorage]}), id}, id};
    const Instruction* set = module_.FindDecoration(id, Decoration::DescriptorSet);
    const Instruction* binding = module_.FindDecoration(id, Decoration::Binding);
    if (entry.root.space == Space::kBuffer && set != nullptr && binding != nullptr) {
      bindings[{(*set)[ir::kDecorationValue], (*binding)[ir::kDecorationValue]}].push_back(
          variable);
    } else if (entry.root.space == Space::kWorkgroup &&
               HoldsBlock(module_, *variable, Decoration::Block)) {
      if (first_workgroup_block == 0) first_workgroup_block = id;
      entry.root.group = first_workgroup_block;
      // Beside untyped pointers, only Aliased blocks are sure to start at the same address.
      if (module_.FindDecoration(id, Decoration::Aliased) != nullptr &&
          module_.FindDecoration(first_workgroup_block, Decoration::Aliased) != nullptr) {
        entry.base = first_workgroup_block;
      }
    } else if (entry.root.space == Space::kBuffer || entry.root.space == Space::kOther ||
               module_.FindDecoration(id, Decoration::Aliased) != nullptr) {
      entry.root.group = Root::kAnywhere;
    }
  }

  for (const auto& [binding, views] : bindings) {
    const auto is_aliased = [&](const Instruction* view) {
      return module_.FindDecoration(view->result, Decoration::Aliased) != nullptr;
    };
    const auto is_restrict = [&](const Instruction* view) { return IsRestrict(module_, *view); };
    const auto is_uniform_block = [&](const Instruction* view) {
      return StorageClass{(*view)[ir::kStorage]} == StorageClass::Uniform &&
             !HoldsBlock(module_, *view, Decoration::BufferBlock);
    };
    const Id base = views.front()->result;
    Root root{Space::kBuffer, base};
    if (std::ranges::any_of(views, is_aliased)) {
      root.group = Root::kAnywhere;
    } else if (bindings_alias && !std::ranges::all_of(views, is_restrict)) {
      if (unrestricted_group_ == Root::kAnywhere) unrestricted_group_ = base;
      root.group = unrestricted_group_;
    } else if (std::ranges::all_of(views, is_uniform_block)) {
      root.space = Space::kConstant;
    }
    for (const Instruction* view : views) variables_[view->result] = {root, base};
  }
}

Root ModuleEffects::RootOf(Id pointer) const {
  const Instruction& origin = OriginOf(module_, pointer);
  if (origin.block == nullptr) {
    const auto global = variables_.find(origin.result);
    if (global != variables_.end()) return global->second.root;
  } else if (IsVariable(origin)) {
    return {Space::kFunction, origin.result};
  }
  return {SpaceOf(ir::StorageOf(module_.Def(origin.type)))};
}

Root ModuleEffects::RootOf(const Access& access) const {
  const Root root = RootOf(access.pointer);
  // Only a NonPrivatePointer read of a uniform buffer can see writes made during the dispatch.
  const bool may_see_writes =
      root.space == Space::kConstant && access.Has(spv::MemoryAccessMask::NonPrivatePointer);
  return may_see_writes ? kAnyBuffer : root;
}

Id ModuleEffects::BaseOf(const Instruction& variable) const {
  const auto global = variables_.find(variable.result);
  return global == variables_.end() ? variable.result : global->second.base;
}

bool ModuleEffects::AliasOnlyIfBoundTwice(const Instruction& a, const Instruction& b) const {
  if (unrestricted_group_ == Root::kAnywhere) return false;
  const auto binding_of = [&](const Instruction& access) -> Id {
    const Behavior behavior = BehaviorOf(module_, access);
    if (behavior != Behavior::kLoad && behavior != Behavior::kStore &&
        behavior != Behavior::kAtomic) {
      return 0;
    }
    const auto found = variables_.find(OriginOf(module_, access[ir::kPointer]).result);
    return found != variables_.end() && found->second.root.group == unrestricted_group_
               ? found->second.base
               : 0;
  };
  const Id first = binding_of(a), second = binding_of(b);
  return first != 0 && second != 0 && first != second;
}

void ModuleEffects::SummarizeFunctions() {
  for (const ir::Function& function : module_.functions) {
    ForEachInstruction(function, [&](Instruction& instruction) {
      if (MayHaveAny(instruction)) Survey(instruction);
    });
  }
  for (Effects& loads : reads_by_reach_) SortUnique(loads.reads);
  for (const ir::Function* function : BottomUpOrder(module_)) Summarize(*function);
  SortUnique(whole_module_.reads);
  SortUnique(whole_module_.writes);
}

// Notes what the effects of other instructions depend on.
void ModuleEffects::Survey(Instruction& instruction) {
  const Behavior behavior = BehaviorOf(module_, instruction);
  const auto access = ViewAccess(module_, instruction);
  can_poll_ |= behavior == Behavior::kAtomic || behavior == Behavior::kUnknown ||
               (access && access->is_volatile()) ||
               (behavior == Behavior::kCopy && MayBeVolatileCopy(module_, instruction));
  if (behavior == Behavior::kUnknown) Merge(unknown_, reads_by_reach_[0]);
  if (behavior == Behavior::kStore || behavior == Behavior::kAtomic ||
      behavior == Behavior::kCopy) {
    const auto written = variables_.find(OriginOf(module_, instruction[ir::kPointer]).result);
    if (written != variables_.end()) variables_.at(written->second.base).is_written = true;
  }
  if (behavior == Behavior::kCopy)
    reads_by_reach_[0].reads.push_back(RootOf(instruction[ir::kCopySource]));
  if (behavior == Behavior::kLoad) {
    if (const Root root = RootOf(*access); root.is_shared()) {
      reads_by_reach_[ReachOf(module_, *access).value_or(0)].reads.push_back(root);
    }
  }
  if (behavior != Behavior::kControlBarrier) return;
  const std::uint64_t semantics =
      ir::ConstantValue(module_, instruction[ir::kSemantics]).value_or(~0U);
  const std::uint32_t publishing = PublishingSemanticsOf(instruction);
  if ((semantics & SemanticsFor(Space::kWorkgroup)) != 0) publishing_workgroup_ |= publishing;
  if ((semantics & SemanticsFor(Space::kBuffer)) != 0) publishing_buffers_ |= publishing;
}

std::uint32_t ModuleEffects::PublishingSemanticsOf(const Instruction& barrier) const {
  constexpr auto kPublishing = static_cast<unsigned>(spv::MemorySemanticsMask::MakeAvailable |
                                                     spv::MemorySemanticsMask::MakeVisible);
  const std::uint32_t possible = is_implicitly_coherent_ ? 0 : kPublishing;
  return ir::ConstantValue(module_, barrier[ir::kSemantics]).value_or(possible) & kPublishing;
}

void ModuleEffects::Summarize(const ir::Function& function) {
  Effects summary = function.blocks.empty() ? unknown_ : Effects();
  ForEachInstruction(function, [&](Instruction& instruction) {
    if (MayHaveAny(instruction)) Collect(instruction, summary);
  });
  for (std::vector<Root>* roots : {&summary.reads, &summary.writes}) {
    std::erase_if(*roots, [](Root root) {
      return root.space == Space::kConstant ||
             (root.space == Space::kFunction && root != kAnyLocal);
    });
    SortUnique(*roots);
  }
  Merge(summary, whole_module_);
  summaries_[function.id()] = std::move(summary);
}

const Effects& ModuleEffects::Summary(Id function) const {
  const auto found = summaries_.find(function);
  return found == summaries_.end() ? unknown_ : found->second;
}

Effects ModuleEffects::Of(Instruction& instruction) const {
  Effects effects;
  Collect(instruction, effects);
  return effects;
}

void ModuleEffects::Collect(Instruction& instruction, Effects& effects) const {
  switch (BehaviorOf(module_, instruction)) {
    case Behavior::kPure:
    case Behavior::kValue:
    case Behavior::kControl:
    case Behavior::kDebug:
      break;
    case Behavior::kTangled:
    case Behavior::kMessage:
      effects.pinned = true;
      break;
    case Behavior::kLoad:
    case Behavior::kStore: {
      const Access access = *ViewAccess(module_, instruction);
      (access.is_store ? effects.writes : effects.reads).push_back(RootOf(access));
      effects.pinned |= access.is_volatile();
      effects.polls |= access.is_volatile();
      effects.publishes |= !access.is_store && !CanDrop(access);
      if (access.form == Access::Form::kTensor) CollectCallbacks(instruction, effects);
      break;
    }
    case Behavior::kCopy:
      effects.writes.push_back(RootOf(instruction[ir::kCopyTarget]));
      effects.reads.push_back(RootOf(instruction[ir::kCopySource]));
      if (MayBeVolatileCopy(module_, instruction)) effects.polls = effects.pinned = true;
      effects.publishes |= CopyMayHave(instruction, spv::MemoryAccessMask::MakePointerVisible);
      break;
    case Behavior::kAtomic:
      CollectAtomic(instruction, effects);
      break;
    case Behavior::kImageRead:
      effects.reads.push_back(kAnyBuffer);
      effects.pinned = true;
      break;
    case Behavior::kImageWrite:
      effects.writes.push_back(kAnyBuffer);
      break;
    case Behavior::kControlBarrier:
      CollectBarrier(instruction, effects);
      break;
    case Behavior::kMemoryBarrier:
      effects.fence = true;
      break;
    case Behavior::kCall:
      CollectCall(instruction, instruction[ir::kCallee], effects);
      break;
    case Behavior::kCallback:
      CollectCallbacks(instruction, effects);
      break;
    case Behavior::kUnknown:
      Merge(unknown_, effects);
      break;
  }
}

// What a callee does to Function memory, it does to the variables that it is handed.
void ModuleEffects::CollectCall(const Instruction& call, Id callee, Effects& effects) const {
  const auto add = [&](const std::vector<Root>& from, std::vector<Root>& into) {
    for (const Root root : from) {
      if (root != kAnyLocal) {
        into.push_back(root);
        continue;
      }
      for (const ir::Operand& argument : call.operands) {
        if (!argument.is_id || argument.word == callee) continue;
        const Instruction& type = module_.TypeOf(argument.word);
        if (ir::IsPointer(type) && ir::StorageOf(type) == StorageClass::Function) {
          into.push_back(RootOf(argument.word));
        }
      }
    }
  };
  const Effects& summary = Summary(callee);
  add(summary.reads, effects.reads);
  add(summary.writes, effects.writes);
  Merge({.barrier = summary.barrier,
         .fence = summary.fence,
         .polls = summary.polls,
         .pinned = summary.pinned,
         .publishes = summary.publishes},
        effects);
}

void ModuleEffects::CollectCallbacks(const Instruction& instruction, Effects& effects) const {
  for (const Id callee : CalleesOf(module_, instruction)) CollectCall(instruction, callee, effects);
}

void ModuleEffects::CollectAtomic(const Instruction& atomic, Effects& effects) const {
  using Semantics = spv::MemorySemanticsMask;
  constexpr auto kOrdering =
      static_cast<unsigned>(Semantics::Acquire | Semantics::Release | Semantics::AcquireRelease |
                            Semantics::SequentiallyConsistent);
  const Root root = RootOf(atomic[ir::kPointer]);
  effects.reads.push_back(root);
  if (!atomic.Is(Op::OpAtomicLoad)) effects.writes.push_back(root);
  effects.polls = effects.pinned = true;
  // A compare-exchange's second semantics are no stronger than its first.
  effects.fence |=
      (ir::ConstantValue(module_, atomic[ir::kSemantics]).value_or(kOrdering) & kOrdering) != 0;
}

void ModuleEffects::CollectBarrier(const Instruction& barrier, Effects& effects) const {
  const Scope execution = ScopeOf(module_, barrier[ir::kExecutionScope]);
  effects.barrier = std::max({effects.barrier, execution, Scope::kSubgroup});
  // Beside an atomic, a barrier whose memory scope is wider than those who meet at it can
  // synchronize with outsiders, just as a stand-alone memory barrier can. One that publishes
  // that widely leaves its mark for any later barrier to pass on.
  const bool orders_only_those_who_meet =
      ScopeOf(module_, barrier[ir::kMemoryScope]) < execution ||
      ir::ConstantValue(module_, barrier[ir::kMemoryScope]).value_or(~0U) ==
          ir::ConstantValue(module_, barrier[ir::kExecutionScope]);
  // Between subgroups, any workgroup barrier links a release to an acquire, as an atomic would.
  const bool needs_no_atomic =
      execution < Scope::kWorkgroup && ir::ConstantValue(module_, barrier[ir::kSemantics]) != 0;
  effects.fence |= (can_poll_ || needs_no_atomic || PublishingSemanticsOf(barrier) != 0) &&
                   !orders_only_those_who_meet;
}

bool ModuleEffects::ReadsFixedMemory(const Access& load) const {
  const Root root = RootOf(load);
  if (root.space == Space::kConstant) return true;
  return root.space != Space::kFunction && root.space != Space::kOther && !MaySeeOutsiders(load) &&
         !whole_module_.MayWrite(root);
}

bool ModuleEffects::ReadsUnwrittenBinding(const Access& load) const {
  const auto read = variables_.find(OriginOf(module_, load.pointer).result);
  if (read == variables_.end() || read->second.root.group != unrestricted_group_ ||
      unrestricted_group_ == Root::kAnywhere) {
    return ReadsFixedMemory(load);
  }
  const auto may_be_any_buffer = [](Root root) {
    return root == Root{Space::kBuffer, Root::kAnywhere};
  };
  return !variables_.at(read->second.base).is_written && !MaySeeOutsiders(load) &&
         std::ranges::none_of(whole_module_.writes, may_be_any_buffer);
}

bool ModuleEffects::MaySeeOutsiders(const Access& load) const {
  return load.Has(spv::MemoryAccessMask::NonPrivatePointer) ||
         (is_implicitly_coherent_ && can_poll_ && RootOf(load).space == Space::kBuffer);
}

bool ModuleEffects::CanDrop(const Access& load) const {
  if (load.is_volatile()) return false;
  const auto narrower =
      std::span(reads_by_reach_).first(ReachOf(module_, load).value_or(reads_by_reach_.size()));
  return std::ranges::none_of(narrower,
                              [&](const Effects& loads) { return loads.MayRead(RootOf(load)); });
}

}  // namespace coopt::analysis
