// Copies instructions, and knows what stands for each original in the copy. Inlining, unrolling and
// preheaders differ in where the copies go, which is left to them.
#pragma once

#include "src/ir/module.hpp"

namespace coopt::passes {

class Cloner {
 public:
  // `numbered` is a run of a Cfg's instructions. Those are quicker to look up than others.
  explicit Cloner(ir::Module& module, std::span<ir::Instruction* const> numbered = {})
      : module_(module), numbered_(numbered), by_rank_(numbered.size()) {}

  bool IsNumbered(const ir::Instruction& instruction) const {
    return RankOf(instruction) < numbered_.size() && numbered_[RankOf(instruction)] == &instruction;
  }
  // The id itself if nothing stands for it.
  ir::Id CopyOf(ir::Id id) const {
    const ir::Instruction& original = module_.Def(id);
    ir::Id copy = IsNumbered(original) ? by_rank_[RankOf(original)] : 0;
    if (copy == 0 && !others_.empty()) {
      if (const auto found = others_.find(id); found != others_.end()) copy = found->second;
    }
    return copy != 0 ? copy : id;
  }
  void Substitute(ir::Id original, ir::Id copy);

  // A copy that stands for the original from now on. Its operands are still the original's.
  ir::Instruction* Clone(const ir::Instruction& original);
  void RemapOperands(ir::Instruction& instruction) const;

  // Closing a scope takes back the substitutions made in it, as for code in the arm of an `if`.
  void OpenScope() { scopes_.push_back(undo_.size()); }
  void CloseScope();

 private:
  std::uint32_t RankOf(const ir::Instruction& each) const {
    return each.position - first_position_;
  }
  ir::Id& SlotOf(ir::Id id);

  ir::Module& module_;
  std::span<ir::Instruction* const> numbered_;
  std::uint32_t first_position_ = numbered_.empty() ? 0 : numbered_.front()->position;
  std::vector<ir::Id> by_rank_;
  std::unordered_map<ir::Id, ir::Id> others_;
  std::vector<std::pair<ir::Id, ir::Id>> undo_;
  std::vector<std::size_t> scopes_;
};

}  // namespace coopt::passes
