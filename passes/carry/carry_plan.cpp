#include "passes/carry/carry_plan.hpp"

#include <set>

#include "passes/support/tile_sources.hpp"

namespace coopt::passes {
namespace {

using analysis::Conflict;
using analysis::FirstTrip;
using analysis::Guard;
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
constexpr Reason kBarrierApart{
    "divergent-exit",
    "the moved accesses would need a barrier where only some subgroups may go, and some drivers "
    "miscompile that"};
constexpr Reason kAddressFromBuffer{
    "address-read-in-loop",
    "the tile's address is read from a buffer in the loop, and would be read again after it; read "
    "it before the loop"};
constexpr Reason kTooManyExits{"growth-limit",
                               "the loop stores many tiles and has many returns, and each would "
                               "need a store of each; leave it by `break`"};

constexpr std::array kTouches = {Touch::kRead, Touch::kWrite};
constexpr std::size_t kMaxEarlierStores = 8;
// The final stores may be this many times the tiles and exits together.
constexpr std::size_t kMaxFinalStoresEach = 4;

class CarryPlanner {
 public:
  CarryPlanner(Context& context, FunctionAnalyses& analyses, const Loop& loop,
               const PlannedBarrier& planned)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        interference_(analyses.interference()),
        loop_(loop),
        planned_(planned),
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
  analysis::Grounds grounds() const { return grounds_; }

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
      if (i != ir::kStored && store.operands[i].is_id && !first_trip_->IsInvariant(store[i]))
        return std::nullopt;
    }

    const Reason* reason = conflict ? nullptr : WhyAccessesDiffer(tile);
    if (!conflict && reason == nullptr && ReadsBufferForAddress(store))
      reason = &kAddressFromBuffer;
    if (!conflict && reason == nullptr) reason = PlanEntry(tile, all);
    if (!conflict && reason == nullptr) conflict = PlanBarriers(tile);
    if (!conflict && (tile.barrier_before || tile.barrier_after) && !IsWorkgroupTogether())
      reason = &kBarrierApart;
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

  // Lavapipe abandons a subgroup that meets more barriers than its neighbor.
  bool IsWorkgroupTogether() const {
    const analysis::Uniformity& uniformity = analyses_.uniformity();
    return uniformity.OfExit(*loop_.entry) == Scope::kWorkgroup &&
           std::ranges::all_of(exits_, [&](const Instruction* exit) {
             return uniformity.OfBlock(*exit->block) == Scope::kWorkgroup;
           });
  }

  // With distinct bindings, a uniform block counts as constant.
  bool PointsToBuffer(Id pointer) const {
    return analyses_.effects().RootOf(pointer).space == analysis::Space::kBuffer ||
           ir::StorageOf(module_.TypeOf(pointer)) == spv::StorageClass::Uniform;
  }

