#include "src/analysis/choices.hpp"

#include "src/ir/types.hpp"

namespace coopt::analysis {

std::optional<Choice> ChoiceOf(const ir::Module& module, const Cfg& cfg, const Instruction& phi) {
  if (!phi.Is(Op::OpPhi) || ir::EdgeCount(phi) != 2) return std::nullopt;
  const Instruction& type = module.Def(phi.type);
  const Construct* selection = cfg.MergedAt(*phi.block);
  if (type.holds_matrix || !ir::CanBePhi(type) || selection == nullptr || selection->is_loop() ||
      cfg.HeadedBy(*phi.block) != nullptr) {
    return std::nullopt;
  }
  const Instruction& branch = selection->header->terminator();
  if (!branch.Is(Op::OpBranchConditional) || branch[ir::kIfTrue] == branch[ir::kIfFalse])
    return std::nullopt;

  // Whether only this arm leads to the phi's edge.
  const auto leads_to = [&](Id label, std::size_t edge) {
    const Block& arm = module.BlockOf(label);
    const Block& from = module.BlockOf(phi[ir::PhiParent(edge)]);
    if (&arm == phi.block) return &from == selection->header;
    return cfg.Predecessors(arm).size() == 1 && cfg.Dominates(arm, from);
  };
  for (const std::size_t edge : {0, 1}) {
    if (leads_to(branch[ir::kIfTrue], edge) && leads_to(branch[ir::kIfFalse], 1 - edge)) {
      return Choice{branch[ir::kCondition], phi[ir::PhiValue(edge)], phi[ir::PhiValue(1 - edge)],
                    branch.position};
    }
  }
  return std::nullopt;
}

std::optional<EdgeCondition> ConditionOnEdge(const Block& from, const Block& to) {
  const Instruction& branch = from.terminator();
  if (!branch.Is(Op::OpBranchConditional) || branch[ir::kIfTrue] == branch[ir::kIfFalse])
    return std::nullopt;
  return EdgeCondition{branch[ir::kCondition], branch[ir::kIfTrue] == to.label};
}

std::optional<EdgeCondition> ConditionInto(const Cfg& cfg, const Block& block) {
  const auto from = cfg.Predecessors(block);
  return from.size() == 1 ? ConditionOnEdge(*from[0], block) : std::nullopt;
}

std::optional<Comparison> ComparisonOf(const ir::Module& module, Id condition, bool outcome) {
  const Instruction* test = &module.Def(condition);
  if (test->Is(Op::OpLogicalNot)) {
    test = &module.Def((*test)[ir::kSource]);
    outcome = !outcome;
  }
  const Op opcode = test->opcode;
  if (opcode < Op::OpUGreaterThan || opcode > Op::OpSLessThanEqual) return std::nullopt;
  const bool is_signed = opcode == Op::OpSGreaterThan || opcode == Op::OpSGreaterThanEqual ||
                         opcode == Op::OpSLessThan || opcode == Op::OpSLessThanEqual;
  const bool strict = opcode == Op::OpUGreaterThan || opcode == Op::OpSGreaterThan ||
                      opcode == Op::OpULessThan || opcode == Op::OpSLessThan;
  Comparison comparison{(*test)[ir::kLeft], (*test)[ir::kRight], strict == outcome, is_signed};
  if ((opcode >= Op::OpULessThan) != outcome) std::swap(comparison.left, comparison.right);
  return comparison;
}

}  // namespace coopt::analysis
