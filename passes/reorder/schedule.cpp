#include "passes/reorder/schedule.hpp"

#include <ranges>
#include <set>

#include "passes/cost/habits.hpp"

namespace coopt::passes {
namespace {

using ir::kAccumulator;
constexpr std::array kFactors = {ir::kLeft, ir::kRight};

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
        users_[TileOf(value->result)].push_back(&module_.PlaceOfUse(*user, i));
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

  Schedule::Order OrderOf(const Instruction& each) const { return schedule_.SlotOf(each).order; }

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

  // Another multiply-add that uses a tile of a step, for the step to move next to.
  struct Anchor {
    const Instruction* user = nullptr;
    Id tile = 0;
  };

  using Anchors = std::span<const Anchor>;  // Of a chain's first steps.

  // An anchor for each step, the latest that `find` offers for a factor. Empty if a step has none.
  template <typename Find>
  std::vector<Anchor> AnchorsOf(const Chain& chain, Find find) {
    std::vector<Anchor> anchors;
    for (const Instruction* step : chain) {
      Anchor best;
      for (const std::size_t factor : kFactors) {
        const Instruction* user = find(*step, factor, anchors);
        if (user != nullptr && (best.user == nullptr || OrderOf(*user) > OrderOf(*best.user))) {
          best = {user, TileOf((*step)[factor])};
        }
      }
      if (best.user == nullptr) return {};
      anchors.push_back(best);
    }
    return anchors;
  }

  // An earlier step of the chain is about to move itself, so to follow it is to follow its anchor.
  static const Instruction* Destination(const Chain& chain, Anchors earlier,
                                        const Instruction* user) {
    const std::size_t index =
        std::ranges::lower_bound(chain, user->position, {}, &Instruction::position) - chain.begin();
    return index < earlier.size() && chain[index] == user ? earlier[index].user : user;
  }

  // Whether the step may come right after `anchor`: the same invocations run it there, and its
  // other operands exist. Its accumulator does once the step before it has run.
  bool CanFollow(const Instruction& step, std::size_t factor, const Instruction& anchor,
                 Anchors earlier) const {
    if (!AreInStep(anchor, step)) return false;
    if (!IsReadyAt(step[ir::OtherSide(factor)], anchor)) return false;
    if (earlier.empty()) return IsReadyAt(step[kAccumulator], anchor);
    return OrderOf(*earlier.back().user) <= OrderOf(anchor);
  }

  // Whether the tile then dies much earlier. One from outside the loop or branch would not.
  bool GainsByFollowing(const Instruction& step, Id tile, const Instruction& anchor) const {
    return IsMultiplyAdd(anchor) && AreInStep(module_.Def(tile), step) && MayGather(tile) &&
           IsFar(anchor, step);
  }

  void MoveUp(const Chain& chain) {
    const std::vector<Anchor> anchors = AnchorsOf(
        chain,
        [&](const Instruction& step, std::size_t factor, Anchors earlier) -> const Instruction* {
          const Id tile = TileOf(step[factor]);
          const Instruction* before = NeighborsOf(step, tile).first;
          if (before == nullptr || !GainsByFollowing(step, tile, *before)) return nullptr;
          const Instruction& anchor = *Destination(chain, earlier, before);
          return CanFollow(step, factor, anchor, earlier) ? &anchor : nullptr;
        });
    for (std::size_t i = 0; i < anchors.size(); ++i) {
      const Schedule::Slot anchor = schedule_.SlotOf(*anchors[i].user);
      Move(*chain[i], {anchor.block, {anchor.order.position, ++moves_made_}});
      gathered_.insert(anchors[i].tile);
    }
  }

  // Whether the step may come right before `anchor`, and after the step before it. Nothing moves
  // twice, nor next to what has moved: memory was only checked for the code as it stands.
  bool CanPrecede(const Instruction& step, const Instruction& anchor, Anchors earlier) const {
    if (HasMoved(step) || HasMoved(anchor) || !AreInStep(anchor, step)) return false;
    return earlier.empty() || earlier.back().user->position <= anchor.position;
  }

  bool GainsByPreceding(const Instruction& step, const Instruction& anchor) const {
    return IsMultiplyAdd(anchor) && step[ir::kLeft] != step[ir::kRight] && IsFar(step, anchor);
  }

  // Each step takes the load of its tile along, so it must be that tile's first user.
  void MoveDown(const Chain& chain) {
    const std::vector<Anchor> anchors =
        AnchorsOf(chain, [&](const Instruction& step, std::size_t factor, Anchors earlier) {
          Instruction& load = module_.Def(TileOf(step[factor]));
          const auto [before, after] = NeighborsOf(step, load.result);
          const bool fits = before == nullptr && after != nullptr &&
                            CanPrecede(step, *after, earlier) && GainsByPreceding(step, *after) &&
                            CanDelay(load, *after);
          return fits ? after : nullptr;
        });
    if (anchors.empty()) return;
    const auto comes_too_soon = [&](const Instruction* user) {
      return OrderOf(*user).position <= anchors.back().user->position;
    };
    if (std::ranges::any_of(users_[chain.back()->result], comes_too_soon)) return;
    // Each goes before the one that went before it.
    for (std::size_t i = chain.size(); i-- > 0;) {
      const auto [anchor, tile] = anchors[i];
      for (const Instruction* moved : {chain[i], &module_.Def(tile)}) {
        Move(*moved, {anchor->block, {anchor->position, -++moves_made_}});
      }
      gathered_.insert(tile);
    }
  }

  bool MayGather(Id tile) const {
    const auto load = analysis::ViewAccess(module_, module_.Def(tile));
    return freedom_.read_only_tiles || !load || !ReadsUnwrittenDescriptor(analyses_, *load);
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
    const Schedule::Slot from = schedule_.SlotOf(first);
    const analysis::Span between{static_cast<std::uint32_t>(from.order.position), second.position};
    return (freedom_.past_branches && from.block != second.block) ||
           analyses_.events().FindBarrier(Scope::kSubgroup, {&between, 1}) != nullptr;
  }

  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  std::span<const Reuse> reuses_;
  std::unordered_map<Id, Id> tiles_;
  std::unordered_map<Id, Users> users_;
  std::set<Id> gathered_;
  Schedule schedule_;
  std::int64_t moves_made_ = 0;
  Freedom freedom_{};
};

}  // namespace

Schedule PlanSchedule(FunctionAnalyses& analyses, std::span<const Reuse> reuses, Freedom freedom) {
  return Scheduler(analyses, reuses).Plan(freedom);
}

}  // namespace coopt::passes