  // The final store computes its address anew. No buffer's load may be repeated later: a kernel
  // that works in place counts on having read before it writes, whatever is assumed of its
  // bindings.
  bool ReadsBufferForAddress(const Instruction& store) const {
    std::vector<Id> pending;
    const auto need_operands = [&](const Instruction& user) {
      for (std::size_t i = 0; i < user.operands.size(); ++i) {
        if (user.operands[i].is_id && (&user != &store || i != ir::kStored))
          pending.push_back(user[i]);
      }
    };
    need_operands(store);
    for (std::set<Id> seen; !pending.empty();) {
      const Instruction& value = module_.Def(pending.back());
      pending.pop_back();
      if (value.type == 0 || !loop_.Contains(value) || !seen.insert(value.result).second) continue;
      if (value.Is(Op::OpLoad) && PointsToBuffer(value[ir::kPointer])) return true;
      need_operands(value);
      if (const auto choice = analysis::ChoiceOf(module_, cfg_, value))
        pending.push_back(choice->condition);
    }
    return false;
  }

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
                             !interference_.Between(earlier, earlier, Entry(), &grounds_);
      return is_intact ? std::optional(earlier) : std::nullopt;
    }
    return std::nullopt;
  }

  // An access by `party` that no barrier separates from the loop's entry, or from one of its exits.
  MaybeConflict BeforeEntry(const Access& own, Touch touch, Party party) {
    const bool is_ordered =
        party == Party::kSameSubgroup &&
        std::ranges::count(planned_.spaces, analyses_.effects().RootOf(own).space) != 0;
    return interference_.FindUnorderedBefore(own, touch, party, Entry(), &grounds_,
                                             is_ordered ? planned_.point : Point());
  }
  MaybeConflict AfterExit(const Access& own, Touch touch, Party party, const Instruction& exit) {
    return interference_.FindUnorderedAfter(own, touch, party, Point::Before(exit), &grounds_);
  }

  // The loop's barriers stood between the tile's accesses and the code around the loop, and will no
  // longer. A barrier of ours makes up for that within the subgroup. Between subgroups nothing can,
  // since not all of them need come here; nor against a fence, whose partner may be anywhere.
  MaybeConflict PlanBarriers(Tile& tile) {
    if (!has_barrier_) return std::nullopt;
    for (Instruction* instruction : OnePerBlock(tile)) {
      const Access own = View(*instruction);
      if (const MaybeConflict race = OrderFirstValue(tile, own)) return race;
      for (const Instruction* exit : exits_) {
        if (const MaybeConflict race = OrderFinalStore(tile, own, *exit)) return race;
      }
    }
    return std::nullopt;
  }

  // With a barrier of ours, all that is left to find within the subgroup is a fence.
  bool IsSettledBy(bool has_barrier) const {
    return has_barrier && !analyses_.events().has_fence();
  }

  // The race to rule out: a write before the loop is still on its way when the first value is
  // taken.
  MaybeConflict OrderFirstValue(Tile& tile, const Access& own) {
    if (tile.load && !IsSettledBy(tile.barrier_before)) {
      const MaybeConflict own_write = BeforeEntry(own, Touch::kWrite, Party::kSameSubgroup);
      if (own_write && own_write->kind == Conflict::Kind::kFence) return own_write;
      if (own_write) tile.barrier_before = true;
    }
    return MeetsOthers(tile) ? BeforeEntry(own, Touch::kWrite, Party::kOtherSubgroup)
                             : std::nullopt;
  }

  // The races to rule out: a read after the loop misses the final store, or a write is overtaken by
  // it.
  MaybeConflict OrderFinalStore(Tile& tile, const Access& own, const Instruction& exit) {
    for (const Touch touch : kTouches) {
      if (!IsSettledBy(tile.barrier_after)) {
        const MaybeConflict own_access = AfterExit(own, touch, Party::kSameSubgroup, exit);
        if (own_access && own_access->kind == Conflict::Kind::kFence) return own_access;
        if (own_access) tile.barrier_after = true;
      }
      if (!MeetsOthers(tile)) continue;
      if (const MaybeConflict race = AfterExit(own, touch, Party::kOtherSubgroup, exit))
        return race;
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
          BeforeEntry(store, touch, Party::kOtherSubgroup) ||
          BeforeEntry(store, touch, Party::kSameSubgroup)) {
        return false;
      }
      for (const Instruction* exit : exits_) {
        if (AfterExit(store, touch, Party::kOtherSubgroup, *exit)) {
          return false;
        }
      }
      if (interference_.FindOverlap(store, touch, Party::kSameSubgroup, region_, loop_.span.begin,
                                    tile.accesses)) {
        return false;
      }
    }
    // The barrier that followed the first store must follow its repetition too.
    if (analyses_.events().FindBarrier(Scope::kSubgroup, {&since, 1}) == nullptr) return true;
    if (!IsWorkgroupTogether()) return false;
    tile.barrier_after = true;
    return true;
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  analysis::Interference& interference_;
  const Loop& loop_;
  const PlannedBarrier& planned_;
  analysis::Region region_;
  std::optional<FirstTrip> first_trip_;
  bool has_barrier_;
  std::vector<Instruction*> exits_;
  analysis::Grounds grounds_;
};

}  // namespace

CarryPlan PlanCarrying(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                       std::span<const std::vector<Instruction*>* const> places,
                       const PlannedBarrier& planned) {
  CarryPlanner planner(context, analyses, loop, planned);
  CarryPlan plan{planner.exits()};
  const std::size_t exits = plan.exits.size();
  if (places.size() * exits > kMaxFinalStoresEach * (places.size() + exits)) {
    context.Missed(kTooManyExits, loop.header->merge(), plan.exits.back());
    return plan;
  }
  for (const std::vector<Instruction*>* accesses : places) {
    if (std::optional<Tile> tile = planner.Plan(*accesses)) plan.tiles.push_back(std::move(*tile));
  }
  plan.grounds = planner.grounds();
  return plan;
}

}  // namespace coopt::passes
