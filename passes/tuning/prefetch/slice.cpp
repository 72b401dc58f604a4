#include "passes/tuning/prefetch/slice.hpp"

#include "src/analysis/rounding.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {

Slice::Slice(FunctionAnalyses& analyses, const Loop& loop, const Instruction& end,
             const Instruction* barrier)
    : analyses_(analyses),
      module_(analyses.module()),
      cfg_(analyses.cfg()),
      loop_(loop),
      end_(end),
      barrier_(barrier) {}

const Instruction* Slice::AddExits() {
  // Without its OpLoopMerge, only a branch that may break is still structured.
  const auto first_steps = cfg_.Successors(*loop_.header);
  if (first_steps.size() > 1 && std::ranges::count(first_steps, loop_.merge) == 0) {
    return &loop_.header->terminator();
  }
  std::unordered_set<const Block*> ways_out;
  for (const analysis::LoopShape::Test& test : ShapeOf(cfg_, loop_).tests) {
    if (!IsInTail(*test.branch)) continue;
    if (const Instruction* blocker = FindBlockerInTail(test.condition())) return blocker;
    tests_in_tail_.push_back(test);
    ways_out.insert(
        {test.branch->block, &module_.BlockOf((*test.branch)[ir::Arm(!test.stays_if)])});
  }
  for (const Block* from : cfg_.Predecessors(*loop_.merge)) {
    const bool is_tested = ways_out.contains(from) && (cfg_.RunsEveryTrip(*from, loop_) ||
                                                       cfg_.Predecessors(*from).size() == 1);
    if (IsInTail(from->terminator()) && !is_tested) return &from->terminator();
  }
  Need(*loop_.header->merge());
  return Settle();
}

const Instruction* Slice::Add(const Instruction& load) {
  Need(load);
  return Settle();
}

// Whether it gives the same value anywhere in the loop, and just before it, from the same operands.
bool Slice::CanBeRepeated(const Instruction& instruction) const {
  if (ir::MatrixTypeUsedBy(module_, instruction) != nullptr) return false;
  if (!instruction.Is(Op::OpLoad)) {
    return instruction.Is(Op::OpUndef) ||
           (analysis::BehaviorOf(module_, instruction) == analysis::Behavior::kPure &&
            !analysis::MayRound(module_, instruction));
  }
  const Access load = *analysis::ViewAccess(module_, module_.Def(instruction.result));
  const analysis::Root root = analyses_.effects().RootOf(load);
  if (load.is_volatile()) return false;
  if (root.space == analysis::Space::kBuffer || root.space == analysis::Space::kWorkgroup)
    return !WhatChanges(load);
  if (root.is_shared()) return analyses_.effects().ReadsFixedMemory(load);
  return analyses_.events().Find(analysis::MemoryEvents::kWrite, root, {&loop_.span, 1}) == nullptr;
}

void Slice::Need(const Instruction& instruction) {
  if (loop_.Contains(instruction) && needed_.insert(&instruction).second) {
    unsettled_.push_back(&instruction);
  }
}

void Slice::NeedOperands(const Instruction& instruction) {
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.is_id && !module_.Def(operand.word).Is(Op::OpLabel))
      Need(module_.Def(operand.word));
  }
}

const Instruction* Slice::Settle() {
  const Instruction* blocker = nullptr;
  // NOLINTNEXTLINE(modernize-loop-convert): visiting appends.
  for (std::size_t next = 0; next < unsettled_.size() && blocker == nullptr; ++next) {
    blocker = Visit(*unsettled_[next]);
  }
  if (blocker != nullptr) {
    for (const Instruction* each : unsettled_) needed_.erase(each);
  }
  unsettled_.clear();
  return blocker;
}

const Instruction* Slice::Visit(const Instruction& instruction) {
  const Construct* around = cfg_.ConstructOf(*instruction.block);
  if (&instruction == instruction.block->merge()) {
    VisitConstruct(*around);
    return nullptr;
  }
  if (const auto recurrence = RecurrenceOf(loop_, instruction)) {
    return FindBlockerInTail(recurrence->next);
  }
  if (instruction.Is(Op::OpPhi)) {
    if (ir::YieldsMatrix(module_, instruction)) return &instruction;
    for (const Block* from : cfg_.Predecessors(*instruction.block)) {
      Need(*cfg_.ConstructOf(*from)->header->merge());
    }
  } else if (!CanBeRepeated(instruction)) {
    return &instruction;
  }
  // What stands in a selection's header runs whichever way that goes.
  if (around->header == instruction.block && !around->is_loop()) around = around->parent;
  Need(*around->header->merge());
  NeedOperands(instruction);
  return nullptr;
}

// Its own branches stay, and so does any construct in it that a branch may leave it from.
void Slice::VisitConstruct(const Construct& construct) {
  if (&construct != &loop_) Need(*construct.parent->header->merge());
  const std::uint32_t end = &construct == &loop_ ? end_.block->index : construct.merge->index;
  for (std::uint32_t index = construct.header->index; index < end;) {
    const Block& block = *cfg_.blocks()[index];
    const Construct& innermost = *cfg_.ConstructOf(block);
    if (&innermost == &construct) {
      NeedOperands(block.terminator());
      ++index;
    } else {
      if (innermost.escapes) Need(*block.merge());
      index = innermost.merge->index;
    }
  }
}

