#include "passes/support/ssa_rewriter.hpp"

#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

class SsaRewriter {
 public:
  SsaRewriter(FunctionAnalyses& analyses, const LocalVariables& locals, const PromotionPlan& plan)
      : module_(analyses.module()),
        cfg_(analyses.cfg()),
        locals_(locals),
        use_at_(cfg_.instructions().size()),
        declares_(locals.variables.size()),
        phis_(cfg_.blocks().size()),
        current_(locals.slot_types.size()) {
    for (const VariableUse& use : locals.uses) {
      if (!plan.promoted[use.place.variable]) continue;
      use_at_[use.instruction->position] = &use;
      if (module_.IsDebug(*use.instruction, ir::DebugOp::kDeclare) &&
          use.instruction->operands.size() == kDeclareOperands) {
        declares_[use.place.variable] = use.instruction;
      }
    }
    for (const auto [slot, block] : plan.phis) {
      const std::vector<ir::Operand> operands(2 * cfg_.Predecessors(*block).size());
      phis_[block->index].push_back(
          {slot, module_.Create(Op::OpPhi, locals.slot_types[slot], module_.NewId(), operands)});
    }
  }

  void Run() {
    struct Open {
      const Block* block;
      std::size_t undo_size;
    };
    std::vector<Open> open;
    for (Block* block : cfg_.DominatorPreorder()) {
      for (; !open.empty() && open.back().block != cfg_.Dominator(*block); open.pop_back()) {
        for (; undo_.size() > open.back().undo_size; undo_.pop_back()) {
          current_[undo_.back().first] = undo_.back().second;
        }
      }
      open.push_back({block, undo_.size()});
      RewriteBlock(*block);
      FeedSuccessors(*block);
    }
  }

 private:
  // The set, the opcode, the source variable, the pointer and an expression, with no indices.
  static constexpr std::size_t kDeclareOperands = 5;

  struct SlotPhi {
    std::uint32_t slot;
    Instruction* phi;
  };

  void RewriteBlock(Block& block) {
    block_ = &block;
    rewritten_.clear();
    for (const auto [slot, phi] : phis_[block.index]) {
      Set(slot, phi->result);
      Append(phi);
    }
    for (Instruction* instruction : block.instructions) {
      if (const VariableUse* use = use_at_[instruction->position])
        Rewrite(*instruction, use->place);
      if (!instruction->removed) rewritten_.push_back(instruction);
    }
    if (block.index == 0) {
      // Splitting an initializer may have put code before a variable.
      std::ranges::stable_partition(
          rewritten_, [](const Instruction* each) { return each->Is(Op::OpVariable); });
    }
    block.instructions = rewritten_;
  }

  void FeedSuccessors(const Block& block) {
    for (const Block* target : cfg_.Successors(block)) {
      if (phis_[target->index].empty()) continue;
      const auto from = cfg_.Predecessors(*target);
      const std::size_t edge =
          std::ranges::lower_bound(from, block.index, {}, &Block::index) - from.begin();
      for (const auto [slot, phi] : phis_[target->index]) {
        phi->operands[ir::PhiValue(edge)] = Ref(Get(slot));
        phi->operands[ir::PhiParent(edge)] = Ref(block.label);
      }
    }
  }

  void Rewrite(Instruction& instruction, const Place& place) {
    line_ = instruction.line;
    if (instruction.Is(Op::OpLoad)) {
      ir::Forward(module_, instruction, Read(place));
      return;
    }
    if (instruction.Is(Op::OpStore)) {
      Write(place, instruction[ir::kStored]);
      DescribeToDebugger(place.variable);
    } else if (instruction.Is(Op::OpVariable) && instruction.operands.size() > ir::kInitializer) {
      Write(place, instruction[ir::kInitializer]);
    }
    instruction.removed = true;
  }

  Id Read(const Place& place) {
    std::uint32_t slot = place.slot;
    if (place.depth == 0) return Gather(place.type, slot);
    return Emit(Op::OpCompositeExtract, place.type, WithPath({Ref(Get(slot))}, place));
  }

