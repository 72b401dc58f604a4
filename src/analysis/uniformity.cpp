#include "src/analysis/uniformity.hpp"

#include <algorithm>

#include "src/analysis/built_ins.hpp"
#include "src/analysis/choices.hpp"
#include "src/analysis/induction.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

bool Lower(Scope& scope, Scope to) {
  if (to >= scope) return false;
  scope = to;
  return true;
}

Scope InputScope(const ir::Module& module, const Instruction& load) {
  const auto read = BuiltInOf(module, load);
  switch (read ? read->built_in : spv::BuiltIn::Max) {
    case spv::BuiltIn::WorkgroupId:
    case spv::BuiltIn::WorkgroupSize:
    case spv::BuiltIn::NumWorkgroups:
    case spv::BuiltIn::NumSubgroups:
    case spv::BuiltIn::SubgroupSize:
      return Scope::kWorkgroup;
    case spv::BuiltIn::SubgroupId:
      return Scope::kSubgroup;
    default:
      return Scope::kInvocation;
  }
}

// The block that the loop's first trip is sure to reach, if constants decide a test at its top.
const Block* EnteredInFirstTrip(const ir::Module& module, const Cfg& cfg, const Loop& loop) {
  if (loop.entry == nullptr || cfg.Successors(*loop.entry).size() != 1) return nullptr;
  const Block* test = loop.header;
  if (cfg.Successors(*test).size() == 1) test = cfg.Successors(*test)[0];
  const Instruction& branch = test->terminator();
  if (!branch.Is(Op::OpBranchConditional)) return nullptr;
  const auto outcome = ir::EvaluateWith(module, module.Def(branch[ir::kCondition]), [&](Id id) {
    const auto recurrence = RecurrenceOf(loop, module.Def(id));
    return ir::ConstantValue(module, recurrence ? recurrence->first : id);
  });
  if (!outcome) return nullptr;
  const Block& entered = module.BlockOf(branch[ir::Arm(*outcome != 0)]);
  return cfg.Predecessors(entered).size() == 1 ? &entered : nullptr;
}

bool IsWorkgroupBarrier(const ir::Module& module, const Instruction& instruction) {
  return instruction.Is(Op::OpControlBarrier) &&
         ir::ConstantValue(module, instruction[ir::kExecutionScope]) ==
             static_cast<unsigned>(spv::Scope::Workgroup);
}

bool GivesOneResultToTheSubgroup(const Instruction& instruction) {
  const Op opcode = instruction.opcode;
  if (opcode >= Op::OpGroupNonUniformIAdd && opcode <= Op::OpGroupNonUniformLogicalXor) {
    return spv::GroupOperation{instruction[ir::kGroupOperation]} == spv::GroupOperation::Reduce;
  }
  return opcode >= Op::OpGroupNonUniformAll && opcode <= Op::OpGroupNonUniformBallot;
}

}  // namespace

Scope MatrixScope(const ir::Module& module, const Instruction& matrix_type) {
  return std::max(ScopeOf(module, matrix_type[ir::kScope]), Scope::kSubgroup);
}

Uniformity::Uniformity(const ir::Module& module, const ir::Function& function, const Cfg& cfg,
                       const ModuleEffects& effects)
    : module_(module),
      cfg_(cfg),
      effects_(effects),
      anchors_(cfg.blocks().size(), Scope::kInvocation),
      blocks_(cfg.blocks().size(), Scope::kWorkgroup),
      branches_(cfg.blocks().size(), Scope::kWorkgroup),
      escapes_(cfg.constructs().size(), Scope::kWorkgroup),
      values_(cfg.instructions().size(), Scope::kWorkgroup) {
  if (module.IsEntryPoint(function)) entry_ = Scope::kWorkgroup;
  for (const Instruction* mode : module.preamble) {
    if (!mode->Is(Op::OpExecutionMode) || (*mode)[ir::kModeFunction] != function.id()) continue;
    if (spv::ExecutionMode{(*mode)[ir::kMode]} == spv::ExecutionMode::MaximallyReconvergesKHR ||
        spv::ExecutionMode{(*mode)[ir::kMode]} ==
            spv::ExecutionMode::SubgroupUniformControlFlowKHR) {
      reconverging_ = Scope::kSubgroup;
    }
  }
  FindAnchors();
  if (effects.whole_module().polls || effects.whole_module().fence) {
    FindCodeAfterSynchronization(entry_ == Scope::kWorkgroup);
  }

  // Everything starts uniform and can only fall. Only back edges carry news to earlier blocks, so
  // a loop is settled once they bring none to its header, and before the code after it is visited.
  const auto blocks = cfg.blocks();
  for (std::size_t i = 0; i < blocks.size();) {
    const Block& block = *blocks[i++];
    Update(block);
    for (const Block* target : cfg.Successors(block)) {
      if (target->index <= block.index && Update(*target)) i = target->index;
    }
  }
}

