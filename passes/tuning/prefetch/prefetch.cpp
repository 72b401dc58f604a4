// Loads the next trip's part of a buffer while this trip multiplies, and keeps it in registers.
//
//   for (k = 0; k < n; ++k) {          if (0 < n) next = src[0]
//     stage[i] = src[k]                for (k = 0; k < n; ++k) {
//     barrier                            stage[i] = next
//     sum += load(stage)                 barrier
//     barrier                            if (k + 1 < n) next = src[k + 1]
//   }                                    sum += load(stage)
//                                        barrier }
//
// Interference::Advancing shows that no write can come between their two places. The copy that
// makes them repeats every test on the way to them with the next trip's values (slice.hpp), so it
// makes exactly the loads that this trip would, and each is read back under the same tests. A load
// in an inner loop has a slot for each trip. Stores and barriers stay where they were. A trip that
// stages twice has the loads of each staging made after its own barrier.

#include <ranges>
#include <set>

#include "passes/cost/budget.hpp"
#include "passes/passes.hpp"
#include "passes/support/preheader.hpp"
#include "passes/tuning/prefetch/phases.hpp"
#include "passes/tuning/prefetch/slice.hpp"
#include "src/analysis/trip_bounds.hpp"
#include "src/ir/constants.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kPrefetched{"load-prefetched", "this load is now made one trip ahead"};
constexpr Reason kNoStagingLoop{
    "no-staging-loop",
    "no loop loads from a buffer, writes shared memory, passes a workgroup barrier and then "
    "multiplies"};
constexpr Reason kIrregularLoop{
    "irregular-loop",
    "nothing is prefetched: the loop returns, may skip its multiply-adds, has them in a continue "
    "construct, or is not run by the whole workgroup together"};
constexpr Reason kNextTripUnknown{
    "next-trip-unknown",
    "it is not prefetched: its address, or whether the next trip gets to it, cannot be computed "
    "before the multiply-adds, or depends on rounding or on memory that may change"};
constexpr Reason kMayChange{"may-change",
                            "it is not prefetched: the buffer may be written in the loop or just "
                            "before it, or the load is volatile"};
constexpr Reason kMayBePublished{
    "may-change",
    "it is not prefetched: the load is coherent, or the kernel may write the buffer and has an "
    "atomic or a memory barrier somewhere"};
constexpr Reason kUnboundedSlots{
    "unknown-trip-count",
    "it is not prefetched: a loop around it is marked DontUnroll, or no constant bounds its trips "
    "to 128; if a specialization constant sets them, --spec may"};
constexpr Reason kNoRegisterType{"opaque-member",
                                 "it is not prefetched: it loads more than numbers, or half floats "
                                 "in a module without the Float16 capability"};
constexpr Reason kTooManyRegisters{"register-pressure",
                                   "it is not prefetched: the loads ahead would take more "
                                   "registers than the target has left, or than 128"};
constexpr Reason kTooLongToCopy{
    "growth-limit",
    "it is not prefetched: unrolled, the loops around it would pass the growth limit; "
    "--unroll-limit raises it"};
constexpr Reason kTooManyLoops{
    "analysis-limit", "only 32 stagings of a function, and 512 loads of each, are prefetched"};

constexpr std::uint32_t kMostRegisters = 128;
// Each takes a walk over the function.
constexpr int kMostLoops = 32;
constexpr std::size_t kMostLoads = 512;

struct InnerLoop {
  const Loop* loop;
  std::uint32_t trips;
};

struct StagedLoad {
  Instruction* load;
  std::vector<InnerLoop> loops;  // Around it, outermost first.
};

// A test that says what its loop's counter already implies, so that drivers can unroll the loop.
struct TripLimit {
  analysis::LoopShape::Test test;
  std::uint32_t trips;
};

struct PrefetchPlan {
  const Loop* loop = nullptr;
  Instruction* place = nullptr;
  std::optional<Slice> slice;
  std::vector<StagedLoad> loads;
  std::map<const Loop*, TripLimit> limits;

  bool empty() const { return loads.empty(); }
};

const Instruction& NumberIn(const ir::Module& module, const Instruction& type) {
  return module.Def(type.Is(Op::OpTypeVector) ? type[ir::kElement] : type.result);
}