  void Write(const Place& place, Id value) {
    std::uint32_t slot = place.slot;
    if (place.depth == 0) {
      Scatter(place.type, ir::Resolve(module_, value), slot);
    } else {
      Set(slot, Emit(Op::OpCompositeInsert, locals_.slot_types[slot],
                     WithPath({Ref(value), Ref(Get(slot))}, place)));
    }
  }

  static std::vector<ir::Operand> WithPath(std::vector<ir::Operand> operands, const Place& place) {
    for (std::uint32_t i = 0; i < place.depth; ++i) operands.push_back(Literal(place.path[i]));
    return operands;
  }

  // These two recurse no deeper than LocalVariables lets types nest.
  Id Gather(Id type_id, std::uint32_t& slot) {
    const Instruction& type = module_.Def(type_id);
    if (!ir::IsAggregate(type)) return Get(slot++);
    std::vector<ir::Operand> members(*ir::MemberCount(module_, type));
    for (std::uint32_t i = 0; i < members.size(); ++i) {
      members[i] = Ref(Gather(ir::MemberType(type, i), slot));
    }
    return Emit(Op::OpCompositeConstruct, type_id, members);
  }

  void Scatter(Id type_id, Id value, std::uint32_t& slot) {
    const Instruction& type = module_.Def(type_id);
    const Instruction& whole = module_.Def(value);
    if (!ir::IsAggregate(type)) {
      const bool is_null_matrix = whole.Is(Op::OpConstantNull) && ir::IsMatrix(type);
      Set(slot++, is_null_matrix ? ir::Zero(module_, type_id) : value);
      return;
    }
    const std::uint64_t count = *ir::MemberCount(module_, type);
    for (std::uint32_t i = 0; i < count; ++i) {
      const Id member_type = ir::MemberType(type, i);
      Id member = 0;
      if (whole.Is(Op::OpConstantNull)) {
        member = ir::Zero(module_, member_type);
      } else if (whole.Is(Op::OpConstantComposite) || whole.Is(Op::OpCompositeConstruct)) {
        member = ir::Resolve(module_, whole[i]);
      } else {
        member = Emit(Op::OpCompositeExtract, member_type, {Ref(value), Literal(i)});
      }
      Scatter(member_type, member, slot);
    }
  }

  void DescribeToDebugger(std::uint32_t index) {
    const LocalVariable& variable = locals_.variables[index];
    if (declares_[index] == nullptr || ir::IsAggregate(module_.Def(variable.type))) return;
    Instruction* value = module_.Clone(*declares_[index]);
    value->operands[ir::kExtendedNumber] = Literal(ir::DebugOp::kValue);
    value->operands[ir::kDescribed] = Ref(Get(variable.first_slot));
    Append(value);
  }

  Id Emit(Op opcode, Id type, const std::vector<ir::Operand>& operands) {
    Instruction* instruction = module_.Create(opcode, type, module_.NewId(), operands);
    instruction->line = line_;
    Append(instruction);
    return instruction->result;
  }

  void Append(Instruction* instruction) {
    instruction->block = block_;
    rewritten_.push_back(instruction);
  }

  Id Get(std::uint32_t slot) {
    return current_[slot] != 0 ? current_[slot] : ir::Undef(module_, locals_.slot_types[slot]);
  }

  void Set(std::uint32_t slot, Id value) {
    undo_.emplace_back(slot, current_[slot]);
    current_[slot] = value;
  }

  ir::Module& module_;
  const analysis::Cfg& cfg_;
  const LocalVariables& locals_;
  std::vector<const VariableUse*> use_at_;
  std::vector<const Instruction*> declares_;
  std::vector<std::vector<SlotPhi>> phis_;
  std::vector<Id> current_;
  std::vector<std::pair<std::uint32_t, Id>> undo_;
  std::vector<Instruction*> rewritten_;
  Block* block_ = nullptr;
  const Instruction* line_ = nullptr;
};

}  // namespace

void RewriteToSsa(FunctionAnalyses& analyses, const PromotionPlan& plan) {
  SsaRewriter(analyses, analyses.locals(), plan).Run();
}

}  // namespace coopt::passes
