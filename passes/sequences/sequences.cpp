// Where an inner loop loads the same sequence of tiles on each trip of an outer one, loads them
// once into an array. The trip count may be an expression of specialization constants: the array is
// sized by the same expression, and the driver's own unrolling turns it into registers.
//
//   for (row ...)                          kept = min(N, limit)
//     for (j = 0; j < N; ++j)              for (j = 0; j < kept; ++j) cache[j] = load(b(j))
//       use(load(b(j)))                    for (row ...)
//                                            for (j = 0; j < N; ++j)
//                                              use(j < kept ? cache[j] : load(b(j)))
//
// Each address depends on the inner counter and on invariants alone, and Interference::Throughout
// shows that the outer loop leaves the tiles as they were. The inner loop has one exit and loads on
// every trip, so under the guard of the outer loop's first trip, it would have made each of these
// loads anyway.
//
// A tile of shared memory at a constant place is preloaded instead, with no guard, though the loop
// may never want it. That is harmless if it lies within its array, which is tested, and if no write
// can race with it, which Interference::Unasked shows. Where the test fails, the load stays.

#include <set>

#include "passes/cost/budget.hpp"
#include "passes/cost/habits.hpp"
#include "passes/cost/traffic.hpp"
#include "passes/passes.hpp"
#include "passes/sequences/constant_tile.hpp"
#include "passes/support/preheader.hpp"
#include "src/analysis/induction.hpp"
#include "src/analysis/rounding.hpp"
#include "src/ir/constant_builder.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::Counter;

constexpr Reason kCached{"sequence-cached",
                         "loaded this sequence of tiles once, ahead of the loop that repeats it"};
constexpr Reason kPreloaded{
    "sequence-preloaded",
    "loaded this sequence of shared tiles once, ahead of the loop that may repeat it"};
constexpr Reason kNotCounted{
    "unknown-trip-count",
    "an outer loop repeats this sequence of tiles, but constants and specialization constants do "
    "not decide its length; write the inner loop as `i < N` with a constant start and step"};
constexpr Reason kKeptRolled{"dont-unroll",
                             "an outer loop repeats this sequence of tiles, but the inner one is "
                             "marked DontUnroll, so an array of them would live in memory"};
constexpr Reason kMayBeCutShort{
    "not-sure-to-run",
    "an outer loop repeats this sequence of tiles, but its first trip is not "
    "sure to load them all"};

// More tiles than this fit in no register file.
constexpr std::uint32_t kMaxKept = 64;

// The phis of `inner` that the load's operands depend on. Empty if they depend on anything else
// that changes within the outer loop, or by way of a float, which a copy may round differently.
std::optional<std::set<const Instruction*>> InnerPhisBehind(const ir::Module& module,
                                                            const Instruction& load,
                                                            const Loop& inner,
                                                            const FirstTrip& outer) {
  std::set<const Instruction*> phis;
  std::set<Id> seen;
  for (std::vector<const Instruction*> pending = {&load}; !pending.empty();) {
    const Instruction& user = *pending.back();
    pending.pop_back();
    for (const ir::Operand& operand : user.operands) {
      if (!operand.is_id) continue;
      const Instruction& value = module.Def(operand.word);
      if (analysis::IsFloatType(module, value.type)) return std::nullopt;
      if (outer.IsInvariant(operand.word) || !seen.insert(operand.word).second) continue;
      if (analysis::RecurrenceOf(inner, value)) {
        phis.insert(&value);
      } else if (analysis::BehaviorOf(module, value) == analysis::Behavior::kPure &&
                 ir::MatrixTypeUsedBy(module, value) == nullptr) {
        pending.push_back(&value);
      } else {
        return std::nullopt;
      }
    }
  }
  return phis;
}

// Never more than the loop runs. Wrap-around and a step of zero only make it run longer.
ir::ConstantBuilder::Value TripCount(ir::ConstantBuilder& constants, const Counter& counter) {
  const auto first = constants.Of(counter.first);
  const auto bound = constants.Of(counter.bound);
  const auto step = constants.Max(constants.Of(counter.step), constants.Uint(1));
  const auto one = constants.Uint(1);
  const auto count = step.id == one.id ? bound - first : (bound - first - one) / step + one;
  return constants.Select(constants.Less(first, bound, counter.is_signed), count,
                          constants.Uint(0));
}

