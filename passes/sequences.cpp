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

#include <set>

#include "passes/passes.hpp"
#include "passes/support/budget.hpp"
#include "passes/support/preheader.hpp"
#include "src/analysis/induction.hpp"
#include "src/ir/constant_builder.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

using analysis::Counter;

constexpr Reason kCached{"sequence-cached",
                         "loaded this sequence of tiles once, ahead of the loop that repeats it"};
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
// that changes within the outer loop.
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
      if (!operand.is_id || outer.IsInvariant(operand.word) || !seen.insert(operand.word).second)
        continue;
      const Instruction& value = module.Def(operand.word);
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

struct Plan {
  Preheader preheader;
  const Loop* inner;
  Counter counter;
  Guard guard;
  std::vector<Instruction*> loads;
  bool is_entered_together = false;
  Id room = 0;  // A constant: how many trips' tiles fit in registers.
};

std::optional<Plan> PlanFor(Context& context, FunctionAnalyses& analyses, const Loop& inner,
                            const Loop& outer, std::span<Instruction* const> candidates,
                            RegisterBudget& budget) {
  const ir::Module& module = analyses.module();
  const analysis::Cfg& cfg = analyses.cfg();
  FirstTrip first_trip(analyses, outer);
  const std::optional<Counter> counter = CounterOf(module, cfg, inner);
  std::optional<Plan> plan;
  for (Instruction* load : candidates) {
    const auto phis = InnerPhisBehind(module, *load, inner, first_trip);
    if (!phis || phis->empty()) continue;
    const auto starts_alike = [&](const Instruction* phi) {
      return first_trip.IsInvariant(analysis::RecurrenceOf(inner, *phi)->first);
    };
    if (!std::ranges::all_of(*phis, starts_alike)) continue;

    const auto conflict =
        analyses.interference().Throughout(*analysis::ViewAccess(module, *load), outer);
    // The tiles leave the guard in an array, so it needs no matrix phi.
    std::optional<Guard> guard = first_trip.GuardOf(*inner.header, Scope::kInvocation);
    if (conflict) {
      context.Missed(*conflict, *load);
    } else if (!counter || *phis != std::set{counter->phi}) {
      context.Missed(kNotCounted, load, inner.header->merge());
    } else if (HasLoopControl(inner, spv::LoopControlMask::DontUnroll)) {
      context.Missed(kKeptRolled, load, inner.header->merge());
    } else if (!guard || !cfg.Dominates(*counter->body, *load->block)) {
      context.Missed(kMayBeCutShort, load, outer.header->merge());
    } else {
      if (!plan)
        plan.emplace(Plan{Preheader(analyses, outer), &inner, *counter, std::move(*guard), {}});
      plan->loads.push_back(load);
    }
  }
  if (!plan) return plan;
  plan->is_entered_together = std::ranges::all_of(plan->loads, [&](const Instruction* load) {
    return analyses.uniformity().OfExit(*outer.entry) >=
           analysis::MatrixScope(module, module.Def(load->type));
  });
  plan->room = budget.RoomForTiles(outer, plan->loads, kMaxKept);
  if (ir::ConstantValue(module, plan->room) != 0) {
    std::erase_if(plan->loads, [&](const auto* load) { return !context.Permit(kCached, load); });
    return plan->loads.empty() ? std::nullopt : std::move(plan);
  }
  for (const Instruction* load : plan->loads)
    context.Missed(kNoRegisters, load, outer.header->merge());
  return std::nullopt;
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
                   Id index, Id kept) {
  const Id is_kept = ir::Builder::Before(module, load)
                         .Value(Op::OpULessThan, ir::BoolType(module), {Ref(index), Ref(kept)});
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
  const auto kept = constants.Min(TripCount(constants, counter), constants.Of(plan.room));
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
    const Id tile = preheader.Compute(plan.loads[i]->result);
    StoreInSlot(module, preheader.Here(), caches[i], index, tile);
  }
  preheader.EndLoop();
  preheader.Leave({});
  for (std::size_t i = 0; i < caches.size(); ++i) {
    ReadFromCache(module, function, *plan.loads[i], caches[i], trip, kept.id);
  }
}

std::vector<Plan> PlanCaches(Context& context, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  std::map<std::uint32_t, std::vector<Instruction*>> candidates;
  for (Instruction* load : cfg.instructions()) {
    const Loop* inner =
        load->Is(Op::OpCooperativeMatrixLoadKHR) ? cfg.LoopOf(*load->block) : nullptr;
    if (inner != nullptr && inner->entry != nullptr && cfg.IsReachable(*inner->latch) &&
        cfg.RunsEveryTrip(*load->block, *inner)) {
      candidates[inner->index].push_back(load);
    }
  }

  RegisterBudget budget(context, analyses);
  std::vector<Plan> plans;
  std::uint32_t planned_until = 0;
  for (const auto& [index, loads] : candidates) {
    const Loop& inner = cfg.constructs()[index];
    const Loop* outer = RepeatingLoopOf(cfg, *inner.entry);
    if (outer == nullptr || outer->entry == nullptr || outer->span.begin < planned_until) continue;
    if (std::optional<Plan> plan = PlanFor(context, analyses, inner, *outer, loads, budget)) {
      plans.push_back(std::move(*plan));
      planned_until = outer->span.end;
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