// Integers that the module may only load, store and convert wait as words.
bool WaitsAsWords(const ir::Module& module, const Instruction& type) {
  return ir::IsOnlyForStorage(module, type) && NumberIn(module, type).Is(Op::OpTypeInt);
}

// 0 for what no variable can hold.
std::uint32_t RegistersFor(const ir::Module& module, const Instruction& type) {
  std::uint32_t count = 1;
  const Instruction* number = &type;
  for (; number->Is(Op::OpTypeVector) || number->Is(Op::OpTypeMatrix);
       number = &module.Def((*number)[ir::kElement])) {
    count *= (*number)[ir::kSize];
  }
  if (WaitsAsWords(module, type)) return count;
  return ir::IsOnlyForStorage(module, type) ? 0
                                            : (count * ir::PackedBytes(module, *number) + 3) / 4;
}

class LoopPlanner {
 public:
  LoopPlanner(Context& context, FunctionAnalyses& analyses, const Loop& loop,
              const StagingPhase& phase)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        loop_(loop),
        phase_(phase) {}

  PrefetchPlan Plan() {
    PrefetchPlan plan = {&loop_, FindPlace()};
    if (plan.place == nullptr) {
      context_.Missed(kIrregularLoop, loop_.header->merge());
      return {};
    }
    const bool is_sure = cfg_.Dominates(*phase_.barrier, *plan.place);
    plan.slice.emplace(analyses_, loop_, *plan.place, is_sure ? phase_.barrier : nullptr);
    if (const Instruction* blocker = plan.slice->AddExits()) {
      context_.Missed(kNextTripUnknown, loop_.header->merge(), blocker);
      return {};
    }
    const std::vector<std::int64_t> excess = RegisterBudget(context_, analyses_).Excess();
    if (!excess.empty())
      room_ = std::clamp<std::int64_t>(-std::ranges::max(excess), 0, kMostRegisters);
    const std::size_t count = std::min(phase_.loads.size(), kMostLoads);
    for (Instruction* load : std::span(phase_.loads).first(count)) PlanLoad(*load, plan);
    if (count < phase_.loads.size()) context_.Missed(kTooManyLoops, phase_.loads[count]);
    return plan;
  }

 private:
  // Right after the barrier, or after the construct that holds it. Null if that will not do.
  Instruction* FindPlace() const {
    Instruction* place = cfg_.instructions()[phase_.barrier->position + 1];
    if (const analysis::Construct* around = OutermostAround(cfg_, loop_, *phase_.barrier)) {
      place = around->merge->instructions[around->merge->phis().size()];
    }
    if (place->position > phase_.product->position ||
        OutermostAround(cfg_, loop_, *place) != nullptr)
      return nullptr;
    const analysis::Uniformity& uniformity = analyses_.uniformity();
    const bool is_regular = loop_.entry != nullptr && !loop_.escapes &&
                            cfg_.RunsEveryTrip(*place->block, loop_) &&
                            !cfg_.IsInContinueConstruct(*place->block) &&
                            uniformity.OfExit(*loop_.entry) == Scope::kWorkgroup &&
                            uniformity.OfBlock(*place->block) == Scope::kWorkgroup;
    return is_regular ? place : nullptr;
  }

  void PlanLoad(Instruction& load, PrefetchPlan& plan) {
    const Access access = *analysis::ViewAccess(module_, load);
    if (const auto conflict = plan.slice->WhatChanges(access)) {
      const bool is_published = conflict->kind == analysis::Conflict::Kind::kFence;
      return context_.Missed(*conflict, load, is_published ? &kMayBePublished : &kMayChange);
    }
    std::uint64_t registers = RegistersFor(module_, module_.Def(load.type));
    if (registers == 0) return context_.Missed(kNoRegisterType, &load);
    StagedLoad staged = {&load};
    std::uint64_t copies = 1;
    for (const Loop* inner = cfg_.LoopOf(*load.block); inner != &loop_; inner = inner->outer_loop) {
      if (!cfg_.IsReachable(*inner->latch)) continue;
      const auto trips = MostTripsTo(analyses_, *inner, *load.block, kMostRegisters);
      // The whole loop is unrolled, not only the trips that load.
      const auto all_trips = MostTripsTo(analyses_, *inner, *inner->latch, kMostRegisters);
      if (!trips || !all_trips || HasLoopControl(*inner, spv::LoopControlMask::DontUnroll)) {
        return context_.Missed(kUnboundedSlots, &load, inner->header->merge());
      }
      if (*trips == 0) return;
      copies *= std::max(*trips, *all_trips);
      if (copies * inner->span.size() > context_.options().unroll_limit) {
        return context_.Missed(kTooLongToCopy, &load, inner->header->merge());
      }
      registers = std::min<std::uint64_t>(registers * *trips, kMostRegisters + 1);
      staged.loops.insert(staged.loops.begin(), {inner, *trips});
    }
    if (registers > room_) return context_.Missed(kTooManyRegisters, &load);
    if (const Instruction* blocker = plan.slice->Add(load)) {
      return context_.Missed(kNextTripUnknown, &load, blocker);
    }
    if (!context_.Permit(kPrefetched, &load)) return;
    room_ -= registers;
    for (const InnerLoop& inner : staged.loops) PlanTripLimit(*inner.loop, plan);
    plan.loads.push_back(std::move(staged));
  }