// Whether each trip of the loop gets to the block, or constants decide that.
bool RunsAsConstantsDecide(const ir::Module& module, const analysis::Cfg& cfg, const Block& block,
                           const Loop& loop, const Counter& counter) {
  const Block* at = &block;
  for (const auto* around = cfg.ConstructOf(block); around != &loop; around = around->parent) {
    const Instruction& branch = around->header->terminator();
    if (around->header != at &&
        (!branch.Is(Op::OpBranchConditional) ||
         !FollowsFromConstants(module, branch[ir::kCondition], *counter.phi))) {
      return false;
    }
    at = around->header;
  }
  return cfg.RunsEveryTrip(*at, loop);
}

// Whether it is the load that ReadFromCache leaves for the tiles that are not kept.
bool StandsInForCache(const ir::Module& module, const analysis::Cfg& cfg, const Instruction& load) {
  const auto next = cfg.Successors(*load.block);
  return next.size() == 1 && std::ranges::any_of(next[0]->phis(), [&](const Instruction* phi) {
           return ir::IncomingValue(*phi, load.block->label) == load.result &&
                  std::ranges::any_of(phi->operands, [&](const ir::Operand& other) {
                    return module.Def(other.word).Is(Op::OpLoad);
                  });
         });
}

struct Plan {
  Preheader preheader;
  const Loop* inner;
  Counter counter;
  Guard guard;
  std::vector<Instruction*> loads;
  std::vector<ConstantTile> preloaded;  // One for each load, or none.
  bool is_entered_together = false;
  Id kept = 0;  // A constant: for how many trips the tiles are kept.
};

// For one inner loop, and the loop around it.
class SequencePlanner {
 public:
  SequencePlanner(Context& context, FunctionAnalyses& analyses, const Loop& inner,
                  const Loop& outer)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        inner_(inner),
        outer_(outer),
        first_trip_(analyses, outer),
        counter_(CounterOf(module_, cfg_, inner)) {}

  std::optional<Plan> Run(std::span<Instruction* const> candidates, RegisterBudget& budget) {
    std::vector<Instruction*> loads;
    std::ranges::copy_if(candidates, std::back_inserter(loads),
                         [&](Instruction* load) { return IsRepeated(*load); });
    if (loads.empty()) return std::nullopt;
    // The tiles leave the guard in an array, so it needs no matrix phi.
    const std::optional<Guard> guard = first_trip_.GuardOf(*inner_.header, Scope::kInvocation);
    const auto is_sure = [&](const Instruction* load) {
      return guard && cfg_.RunsEveryTrip(*load->block, inner_) &&
             cfg_.Dominates(*counter_->body, *load->block);
    };
    const bool are_all_sure = std::ranges::all_of(loads, is_sure);
    Plan plan = {Preheader(analyses_, outer_), &inner_, *counter_};
    // Drivers take a 16-bit tile apart for the phi behind a guard, so preloading comes first.
    if (!are_all_sure || !guard->empty()) ChoosePreloads(loads, plan);
    if (plan.loads.size() < static_cast<std::size_t>(std::ranges::count_if(loads, is_sure))) {
      plan.loads.clear();
      plan.preloaded.clear();
      std::ranges::copy_if(loads, std::back_inserter(plan.loads), is_sure);
      plan.guard = *guard;
    }
    for (const Instruction* load : loads) {
      if (std::ranges::count(plan.loads, load) == 0)
        context_.Missed(kMayBeCutShort, load, outer_.header->merge());
    }
    std::erase_if(plan.loads, [&](Instruction* load) {
      return CostsCopiesIfKept(context_, analyses_, outer_, plan.guard,
                               *analysis::ViewAccess(module_, *load));
    });
    const bool is_wanted = std::ranges::all_of(plan.loads, is_sure) || IsOnlyBoundsChecked();
    if (plan.loads.empty() || !ChooseLength(plan, budget, is_wanted) || !SavesEnough(plan) ||
        !IsPermitted(plan)) {
      return std::nullopt;
    }
    plan.is_entered_together = std::ranges::all_of(plan.loads, [&](const Instruction* load) {
      return analyses_.uniformity().OfExit(*outer_.entry) >=
             analysis::MatrixScope(module_, module_.Def(load->type));
    });
    return plan;
  }

