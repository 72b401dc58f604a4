#include "passes/carry_plan.hpp"

#include "passes/tile_sources.hpp"

namespace coopt::passes {
namespace {

using analysis::Conflict;
using analysis::MaybeConflict;
using analysis::Party;
using Tile = CarriedTile;
using Touch = analysis::MemoryEvents::Kind;

constexpr Reason kNoFirstValue{
    "not-sure-to-run",
    "the tile cannot be loaded ahead of the loop, as a later trip may be the first to load it; "
    "store it before the loop, or move its load above the branches before it"};
constexpr Reason kDivergentExit{
    "divergent-exit",
    "invocations may enter or leave the loop apart, so there is no place "
    "for the load before it or the store after it"};

constexpr std::array kTouches = {Touch::kRead, Touch::kWrite};
constexpr std::size_t kMaxEarlierStores = 8;

class CarryPlanner {
 public:
  CarryPlanner(Context& context, FunctionAnalyses& analyses, const Loop& loop)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        interference_(analyses.interference()),
        loop_(loop),
        region_{{loop.span}},
        has_barrier_(analyses.events().FindBarrier(Scope::kSubgroup, region_.spans) != nullptr) {
    exits_.push_back(loop.merge->instructions[loop.merge->phis().size()]);
    for (const Block* block :
         cfg_.blocks().subspan(loop.header->index, loop.merge->index - loop.header->index)) {
      Instruction& last = block->terminator();
      if (last.Is(Op::OpReturn) || last.Is(Op::OpReturnValue)) exits_.push_back(&last);
    }
  }

  const std::vector<Instruction*>& exits() const { return exits_; }

  // `all` are the function's accesses to one place.
  std::optional<Tile> Plan(std::span<Instruction* const> all) {
    Tile tile;
    const std::span<Instruction* const> inside = AccessesIn(loop_, all);
    tile.accesses.assign(inside.begin(), inside.end());
    tile.store = View(**std::ranges::find_if(
        tile.accesses, [](const Instruction* each) { return analysis::IsMatrixStore(*each); }));
    const Instruction& store = *tile.store.instruction;
    MaybeConflict conflict = FindConflictInLoop(tile);
    if (!conflict && !first_trip_) first_trip_.emplace(analyses_, loop_);
    for (std::size_t i = 0; i < store.operands.size() && !conflict; ++i) {
      if (i != 1 && store.operands[i].is_id && !first_trip_->IsInvariant(store[i]))
        return std::nullopt;
    }

    const Reason* reason = conflict ? nullptr : WhyAccessesDiffer(tile);
    if (!conflict && reason == nullptr) reason = PlanEntry(tile, all);
    if (!conflict && reason == nullptr) conflict = PlanBarriers(tile);
    if (conflict) context_.Missed(*conflict, store);
    if (reason != nullptr) context_.Missed(*reason, &store, loop_.header->merge());
    if (conflict || reason != nullptr) return std::nullopt;
    tile.always_store = tile.stored_before && IsOursAlone(tile);
    return tile;
  }

 private:
  Access View(Instruction& instruction) const {
    return *analysis::ViewAccess(module_, instruction);
  }
  Point Entry() const { return Point::End(*loop_.entry); }

  MaybeConflict FindConflictInLoop(const Tile& tile) {
    for (Instruction* instruction : tile.accesses) {
      if (View(*instruction).is_volatile()) return Conflict{Conflict::Kind::kVolatile, instruction};
    }
    if (const Instruction* fence = analyses_.events().FindFence(region_.spans)) {
      return Conflict{Conflict::Kind::kFence, fence};
    }
    MaybeConflict conflict;
    for (Instruction* own : OnePerBlock(tile)) {
      for (const Touch touch : kTouches) {
        if (conflict) return conflict;
        conflict = interference_.FindOverlap(View(*own), touch, Party::kSameSubgroup, region_,
                                             loop_.span.begin, tile.accesses);
        if (!conflict && MeetsOthers(tile)) {
          conflict = interference_.FindOverlap(View(*own), touch, Party::kOtherSubgroup, region_,
                                               loop_.span.begin);
        }
      }
    }
    return conflict;
  }

  // What is known of an address depends on the conditions around the access, so each block counts.
  static std::vector<Instruction*> OnePerBlock(const Tile& tile) {
    std::vector<Instruction*> some = tile.accesses;
    some.erase(std::ranges::unique(some, {}, &Instruction::block).begin(), some.end());
    return some;
  }

  bool MeetsOthers(const Tile& tile) const {
    return interference_.MeetsOtherSubgroups(tile.store, region_);
  }

  const Reason* WhyAccessesDiffer(const Tile& tile) {
    for (Instruction* instruction : tile.accesses) {
      const Access access = View(*instruction);
      const Reason* reason = access.is_store
                                 ? WhyNotSameOperands(analyses_, tile.store, access)
                                 : WhyNotSource(context_, analyses_, tile.store, access);
      if (reason != nullptr) return reason;
    }
    return nullptr;
  }