  // With one way out, a trip that passes the test gets to the back edge.
  void PlanTripLimit(const Loop& inner, PrefetchPlan& plan) {
    const analysis::LoopShape shape = ShapeOf(cfg_, inner);
    if (!shape.has_one_exit || inner.escapes || KnownEndOf(module_, cfg_, inner, kMostRegisters))
      return;
    if (const auto trips = MostTripsTo(analyses_, inner, *inner.latch, kMostRegisters)) {
      plan.limits.try_emplace(&inner, shape.tests.front(), *trips);
    }
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const analysis::Cfg& cfg_;
  const Loop& loop_;
  const StagingPhase& phase_;
  std::uint64_t room_ = kMostRegisters;
};

class Prefetcher {
 public:
  Prefetcher(FunctionAnalyses& analyses, PrefetchPlan& plan)
      : analyses_(analyses),
        module_(analyses.module()),
        plan_(plan),
        uint_(ir::UintType(module_)) {}

  void Apply() {
    Preheader preheader(analyses_, *plan_.loop);
    // For as long as it takes to copy them, the loads write their slots.
    std::vector<Instruction*> stores;
    stores.reserve(plan_.loads.size());
    for (const StagedLoad& staged : plan_.loads) stores.push_back(&StoreToSlot(staged));
    const Slice::Copy first = plan_.slice->ForFirstTrip(), next = plan_.slice->ForNextTrip();
    for (std::size_t i = 0; i < stores.size(); ++i) ReadFromSlot(*plan_.loads[i].load, *stores[i]);
    Splice(first, preheader.Here().block().terminator());
    Splice(next, *plan_.place);
  }

 private:
  Id Add(ir::Builder builder, Op opcode, Id type, std::initializer_list<ir::Operand> operands) {
    const Id result = builder.Value(opcode, type, operands);
    plan_.slice->Include(module_.Def(result));
    return result;
  }

  // Counts from 0.
  Id TripOf(const Loop& loop) {
    Id& trip = trips_[&loop];
    if (trip != 0) return trip;
    trip = Add(ir::Builder::AfterPhis(module_, *loop.header), Op::OpPhi, uint_, {});
    const Id next = Add(ir::Builder::BeforeExit(module_, *loop.latch), Op::OpIAdd, uint_,
                        {Ref(trip), Ref(ir::UintConstant(module_, 1))});
    ir::Rewrite(module_, module_.Def(trip), Op::OpPhi,
                {Ref(ir::UintConstant(module_, 0)), Ref(loop.entry->label), Ref(next),
                 Ref(loop.latch->label)});
    // Only then do the slots become registers.
    loop.header->merge()->operands[ir::kLoopControl].word |=
        static_cast<unsigned>(spv::LoopControlMask::Unroll);
    if (const auto limit = plan_.limits.find(&loop); limit != plan_.limits.end())
      Limit(trip, limit->second);
    return trip;
  }

  void Limit(Id trip, const TripLimit& limit) {
    const auto [branch, stays_if] = limit.test;
    const auto here = [&] { return ir::Builder::BeforeExit(module_, *limit.test.branch->block); };
    const Id type = ir::BoolType(module_);
    const Id counted = Add(here(), stays_if ? Op::OpULessThan : Op::OpUGreaterThanEqual, type,
                           {Ref(trip), Ref(ir::UintConstant(module_, limit.trips))});
    branch->operands[ir::kCondition] =
        Ref(Add(here(), stays_if ? Op::OpLogicalAnd : Op::OpLogicalOr, type,
                {Ref(counted), Ref(limit.test.condition())}));
  }