 private:
  // Whether each trip of the outer loop has it load the same counted sequence, if any.
  bool IsRepeated(Instruction& load) {
    if (!cfg_.RunsEveryTrip(*load.block, inner_) &&
        (!counter_ || !RunsAsConstantsDecide(module_, cfg_, *load.block, inner_, *counter_) ||
         StandsInForCache(module_, cfg_, load))) {
      return false;
    }
    const auto phis = InnerPhisBehind(module_, load, inner_, first_trip_);
    const auto starts_alike = [&](const Instruction* phi) {
      return first_trip_.IsInvariant(analysis::RecurrenceOf(inner_, *phi)->first);
    };
    if (!phis || phis->empty() || !std::ranges::all_of(*phis, starts_alike)) return false;

    if (const auto conflict =
            analyses_.interference().Throughout(*analysis::ViewAccess(module_, load), outer_)) {
      context_.Missed(*conflict, load);
    } else if (!counter_ || *phis != std::set{counter_->phi}) {
      context_.Missed(kNotCounted, &load, inner_.header->merge());
    } else if (HasLoopControl(inner_, spv::LoopControlMask::DontUnroll)) {
      context_.Missed(kKeptRolled, &load, inner_.header->merge());
    } else {
      return true;
    }
    return false;
  }

  void ChoosePreloads(std::span<Instruction* const> loads, Plan& plan) {
    for (Instruction* load : loads) {
      const std::optional<ConstantTile> tile = AsConstantTile(module_, *load, *counter_);
      // The test of the last trip would load one tile more.
      if (!tile || !cfg_.Dominates(*counter_->body, *load->block) ||
          analyses_.interference().Unasked(*analysis::ViewAccess(module_, *load), *outer_.entry)) {
        continue;
      }
      plan.loads.push_back(load);
      plan.preloaded.push_back(*tile);
    }
  }

  // Whether the outer loop is counted, and nothing but tests of bounds keeps it from the inner one.
  bool IsOnlyBoundsChecked() const {
    if (!CounterOf(module_, cfg_, outer_)) return false;
    const Block* at = inner_.header;
    for (const auto* around = inner_.parent; around != &outer_; around = around->parent) {
      const Instruction& branch = around->header->terminator();
      if (!branch.Is(Op::OpBranchConditional) ||
          !analysis::ComparisonOf(module_, branch[ir::kCondition], true))
        return false;
      at = around->header;
    }
    return cfg_.RunsEveryTrip(*at, outer_);
  }

  // Returns false if it is sure to be 0. What may not be wanted must cost no occupancy, and is kept
  // whole or not at all.
  bool ChooseLength(Plan& plan, RegisterBudget& budget, bool is_wanted) {
    ir::ConstantBuilder constants(module_);
    const auto none = constants.Uint(0);
    auto wanted = TripCount(constants, *counter_);
    if (const std::optional<Counter> repeats = CounterOf(module_, cfg_, outer_)) {
      wanted = constants.Select(constants.Less(constants.Uint(1), TripCount(constants, *repeats)),
                                wanted, none);
      if (wanted.id != none.id && PartsBarriers(context_, analyses_, outer_, *plan.loads[0]))
        return false;
    }
    if (wanted.id == none.id) return false;
    const auto room = constants.Of(budget.RoomForTiles(outer_, plan.loads, kMaxKept, is_wanted));
    plan.kept = (is_wanted ? constants.Min(wanted, room)
                           : constants.Select(constants.Less(room, wanted), none, wanted))
                    .id;
    if (room.id != none.id && plan.kept != none.id) return true;
    for (const Instruction* load : plan.loads)
      context_.Missed(kNoRegisters, load, outer_.header->merge());
    return false;
  }

