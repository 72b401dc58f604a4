#include "passes/schedule.hpp"

#include <cmath>
#include <ranges>
#include <set>

#include "passes/budget.hpp"

namespace coopt::passes {
namespace {

constexpr std::size_t kAccumulator = 2;
constexpr double kOrderStep = 1e-7;

using Chain = std::vector<Instruction*>;
using Users = std::vector<const Instruction*>;  // In the order of the schedule.

bool IsMultiplyAdd(const Instruction& instruction) {
  return instruction.Is(Op::OpCooperativeMatrixMulAddKHR);
}

class Scheduler {
 public:
  Scheduler(FunctionAnalyses& analyses, std::span<const Reuse> reuses)
      : analyses_(analyses), module_(analyses.module()), cfg_(analyses.cfg()), reuses_(reuses) {
    for (const Reuse& reuse : reuses) {
      const Instruction* source = reuse.supply.source;
      if (source != nullptr && source->Is(Op::OpCooperativeMatrixLoadKHR) &&
          AreInStep(*source, *reuse.instruction)) {
        tiles_[reuse.instruction->result] = TileOf(reuse.supply.value);
      }
    }
    for (Instruction* user : cfg_.instructions()) {
      if (module_.IsDebug(*user, ir::DebugOp::kValue)) continue;
      for (std::size_t i = 0; i < user->operands.size(); ++i) {
        const Instruction* value = user->operands[i].is_id ? &module_.Def((*user)[i]) : nullptr;
        if (value == nullptr || value->type == 0 || !module_.Def(value->type).holds_matrix)
          continue;
        // A phi uses its operand at the end of the predecessor.
        users_[TileOf(value->result)].push_back(
            user->Is(Op::OpPhi) ? &module_.BlockOf((*user)[i + 1]).terminator() : user);
      }
    }
    for (auto& [tile, users] : users_) std::ranges::sort(users, {}, &Instruction::position);
  }

  Schedule Plan(Freedom freedom) && {
    freedom_ = freedom;
    const std::vector<Chain> chains = FindChains();
    for (const Chain& chain : chains) {
      if (freedom.up) MoveUp(chain);
    }
    for (const Chain& chain : std::views::reverse(chains)) {
      if (freedom.down) MoveDown(chain);
    }
    for (const Reuse& reuse : reuses_) {
      const Id load = reuse.instruction->result;
      if (tiles_.contains(load) && gathered_.contains(TileOf(load)))
        schedule_.reuses.push_back(&reuse);
    }
    return std::move(schedule_);
  }

 private:
  // The first of the loads that give this value.
  Id TileOf(Id value) const {
    const auto found = tiles_.find(value);
    return found == tiles_.end() ? value : found->second;
  }

  bool AreInStep(const Instruction& a, const Instruction& b) const {
    return a.block != nullptr && cfg_.LeaderOf(*a.block) == cfg_.LeaderOf(*b.block);
  }

  bool HasMoved(const Instruction& instruction) const {
    return schedule_.moves.contains(instruction.position);
  }

  Schedule::Slot SlotOf(const Instruction& instruction) const {
    if (instruction.block == nullptr) return {nullptr, -1};
    const auto moved = schedule_.moves.find(instruction.position);
    return moved != schedule_.moves.end()
               ? moved->second
               : Schedule::Slot{instruction.block, 1.0 * instruction.position};
  }
  double OrderOf(const Instruction& instruction) const { return SlotOf(instruction).order; }

  std::vector<Chain> FindChains() {
    std::vector<Chain> chains;
    std::unordered_map<Id, std::size_t> chain_ending_in;
    for (Instruction* step : cfg_.instructions()) {
      if (!IsMultiplyAdd(*step)) continue;
      const auto earlier = chain_ending_in.find((*step)[kAccumulator]);
      const bool continues = earlier != chain_ending_in.end() &&
                             users_[earlier->first].size() == 1 &&
                             AreInStep(*chains[earlier->second].back(), *step);
      const std::size_t index = continues ? earlier->second : chains.size();
      if (!continues) chains.emplace_back();
      chains[index].push_back(step);
      chain_ending_in[step->result] = index;
    }
    return chains;
  }

  std::ranges::subrange<Users::const_iterator> Find(const Users& users,
                                                    const Instruction& user) const {
    return std::ranges::equal_range(users, OrderOf(user), {},
                                    [&](const Instruction* each) { return OrderOf(*each); });
  }

  // The nearest users of the tile on either side of `step`, or null.
  std::pair<const Instruction*, const Instruction*> NeighborsOf(const Instruction& step, Id tile) {
    const Users& users = users_[tile];
    const auto own = Find(users, step);
    return {own.begin() != users.begin() ? own.begin()[-1] : nullptr,
            own.end() != users.end() ? *own.end() : nullptr};
  }

  void Move(const Instruction& instruction, Schedule::Slot slot) {
    std::vector<Users*> lists;
    for (std::size_t i = 0; i <= kAccumulator && IsMultiplyAdd(instruction); ++i) {
      Users& users = *lists.emplace_back(&users_[TileOf(instruction[i])]);
      users.erase(Find(users, instruction).begin());
    }
    schedule_.moves[instruction.position] = slot;
    for (auto* users : lists) users->insert(Find(*users, instruction).begin(), &instruction);
  }