  Instruction& StoreToSlot(const StagedLoad& staged) {
    const Instruction& load = *staged.load;
    Id type = SlotTypeOf(load);
    for (const InnerLoop& inner : std::views::reverse(staged.loops)) {
      type = module_.Intern(Op::OpTypeArray, 0,
                            {Ref(type), Ref(ir::UintConstant(module_, inner.trips))});
    }
    Id slot = ir::AddVariable(module_, analyses_.function(), type);
    for (const InnerLoop& inner : staged.loops) {
      type = module_.Def(type)[ir::kElement];
      const Id trip = TripOf(*inner.loop);
      slot = Add(ir::Builder::Before(module_, load), Op::OpAccessChain,
                 ir::FunctionPointerType(module_, type), {Ref(slot), Ref(trip)});
    }
    const std::vector<Instruction*>& code = load.block->instructions;
    const Instruction& next = *std::ranges::find(code, &load)[1];
    const Id value = type == load.type ? load.result
                                       : Add(ir::Builder::Before(module_, next), Op::OpUConvert,
                                             type, {Ref(load.result)});
    Instruction& store = ir::Builder::Before(module_, next)
                             .Insert(module_.Create(Op::OpStore, 0, 0, {Ref(slot), Ref(value)}));
    plan_.slice->Include(store);
    return store;
  }

  Id SlotTypeOf(const Instruction& load) {
    const Instruction& type = module_.Def(load.type);
    if (!WaitsAsWords(module_, type)) return load.type;
    return type.Is(Op::OpTypeVector)
               ? module_.Intern(Op::OpTypeVector, 0, {Ref(uint_), Literal(type[ir::kSize])})
               : uint_;
  }

  void ReadFromSlot(Instruction& load, Instruction& store) {
    store.removed = true;
    const Id slot = store[ir::kPointer];
    if (SlotTypeOf(load) == load.type) return ir::Rewrite(module_, load, Op::OpLoad, {Ref(slot)});
    const Id words =
        ir::Builder::Before(module_, load).Value(Op::OpLoad, SlotTypeOf(load), {Ref(slot)});
    const bool is_signed = NumberIn(module_, module_.Def(load.type))[ir::kSignedness] != 0;
    ir::Rewrite(module_, load, is_signed ? Op::OpSConvert : Op::OpUConvert, {Ref(words)});
  }

  void Splice(const Slice::Copy& copy, Instruction& before) {
    ir::Function& function = analyses_.function();
    const auto [head, tail] = ir::SplitBefore(module_, function, before);
    head->terminator().operands[ir::kBranchTarget] = Ref(copy.entry->label);
    ir::Builder::AtEnd(module_, *copy.exit).Branch(*tail);
    function.blocks.insert(function.blocks.end(), copy.blocks.begin(), copy.blocks.end());
  }

  FunctionAnalyses& analyses_;
  ir::Module& module_;
  PrefetchPlan& plan_;
  const Id uint_;
  std::map<const Loop*, Id> trips_;
};

}  // namespace

void Prefetch(FunctionSteps& steps) {
  std::set<std::pair<Id, const Instruction*>> seen;  // By header and barrier.
  int stagings = 0;
  const auto plan = [&](Context& context, FunctionAnalyses& analyses) -> PrefetchPlan {
    for (const Loop* loop : analyses.cfg().loops()) {
      for (const StagingPhase& phase : FindPhases(analyses, *loop)) {
        if (!seen.emplace(loop->header->label, phase.barrier).second) continue;
        if (++stagings > kMostLoops) {
          context.Missed(kTooManyLoops, loop->header->merge());
          return {};
        }
        if (PrefetchPlan made = LoopPlanner(context, analyses, *loop, phase).Plan(); !made.empty())
          return made;
      }
    }
    return {};
  };
  const auto apply = [](FunctionAnalyses& analyses, PrefetchPlan& made) {
    Prefetcher(analyses, made).Apply();
  };
  while (steps.Run(Step{"prefetch", plan, apply})) continue;
  if (stagings == 0) {
    steps.context().Missed(kNoStagingLoop, steps.analyses().function().definition);
  }
}

}  // namespace coopt::passes