  // Where the driver chooses how many tiles are kept, we cannot tell what that saves.
  bool SavesEnough(const Plan& plan) {
    const auto kept = ir::ConstantValue(module_, plan.kept);
    if (!kept || !AsksForSavings(context_)) return true;
    const Loop* rolled = RolledLoopFrom(analyses_, &outer_);
    const std::uint64_t runs = rolled == &outer_
                                   ? 1
                                   : RunsPerTrip(analyses_, *outer_.latch, rolled) -
                                         RunsPerTrip(analyses_, *outer_.entry, rolled);
    std::vector<SavingJudge::Saving> savings;
    savings.reserve(plan.loads.size());
    for (Instruction* load : plan.loads) savings.push_back({load, *kept * runs});
    return SavingJudge(context_, analyses_).IsEnough(rolled, savings);
  }

  bool IsPermitted(Plan& plan) {
    const Reason& reason = plan.preloaded.empty() ? kCached : kPreloaded;
    const auto is_permitted = [&](const Instruction* load) {
      return context_.Permit(reason, load);
    };
    plan.loads.erase(std::ranges::find_if_not(plan.loads, is_permitted), plan.loads.end());
    return !plan.loads.empty();
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  ir::Module& module_;
  const analysis::Cfg& cfg_;
  const Loop& inner_;
  const Loop& outer_;
  FirstTrip first_trip_;
  const std::optional<Counter> counter_;
};

// A phi that counts the inner loop's trips from 0.
Id TripIndex(ir::Module& module, const Loop& inner, const Counter& counter) {
  if (ir::ConstantValue(module, counter.first) == 0 &&
      ir::ConstantValue(module, counter.step) == 1) {
    return counter.phi->result;
  }
  const Id type = ir::UintType(module);
  const Id index = module.NewId();
  const Id next = ir::Builder::BeforeExit(module, *inner.latch)
                      .Value(Op::OpIAdd, type, {Ref(index), Ref(ir::UintConstant(module, 1))});
  ir::Builder::AfterPhis(module, *inner.header)
      .Insert(module.Create(Op::OpPhi, type, index,
                            {Ref(ir::UintConstant(module, 0)), Ref(inner.entry->label), Ref(next),
                             Ref(inner.latch->label)}));
  return index;
}

void ReadFromCache(ir::Module& module, ir::Function& function, Instruction& load, Id cache,
                   Id index, Id kept, const ConstantTile* preloaded) {
  const auto test = [&](Op opcode, Id left, Id right) {
    return ir::Builder::Before(module, load)
        .Value(opcode, ir::BoolType(module), {Ref(left), Ref(right)});
  };
  Id is_kept = test(Op::OpULessThan, index, kept);
  if (preloaded != nullptr) {
    is_kept = test(Op::OpLogicalAnd, is_kept,
                   IsSafeToLoad(module, ir::Builder::Before(module, load), *preloaded));
  }
  const ir::Diamond choice = ir::InsertDiamond(module, function, load, is_kept);
  ir::Builder hit = ir::Builder::BeforeExit(module, *choice.taken);
  const Id slot = hit.Value(Op::OpAccessChain, ir::FunctionPointerType(module, load.type),
                            {Ref(cache), Ref(index)});
  const Id cached = hit.Value(Op::OpLoad, load.type, {Ref(slot)});
  const Id loaded =
      ir::Builder::BeforeExit(module, *choice.otherwise).Insert(module.Clone(load)).result;
  ir::Rewrite(module, load, Op::OpPhi,
              {Ref(cached), Ref(choice.taken->label), Ref(loaded), Ref(choice.otherwise->label)});
}

void StoreInSlot(ir::Module& module, ir::Builder builder, Id cache, Id index, Id tile) {
  const Id slot =
      builder.Value(Op::OpAccessChain, ir::FunctionPointerType(module, module.Def(tile).type),
                    {Ref(cache), Ref(index)});
  builder.Effect(Op::OpStore, {Ref(slot), Ref(tile)});
}

void AddCache(ir::Module& module, ir::Function& function, Plan& plan) {
  const Counter& counter = plan.counter;
  ir::ConstantBuilder constants(module);
  const auto kept = constants.Of(plan.kept);
  const Id length = constants.Max(kept, constants.Uint(1)).id;
  const Id trip = TripIndex(module, *plan.inner, counter);

  Preheader& preheader = plan.preheader;
  std::vector<Id> caches;
  for (const Instruction* load : plan.loads) {
    const Id array = module.Intern(Op::OpTypeArray, 0, {Ref(load->type), Ref(length)});
    caches.push_back(ir::AddVariable(module, function, array));
    // Where the guard fails, the cache would seem to live on from an earlier run of the loop. It
    // would need phis all around, and could not be promoted if one of those joins may diverge.
    if (plan.guard.empty() || !plan.is_entered_together) continue;
    for (std::uint32_t i = 0; i < ir::ConstantValue(module, length).value_or(0); ++i) {
      StoreInSlot(module, preheader.Here(), caches.back(), ir::UintConstant(module, i),
                  ir::Undef(module, load->type));
    }
  }
  preheader.Enter(plan.guard);
  const Id index = preheader.BeginLoop(kept.id);
  const Id type = counter.phi->type;
  const Id offset = preheader.Here().Value(Op::OpIMul, type, {Ref(index), Ref(counter.step)});
  preheader.Substitute(counter.phi->result,
                       preheader.Here().Value(Op::OpIAdd, type, {Ref(counter.first), Ref(offset)}));
  for (std::size_t i = 0; i < caches.size(); ++i) {
    if (!plan.preloaded.empty()) {
      ConstantTile place = plan.preloaded[i];
      for (Id* value : {&place.index, &place.stride}) *value = preheader.Compute(*value);
      preheader.Enter({{IsSafeToLoad(module, preheader.Here(), place), true}});
    }
    const Id tile = preheader.Compute(plan.loads[i]->result);
    StoreInSlot(module, preheader.Here(), caches[i], index, tile);
    if (!plan.preloaded.empty()) preheader.Close();
  }
  preheader.Close();
  preheader.Leave({});
  for (std::size_t i = 0; i < caches.size(); ++i) {
    ReadFromCache(module, function, *plan.loads[i], caches[i], trip, kept.id,
                  plan.preloaded.empty() ? nullptr : &plan.preloaded[i]);
  }
}

std::vector<Plan> PlanCaches(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  // Deeper loops come first: they repeat more often, and hold their tiles for less long.
  std::map<std::pair<int, std::uint32_t>, std::vector<Instruction*>> candidates;
  for (Instruction* load : cfg.instructions()) {
    const Loop* inner =
        load->Is(Op::OpCooperativeMatrixLoadKHR) ? cfg.LoopOf(*load->block) : nullptr;
    if (inner != nullptr && inner->entry != nullptr && cfg.IsReachable(*inner->latch)) {
      candidates[{-static_cast<int>(inner->loop_depth), inner->index}].push_back(load);
    }
  }

  RegisterBudget budget(context, analyses);
  std::vector<Plan> plans;
  std::map<std::uint32_t, std::uint32_t> planned;  // The ends of loops, and their beginnings.
  for (const auto& [rank, loads] : candidates) {
    const Loop& inner = cfg.constructs()[rank.second];
    const Loop* outer = RepeatingLoopOf(cfg, *inner.entry);
    if (outer == nullptr || outer->entry == nullptr) continue;
    const auto next = planned.upper_bound(outer->span.begin);
    if (next != planned.end() && next->second < outer->span.end) continue;
    if (std::optional<Plan> plan =
            SequencePlanner(context, analyses, inner, *outer).Run(loads, budget)) {
      plans.push_back(std::move(*plan));
      planned[outer->span.end] = outer->span.begin;
    }
  }
  return plans;
}

void AddCaches(FunctionAnalyses& analyses, std::vector<Plan>& plans) {
  for (Plan& plan : plans) AddCache(analyses.module(), analyses.function(), plan);
}

}  // namespace

void CacheSequences(FunctionSteps& steps) {
  steps.Run(Step{"cache sequences", PlanCaches, AddCaches});
}

}  // namespace coopt::passes
