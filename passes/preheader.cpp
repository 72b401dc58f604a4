#include "passes/preheader.hpp"

#include <ranges>
#include <utility>

#include "src/ir/block_order.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {

Preheader::Preheader(FunctionAnalyses& analyses, const Loop& loop)
    : module_(analyses.module()),
      function_(analyses.function()),
      header_(*loop.header),
      body_(analyses.cfg().instructions(loop.span)),
      first_position_(loop.span.begin),
      entry_branch_(loop.entry->terminator()) {}

ir::Builder Preheader::Here() {
  if (cursor_ == nullptr) {
    Block& block = *function_.blocks.emplace_back(module_.CreateBlock());
    ir::Builder::AtEnd(module_, block).Branch(header_);
    ir::ForEachTarget(entry_branch_, [&](Id& label) {
      if (label == header_.label) label = block.label;
    });
    ir::RenamePredecessor(module_, block, entry_branch_.block->label);
    exit_ = cursor_ = &block.terminator();
  }
  return ir::Builder::Before(module_, *cursor_);
}

bool Preheader::IsInLoop(const Instruction& instruction) const {
  const std::uint32_t index = instruction.position - first_position_;
  return index < body_.size() && body_[index] == &instruction;
}

// 0 if it has yet to be computed.
Id Preheader::Lookup(Id value) const {
  const Instruction& definition = module_.Def(value);
  if (!IsInLoop(definition)) return value;
  for (const auto& scope : std::views::reverse(copies_)) {
    if (const auto found = scope.find(value); found != scope.end()) return found->second;
  }
  return definition.Is(Op::OpPhi) ? ir::IncomingValue(definition, exit_->block->label) : 0;
}

Id Preheader::Compute(Id value) {
  Here();
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& original = module_.Def(pending.back());
    const std::size_t waiting = pending.size();
    const bool is_done = Lookup(original.result) != 0;
    for (const ir::Operand& operand : original.operands) {
      if (!is_done && operand.is_id && Lookup(operand.word) == 0) pending.push_back(operand.word);
    }
    if (pending.size() != waiting) continue;
    pending.pop_back();
    if (is_done) continue;
    Instruction* copy = module_.Clone(original);
    for (ir::Operand& operand : copy->operands) {
      if (operand.is_id) operand.word = Lookup(operand.word);
    }
    Substitute(original.result, Here().Insert(copy).result);
  }
  return Lookup(value);
}

Id Preheader::ComputeBefore(Instruction& place, Id value) {
  Here();
  Instruction* const resume = std::exchange(cursor_, &place);
  copies_.emplace_back();
  value = Compute(value);
  copies_.pop_back();
  cursor_ = resume;
  return value;
}

void Preheader::Enter(const Guard& guard) {
  for (const auto [condition, outcome] : guard) {
    const Id first_value = Compute(condition);
    const ir::Diamond diamond = ir::InsertDiamond(module_, function_, *cursor_, first_value);
    arms_.push_back({outcome ? diamond.otherwise : diamond.taken, cursor_});
    cursor_ = &(outcome ? diamond.taken : diamond.otherwise)->terminator();
    copies_.emplace_back();
  }
}

void Preheader::Leave(std::span<Id> values) {
  for (; !arms_.empty(); arms_.pop_back(), copies_.pop_back()) {
    const auto [skipped, resume] = arms_.back();
    for (Id& value : values) {
      const Id type = module_.Def(value).type;
      value = ir::Builder::AfterPhis(module_, *resume->block)
                  .Value(Op::OpPhi, type,
                         {Ref(value), Ref(cursor_->block->label), Ref(ir::Undef(module_, type)),
                          Ref(skipped->label)});
    }
    cursor_ = resume;
  }
}

Id Preheader::BeginLoop(Id count) {
  Here();
  const auto [before, after] = ir::SplitBefore(module_, function_, *cursor_);
  Block& header = *function_.blocks.emplace_back(module_.CreateBlock());
  Block& body = *function_.blocks.emplace_back(module_.CreateBlock());
  Block& latch = *function_.blocks.emplace_back(module_.CreateBlock());
  before->terminator().operands[0] = Ref(header.label);

  const Id type = ir::UintType(module_);
  const Id next = module_.NewId();
  ir::Builder top = ir::Builder::AtEnd(module_, header);
  const Id index = top.Value(
      Op::OpPhi, type,
      {Ref(ir::UintConstant(module_, 0)), Ref(before->label), Ref(next), Ref(latch.label)});
  const Id goes_on = top.Value(Op::OpULessThan, ir::BoolType(module_), {Ref(index), Ref(count)});
  top.Effect(Op::OpLoopMerge,
             {Ref(after->label), Ref(latch.label), Literal(spv::LoopControlMask::Unroll)});
  top.Effect(Op::OpBranchConditional, {Ref(goes_on), Ref(body.label), Ref(after->label)});
  ir::Builder::AtEnd(module_, body).Branch(latch);
  ir::Builder bottom = ir::Builder::AtEnd(module_, latch);
  bottom.Insert(
      module_.Create(Op::OpIAdd, type, next, {Ref(index), Ref(ir::UintConstant(module_, 1))}));
  bottom.Branch(header);

  arms_.push_back({nullptr, cursor_});
  cursor_ = &body.terminator();
  copies_.emplace_back();
  return index;
}

void Preheader::EndLoop() {
  cursor_ = arms_.back().resume;
  arms_.pop_back();
  copies_.pop_back();
}

void FinishEdits(FunctionAnalyses& analyses) {
  ir::Commit(analyses.module(), analyses.function());
  ir::OrderBlocks(analyses.module(), analyses.function());
  analyses.Invalidate();
}

}  // namespace coopt::passes