void Uniformity::FindAnchors() {
  for (const Block* block : cfg_.blocks()) {
    Scope& anchor = anchors_[cfg_.LeaderOf(*block)];
    for (const Instruction* instruction : block->instructions) {
      if (IsWorkgroupBarrier(module_, *instruction)) {
        anchor = Scope::kWorkgroup;
      } else if (const Instruction* type = ir::MatrixTypeUsedBy(module_, *instruction)) {
        // A scope that is yet to be specialized may turn out to be the subgroup.
        const bool known = ir::ConstantValue(module_, (*type)[ir::kScope]).has_value();
        anchor = std::max(anchor, known ? MatrixScope(module_, *type) : Scope::kSubgroup);
      }
    }
  }
  // Those who reach such a loop are those who run its first trip. Inner loops go first.
  for (auto loop = cfg_.loops().rbegin(); loop != cfg_.loops().rend(); ++loop) {
    if (const Block* entered = EnteredInFirstTrip(module_, cfg_, **loop)) {
      Scope& anchor = anchors_[cfg_.LeaderOf(*(*loop)->entry)];
      anchor = std::max(anchor, anchors_[cfg_.LeaderOf(*entered)]);
    }
  }
  for (const Block* block : cfg_.blocks()) anchors_[block->index] = anchors_[cfg_.LeaderOf(*block)];
}

void Uniformity::FindCodeAfterSynchronization(bool is_entry_point) {
  const auto instructions = cfg_.instructions();
  follows_synchronization_.resize(instructions.size());
  std::vector<std::uint32_t> pending;
  if (!is_entry_point) pending.push_back(0);
  for (Instruction* instruction : instructions) {
    if (!effects_.MayHaveAny(*instruction)) continue;
    const Effects own = effects_.Of(*instruction);
    if (own.polls || own.fence) pending.push_back(instruction->position);
  }
  while (!pending.empty()) {
    const Instruction& at = *instructions[pending.back()];
    pending.pop_back();
    if (follows_synchronization_[at.position] || IsWorkgroupBarrier(module_, at)) continue;
    follows_synchronization_[at.position] = true;
    if (&at != &at.block->terminator()) {
      pending.push_back(at.position + 1);
      continue;
    }
    for (const Block* next : cfg_.Successors(*at.block)) pending.push_back(SpanOf(*next).begin);
  }
}

bool Uniformity::Update(const Block& block) {
  if (!cfg_.IsReachable(block)) return false;
  bool changed = Lower(blocks_[block.index], std::max(Control(block), anchors_[block.index]));
  for (Instruction* instruction : block.instructions) {
    Scope& scope = values_[instruction->position];
    if (instruction->result != 0 && scope != Scope::kInvocation) {
      changed |= Lower(scope, Value(*instruction));
    }
  }
  changed |= Lower(branches_[block.index], Branch(block));

  const auto escape = [&](const Construct& left) { Lower(escapes_[left.index], OfExit(block)); };
  for (const Block* target : cfg_.Successors(block)) cfg_.ForEachEscaped(block, target, escape);
  if (cfg_.Successors(block).empty()) cfg_.ForEachEscaped(block, nullptr, escape);
  return changed;
}

Scope Uniformity::OfJoin(const Block& block) const {
  Scope scope = Scope::kWorkgroup;
  for (const Block* from : cfg_.Predecessors(block)) scope = std::min(scope, OfExit(*from));
  return scope;
}