  const Reason* PlanEntry(Tile& tile, std::span<Instruction* const> all) {
    const Scope scope = analysis::MatrixScope(module_, module_.Def(tile.store.type));
    const analysis::Uniformity& uniformity = analyses_.uniformity();
    const auto is_apart = [&](const Instruction* exit) {
      return uniformity.OfBlock(*exit->block) < scope;
    };
    if (uniformity.OfExit(*loop_.entry) < scope || std::ranges::any_of(exits_, is_apart) ||
        cfg_.HeadedBy(*loop_.merge) != nullptr) {
      return &kDivergentExit;
    }

    tile.stored_before = FindStoreBefore(tile, all);
    if (tile.stored_before) return nullptr;
    // Every load must follow a store in the same trip, or one load that can be made ahead.
    std::vector<const Instruction*> covering;
    for (Instruction* instruction : tile.accesses) {
      const bool is_covered = std::ranges::any_of(
          covering, [&](const Instruction* each) { return cfg_.Dominates(*each, *instruction); });
      if (is_covered) continue;
      covering.push_back(instruction);
      if (analysis::IsMatrixStore(*instruction)) continue;
      std::optional<Guard> guard = first_trip_->GuardOf(*instruction->block, scope);
      const auto is_invariant = [&](const ir::Operand& operand) {
        return !operand.is_id || first_trip_->IsInvariant(operand.word);
      };
      if (tile.load || !guard || !std::ranges::all_of(instruction->operands, is_invariant)) {
        return &kNoFirstValue;
      }
      tile.load = View(*instruction);
      tile.guard = std::move(*guard);
    }
    return nullptr;
  }

  std::optional<Access> FindStoreBefore(const Tile& tile, std::span<Instruction* const> all) {
    const auto first_inside = AccessesIn(loop_, all).begin();
    for (auto at = first_inside;
         at != all.begin() && first_inside - at < std::ptrdiff_t{kMaxEarlierStores};) {
      const Access earlier = View(**--at);
      if (!earlier.is_store || !cfg_.Dominates(*earlier.instruction->block, *loop_.entry)) continue;
      const bool is_intact = WhyNotSameOperands(analyses_, earlier, tile.store) == nullptr &&
                             WhyStoreIsNotReadBack(context_, analyses_, earlier) == nullptr &&
                             !interference_.Between(earlier, earlier, Entry());
      return is_intact ? std::optional(earlier) : std::nullopt;
    }
    return std::nullopt;
  }

  MaybeConflict PlanBarriers(Tile& tile) {
    if (!has_barrier_) return std::nullopt;
    const auto needs_barrier = [](const MaybeConflict& conflict, bool& barrier) {
      const bool curable = conflict && conflict->kind != Conflict::Kind::kFence;
      barrier |= curable;
      return curable ? std::nullopt : conflict;
    };
    for (Instruction* instruction : OnePerBlock(tile)) {
      const Access own = View(*instruction);
      MaybeConflict conflict;
      if (tile.load) {
        conflict = needs_barrier(
            interference_.FindUnorderedBefore(own, Touch::kWrite, Party::kSameSubgroup, Entry()),
            tile.barrier_before);
      }
      if (!conflict && MeetsOthers(tile)) {
        conflict =
            interference_.FindUnorderedBefore(own, Touch::kWrite, Party::kOtherSubgroup, Entry());
      }
      for (const Instruction* exit : exits_) {
        for (const Touch touch : kTouches) {
          if (conflict) return conflict;
          const Point point = Point::Before(*exit);
          conflict = needs_barrier(
              interference_.FindUnorderedAfter(own, touch, Party::kSameSubgroup, point),
              tile.barrier_after);
          if (!conflict && MeetsOthers(tile)) {
            conflict = interference_.FindUnorderedAfter(own, touch, Party::kOtherSubgroup, point);
          }
        }
      }
      if (conflict) return conflict;
    }
    return std::nullopt;
  }

  // Whether a store after the loop is harmless even if the loop made none. It repeats the store
  // before the loop then, so it only must not race with that one, or with what came after it.
  bool IsOursAlone(Tile& tile) {
    const Access& store = *tile.stored_before;
    const analysis::Span since = analyses_.paths().Hull(Point::After(*store.instruction), Entry());
    // Subgroups that go round the loop are in code that no path to or from it shows.
    if (analyses_.uniformity().OfExit(*loop_.entry) != Scope::kWorkgroup &&
        analyses_.events().FindBarrier(Scope::kWorkgroup, {&since, 1}) != nullptr) {
      return false;
    }
    for (const Touch touch : kTouches) {
      if (interference_.FindOverlap(store, touch, Party::kOtherSubgroup, region_,
                                    loop_.span.begin) ||
          interference_.FindUnorderedBefore(store, touch, Party::kOtherSubgroup, Entry()) ||
          interference_.FindUnorderedBefore(store, touch, Party::kSameSubgroup, Entry())) {
        return false;
      }
      for (const Instruction* exit : exits_) {
        if (interference_.FindUnorderedAfter(store, touch, Party::kOtherSubgroup,
                                             Point::Before(*exit))) {
          return false;
        }
      }
      if (interference_.FindOverlap(store, touch, Party::kSameSubgroup, region_, loop_.span.begin,
                                    tile.accesses)) {
        return false;
      }
    }
    // The barrier that followed the first store must follow its repetition too.
    tile.barrier_after |= analyses_.events().FindBarrier(Scope::kSubgroup, {&since, 1}) != nullptr;
    return true;
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  analysis::Interference& interference_;
  const Loop& loop_;
  analysis::Region region_;
  std::optional<FirstTrip> first_trip_;
  bool has_barrier_;
  std::vector<Instruction*> exits_;
};

}  // namespace

CarryPlan PlanCarrying(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                       std::span<const std::vector<Instruction*>* const> places) {
  CarryPlanner planner(context, analyses, loop);
  CarryPlan plan{planner.exits(), {}};
  for (const std::vector<Instruction*>* accesses : places) {
    if (std::optional<Tile> tile = planner.Plan(*accesses)) plan.tiles.push_back(std::move(*tile));
  }
  return plan;
}

}  // namespace coopt::passes
