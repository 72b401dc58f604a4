#include "src/analysis/choices.hpp"

#include "src/ir/types.hpp"

namespace coopt::analysis {

std::optional<Choice> ChoiceOf(const ir::Module& module, const Cfg& cfg, const Instruction& phi) {
  if (!phi.Is(Op::OpPhi) || phi.operands.size() != 4) return std::nullopt;
  const Instruction& type = module.Def(phi.type);
  const Construct* selection = cfg.MergedAt(*phi.block);
  if (type.holds_matrix || !ir::CanBePhi(type) || selection == nullptr || selection->is_loop() ||
      cfg.HeadedBy(*phi.block) != nullptr) {
    return std::nullopt;
  }
  const Instruction& branch = selection->header->terminator();
  if (!branch.Is(Op::OpBranchConditional) || branch[1] == branch[2]) return std::nullopt;

  // Whether only this arm leads to the phi's edge.
  const auto leads_to = [&](Id label, std::size_t edge) {
    const Block& arm = module.BlockOf(label);
    const Block& from = module.BlockOf(phi[2 * edge + 1]);
    if (&arm == phi.block) return &from == selection->header;
    return cfg.Predecessors(arm).size() == 1 && cfg.Dominates(arm, from);
  };
  for (const std::size_t edge : {0, 1}) {
    if (leads_to(branch[1], edge) && leads_to(branch[2], 1 - edge)) {
      return Choice{branch[0], phi[2 * edge], phi[2 * (1 - edge)], branch.position};
    }
  }
  return std::nullopt;
}

std::optional<EdgeCondition> ConditionOnEdge(const Block& from, const Block& to) {
  const Instruction& branch = from.terminator();
  if (!branch.Is(Op::OpBranchConditional) || branch[1] == branch[2]) return std::nullopt;
  return EdgeCondition{branch[0], branch[1] == to.label};
}

std::optional<EdgeCondition> ConditionInto(const Cfg& cfg, const Block& block) {
  const auto from = cfg.Predecessors(block);
  return from.size() == 1 ? ConditionOnEdge(*from[0], block) : std::nullopt;
}

}  // namespace coopt::analysis