  // Whether the value may be used right after `anchor`.
  bool IsReadyAt(Id value, const Instruction& anchor) const {
    return OrderOf(module_.Def(value)) <= OrderOf(anchor);
  }

  void MoveUp(const Chain& chain) {
    std::vector<std::pair<const Instruction*, Id>> anchors;
    for (const Instruction* step : chain) {
      std::pair<const Instruction*, Id> best{};
      for (const std::size_t operand : {0, 1}) {
        const Id tile = TileOf((*step)[operand]);
        const Instruction* before = NeighborsOf(*step, tile).first;
        const bool fits = before != nullptr && IsMultiplyAdd(*before) &&
                          AreInStep(*before, *step) && AreInStep(module_.Def(tile), *step) &&
                          MayGather(tile) && IsFar(*before, *step) &&
                          IsReadyAt((*step)[1 - operand], *before) &&
                          (anchors.empty() ? IsReadyAt((*step)[kAccumulator], *before)
                                           : OrderOf(*anchors.back().first) <= OrderOf(*before));
        if (fits && (best.first == nullptr || OrderOf(*before) > OrderOf(*best.first)))
          best = {before, tile};
      }
      if (best.first == nullptr) return;
      anchors.push_back(best);
    }
    for (std::size_t i = 0; i < chain.size(); ++i) {
      const Schedule::Slot anchor = SlotOf(*anchors[i].first);
      Move(*chain[i], {anchor.block, std::floor(anchor.order) + NextStep()});
      gathered_.insert(anchors[i].second);
    }
  }

  void MoveDown(const Chain& chain) {
    std::vector<std::pair<const Instruction*, Instruction*>> anchors;  // With the tile's load.
    for (const Instruction* step : chain) {
      std::pair<const Instruction*, Instruction*> best{};
      for (const std::size_t operand : {0, 1}) {
        Instruction& load = module_.Def(TileOf((*step)[operand]));
        const auto [before, after] = NeighborsOf(*step, load.result);
        const bool fits = before == nullptr && after != nullptr && IsMultiplyAdd(*after) &&
                          !HasMoved(*after) && AreInStep(*after, *step) && IsFar(*step, *after) &&
                          (*step)[0] != (*step)[1] &&
                          (anchors.empty() || anchors.back().first->position <= after->position) &&
                          (best.first == nullptr || after->position > best.first->position);
        if (fits && CanDelay(load, *after)) best = {after, &load};
      }
      if (best.first == nullptr || HasMoved(*step)) return;
      anchors.push_back(best);
    }
    const auto comes_too_soon = [&](const Instruction* user) {
      return OrderOf(*user) < anchors.back().first->position + 0.5;
    };
    if (std::ranges::any_of(users_[chain.back()->result], comes_too_soon)) return;
    for (std::size_t i = chain.size(); i-- > 0;) {
      const auto [anchor, load] = anchors[i];
      for (const Instruction* moved : {chain[i], load}) {
        Move(*moved, {anchor->block, anchor->position - NextStep()});
      }
      gathered_.insert(load->result);
    }
  }

  bool MayGather(Id tile) const {
    const auto load = analysis::ViewAccess(module_, module_.Def(tile));
    return freedom_.read_only_tiles || !load || !DriversReuse(analyses_, *load);
  }

  bool CanDelay(Instruction& load, const Instruction& until) {
    if (!load.Is(Op::OpCooperativeMatrixLoadKHR) || !AreInStep(load, until) || HasMoved(load))
      return false;
    const Access access = *analysis::ViewAccess(module_, load);
    // A buffer's load needs its head start. Runtimes that bind one buffer twice count on it, too.
    return analyses_.effects().RootOf(access).space == analysis::Space::kWorkgroup &&
           analyses_.effects().CanDrop(access) &&
           !analyses_.interference().Delaying(access, Point::Before(until));
  }

  bool IsFar(const Instruction& first, const Instruction& second) const {
    const Schedule::Slot from = SlotOf(first);
    const analysis::Span between{static_cast<std::uint32_t>(from.order), second.position};
    return (freedom_.past_branches && from.block != second.block) ||
           analyses_.events().FindBarrier(Scope::kSubgroup, {&between, 1}) != nullptr;
  }

  double NextStep() { return kOrderStep * ++steps_; }

  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  std::span<const Reuse> reuses_;
  std::unordered_map<Id, Id> tiles_;
  std::unordered_map<Id, Users> users_;
  std::set<Id> gathered_;
  Schedule schedule_;
  std::uint32_t steps_ = 0;
  Freedom freedom_{};
};

}  // namespace

Schedule PlanSchedule(FunctionAnalyses& analyses, std::span<const Reuse> reuses, Freedom freedom) {
  return Scheduler(analyses, reuses).Plan(freedom);
}

}  // namespace coopt::passes