// At `end`, the head's values are at hand. The tail's are computed again from them.
const Instruction* Slice::FindBlockerInTail(Id value) {
  std::unordered_set<const Instruction*> seen;
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& definition = module_.Def(pending.back());
    pending.pop_back();
    if (!IsInTail(definition) || repeatable_in_tail_.contains(&definition) ||
        !seen.insert(&definition).second) {
      continue;
    }
    if (!CanBeRepeated(definition)) return &definition;
    for (const ir::Operand& operand : definition.operands) {
      if (operand.is_id) pending.push_back(operand.word);
    }
  }
  repeatable_in_tail_.merge(seen);
  return nullptr;
}

// Its first block is empty.
Slice::Copy Slice::Open() const {
  Copy copy = {.blocks = {module_.CreateBlock()}, .exit = module_.CreateBlock()};
  copy.entry =
      &ir::AddLoopThatRunsOnce(module_, copy.blocks, *copy.blocks.front(), copy.exit->label);
  copy.blocks.push_back(copy.exit);
  return copy;
}

Slice::Copy Slice::ForFirstTrip() const {
  Copy copy = Open();
  Cloner cloner(module_);
  for (const Instruction* phi : loop_.header->phis()) {
    cloner.Substitute(phi->result, RecurrenceOf(loop_, *phi)->first);
  }
  CopyHead(copy, *copy.blocks.front(), cloner);
  return copy;
}

Slice::Copy Slice::ForNextTrip() const {
  Copy copy = Open();
  Block* block = copy.blocks.front();
  Cloner tail(module_);
  // In their order, so that nothing is computed that this trip would not get to.
  for (const analysis::LoopShape::Test& test : tests_in_tail_) {
    const Id condition = ComputeFromTail(test.condition(), tail, *block);
    Block* onward = copy.blocks.emplace_back(module_.CreateBlock());
    ir::Builder::AtEnd(module_, *block)
        .Effect(Op::OpBranchConditional,
                {Ref(condition), Ref((test.stays_if ? onward : copy.exit)->label),
                 Ref((test.stays_if ? copy.exit : onward)->label)});
    block = onward;
  }
  Cloner head(module_);
  for (const Instruction* phi : loop_.header->phis()) {
    if (!needed_.contains(phi)) continue;
    head.Substitute(phi->result, ComputeFromTail(RecurrenceOf(loop_, *phi)->next, tail, *block));
  }
  CopyHead(copy, *block, head);
  return copy;
}

Id Slice::ComputeFromTail(Id value, Cloner& cloner, Block& block) const {
  const auto is_missing = [&](Id id) {
    return repeatable_in_tail_.contains(&module_.Def(id)) && cloner.CopyOf(id) == id;
  };
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& original = module_.Def(pending.back());
    const std::size_t waiting = pending.size();
    for (const ir::Operand& operand : original.operands) {
      if (operand.is_id && is_missing(original.result) && is_missing(operand.word)) {
        pending.push_back(operand.word);
      }
    }
    if (pending.size() != waiting) continue;
    pending.pop_back();
    if (!is_missing(original.result)) continue;
    cloner.RemapOperands(ir::Builder::AtEnd(module_, block).Insert(cloner.Clone(original)));
  }
  return cloner.CopyOf(value);
}

void Slice::CopyHead(Copy& copy, Block& from, Cloner& cloner) const {
  cloner.Substitute(loop_.merge->label, copy.exit->label);
  std::vector<Instruction*> clones;
  for (std::uint32_t index = loop_.header->index; index <= end_.block->index;) {
    const Block& original = *cfg_.blocks()[index];
    const Construct& innermost = *cfg_.ConstructOf(original);
    const bool is_last = &original == end_.block;
    const bool is_skipped = !is_last && !IsKept(innermost);
    Block& block = *copy.blocks.emplace_back(module_.CreateBlock());
    cloner.Substitute(original.label, block.label);
    ir::Builder builder = ir::Builder::AtEnd(module_, block);
    for (const Instruction* each : original.instructions) {
      if (each == &end_) break;
      const bool is_the_loops_own = each == loop_.header->merge() || RecurrenceOf(loop_, *each);
      const bool is_branch = each == &original.terminator() && !is_skipped;
      if (is_the_loops_own || (!is_branch && !needed_.contains(each))) continue;
      clones.push_back(&builder.Insert(cloner.Clone(*each)));
    }
    if (is_last || is_skipped) {
      const Id next = is_last ? loop_.merge->label : innermost.merge->label;
      clones.push_back(&builder.Insert(module_.Create(Op::OpBranch, 0, 0, {Ref(next)})));
    }
    index = is_skipped ? innermost.merge->index : index + 1;
  }
  for (Instruction* clone : clones) cloner.RemapOperands(*clone);
  ir::Builder::AtEnd(module_, from).Effect(Op::OpBranch, {Ref(cloner.CopyOf(loop_.header->label))});
}

}  // namespace coopt::passes
