#include "passes/support/preheader.hpp"

#include <set>
#include <utility>

#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {

Preheader::Preheader(FunctionAnalyses& analyses, const Loop& loop)
    : module_(analyses.module()),
      function_(analyses.function()),
      header_(*loop.header),
      cloner_(module_, analyses.cfg().instructions(loop.span)),
      entry_branch_(loop.entry->terminator()) {
  const analysis::Cfg& cfg = analyses.cfg();
  for (const Instruction* instruction : cfg.instructions(loop.span)) {
    if (const auto choice = analysis::ChoiceOf(module_, cfg, *instruction)) {
      choices_.emplace(instruction->result, *choice);
    }
  }
  if (const analysis::Construct* earlier = cfg.MergedAt(header_)) {
    header_mentions_.push_back(&earlier->header->merge()->operands[ir::kMergeBlock].word);
  }
  if (loop.outer_loop != nullptr && loop.outer_loop->continue_target == &header_) {
    header_mentions_.push_back(
        &loop.outer_loop->header->merge()->operands[ir::kContinueTarget].word);
  }
}

ir::Builder Preheader::Here() {
  if (cursor_ == nullptr) {
    Block& block = *function_.blocks.emplace_back(module_.CreateBlock());
    ir::Builder::AtEnd(module_, block).Branch(header_);
    ir::ForEachTarget(entry_branch_, [&](Id& label) {
      if (label == header_.label) label = block.label;
    });
    for (Id* label : header_mentions_) *label = block.label;
    ir::RenamePredecessor(module_, block, entry_branch_.block->label);
    for (const Instruction* phi : header_.phis()) {
      Substitute(phi->result, ir::IncomingValue(*phi, block.label));
    }
    cursor_ = &block.terminator();
  }
  return ir::Builder::Before(module_, *cursor_);
}

// Whether it has yet to be computed.
bool Preheader::IsMissing(Id value) const {
  return IsInLoop(module_.Def(value)) && cloner_.CopyOf(value) == value;
}

// What must be computed ahead of its copy. For a choice, that leaves out what its arms compute.
std::vector<Id> Preheader::InputsOf(const Instruction& instruction) const {
  std::vector<Id> pending;
  const auto push_operands = [&](const Instruction& user) {
    for (const ir::Operand& operand : user.operands) {
      if (operand.is_id) pending.push_back(operand.word);
    }
    if (const auto choice = choices_.find(user.result); choice != choices_.end()) {
      pending.push_back(choice->second.condition);
    }
  };
  push_operands(instruction);
  const auto choice = choices_.find(instruction.result);
  if (choice == choices_.end()) return pending;

  std::vector<Id> inputs;
  for (std::set<Id> seen; !pending.empty();) {
    const Instruction& value = module_.Def(pending.back());
    pending.pop_back();
    if (!IsInLoop(value) || !seen.insert(value.result).second) continue;
    if (value.position < choice->second.branch_position) {
      inputs.push_back(value.result);
    } else {
      push_operands(value);
    }
  }
  return inputs;
}

// Recurses as deep as choices nest in one another's arms.
void Preheader::Copy(const Instruction& original) {
  if (const auto found = choices_.find(original.result); found != choices_.end()) {
    const analysis::Choice& choice = found->second;
    const ir::Diamond diamond =
        ir::InsertDiamond(module_, function_, *cursor_, cloner_.CopyOf(choice.condition));
    Instruction& taken = diamond.taken->terminator();
    Instruction& otherwise = diamond.otherwise->terminator();
    const Id if_true = ComputeBefore(taken, choice.if_true);
    const Id if_false = ComputeBefore(otherwise, choice.if_false);
    Instruction* phi = cloner_.Clone(original);
    module_.SetOperands(*phi, std::array{Ref(if_true), Ref(taken.block->label), Ref(if_false),
                                         Ref(otherwise.block->label)});
    ir::Builder::AfterPhis(module_, *diamond.merge).Insert(phi);
    return;
  }
  cloner_.RemapOperands(Here().Insert(cloner_.Clone(original)));
}

Id Preheader::Compute(Id value) {
  Here();
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& original = module_.Def(pending.back());
    if (!IsMissing(original.result)) {
      pending.pop_back();
      continue;
    }
    const std::size_t waiting = pending.size();
    for (const Id input : InputsOf(original)) {
      if (IsMissing(input)) pending.push_back(input);
    }
    if (pending.size() == waiting) Copy(original);
  }
  return cloner_.CopyOf(value);
}

Id Preheader::ComputeBefore(Instruction& place, Id value) {
  Here();
  Instruction* const resume = std::exchange(cursor_, &place);
  cloner_.OpenScope();
  value = Compute(value);
  cloner_.CloseScope();
  cursor_ = resume;
  return value;
}

void Preheader::Enter(const Guard& guard) {
  for (const auto [condition, outcome] : guard) {
    const Id first_value = Compute(condition);
    const ir::Diamond diamond = ir::InsertDiamond(module_, function_, *cursor_, first_value);
    arms_.push_back({outcome ? diamond.otherwise : diamond.taken, cursor_});
    cursor_ = &(outcome ? diamond.taken : diamond.otherwise)->terminator();
    cloner_.OpenScope();
  }
}

void Preheader::Leave(std::span<Id> values) {
  for (; !arms_.empty(); arms_.pop_back(), cloner_.CloseScope()) {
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
  before->terminator().operands[ir::kBranchTarget] = Ref(header.label);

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
  cloner_.OpenScope();
  return index;
}

void Preheader::Close() {
  cursor_ = arms_.back().resume;
  arms_.pop_back();
  cloner_.CloseScope();
}

}  // namespace coopt::passes