Scope Uniformity::Control(const Block& block) const {
  if (block.index == 0) return entry_;
  const Scope arriving = OfJoin(block);
  const Construct* merged = cfg_.MergedAt(block);
  if (merged == nullptr || cfg_.HeadedBy(block) != nullptr) return arriving;

  Scope entered = OfBlock(*merged->header);
  if (merged->is_loop() && merged->entry != nullptr) entered = OfExit(*merged->entry);
  const Scope rejoined = std::min(entered, escapes_[merged->index]);
  return rejoined >= reconverging_ ? std::max(arriving, rejoined) : arriving;
}

Scope Uniformity::Branch(const Block& block) const {
  const auto targets = cfg_.Successors(block);
  if (targets.size() < 2) return Scope::kWorkgroup;
  // If every way but one is taken by all or none, so is that one.
  Scope weakest = Scope::kWorkgroup;
  Scope second_weakest = Scope::kWorkgroup;
  for (const Block* target : targets) {
    // A loop's merge gathers those who left on different trips, so it proves nothing.
    const Construct* merged = cfg_.MergedAt(*target);
    const bool only_from_here =
        cfg_.Predecessors(*target).size() == 1 && (merged == nullptr || !merged->is_loop());
    const Scope scope = only_from_here ? anchors_[target->index] : Scope::kInvocation;
    second_weakest = std::min(second_weakest, std::max(weakest, scope));
    weakest = std::min(weakest, scope);
  }
  return std::max(OfValue(block.terminator()[ir::kCondition]), second_weakest);
}

Scope Uniformity::OfValue(Id id) const {
  const Instruction& definition = module_.Def(id);
  if (definition.position < values_.size()) return values_[definition.position];
  return definition.Is(Op::OpFunctionParameter) ? Scope::kInvocation : Scope::kWorkgroup;
}

Scope Uniformity::Operands(const Instruction& instruction) const {
  Scope scope = Scope::kWorkgroup;
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.is_id) scope = std::min(scope, OfValue(operand.word));
  }
  return scope;
}

Scope Uniformity::Value(Instruction& instruction) const {
  // Each invocation holds other elements of a matrix.
  if (ir::MatrixTypeUsedBy(module_, instruction) != nullptr) return Scope::kInvocation;
  if (instruction.Is(Op::OpPhi)) {
    // A choice shares its value number with others, so what holds only here must not count for it.
    const auto choice = ChoiceOf(module_, cfg_, instruction);
    return std::min({Operands(instruction), OfJoin(*instruction.block),
                     choice ? OfValue(choice->condition) : Scope::kWorkgroup});
  }
  if (instruction.Is(Op::OpLoad)) return Load(instruction);
  if (instruction.Is(Op::OpUndef)) return Scope::kWorkgroup;
  if (GivesOneResultToTheSubgroup(instruction)) {
    return std::min(Scope::kSubgroup, OfBlock(*instruction.block));
  }
  const bool is_pure = BehaviorOf(module_, instruction) == Behavior::kPure;
  return is_pure ? Operands(instruction) : Scope::kInvocation;
}

Scope Uniformity::Load(Instruction& load) const {
  const Access access = *ViewAccess(module_, load);
  const Scope address = OfValue(access.pointer);
  if (access.is_volatile() || address == Scope::kInvocation) return Scope::kInvocation;
  const Instruction& origin = OriginOf(module_, access.pointer);
  if (ir::StorageOf(module_.Def(origin.type)) == spv::StorageClass::Input) {
    return std::min(address, InputScope(module_, load));
  }
  const Root root = effects_.RootOf(access);
  if (root.space == Space::kConstant) return address;
  if (root.space != Space::kWorkgroup && root.space != Space::kBuffer) return Scope::kInvocation;
  if (effects_.ReadsFixedMemory(access)) return address;
  // For two invocations to read different values without a race, a write must be ordered after
  // one's load and before the other's. That other must have synchronized since they last met.
  if (!follows_synchronization_.empty() && follows_synchronization_[load.position]) {
    return Scope::kInvocation;
  }
  return std::min(address, OfBlock(*load.block));
}

}  // namespace coopt::analysis
