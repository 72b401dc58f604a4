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
// in an inner loop has a slot for each trip. Stores and barriers stay where they were.

#include <ranges>
#include <set>

#include "passes/passes.hpp"
#include "passes/support/preheader.hpp"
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
    "nothing is prefetched: the loop returns, may skip its multiply-adds, lies in a continue "
    "construct, or is not run by the whole workgroup together"};
constexpr Reason kNextTripUnknown{
    "next-trip-unknown",
    "it is not prefetched: its address, or whether the next trip gets to it, cannot be computed "
    "before the multiply-adds, or depends on rounding"};
constexpr Reason kMayChange{
    "may-change",
    "it is not prefetched: the buffer may be written in the loop or just before it, or the load is "
    "coherent or volatile"};
constexpr Reason kUnboundedSlots{
    "unknown-trip-count",
    "it is not prefetched: a loop around it is marked DontUnroll, or no constant bounds its trips; "
    "--spec may fix one"};
constexpr Reason kNoRegisterType{"opaque-member",
                                 "it is not prefetched: it loads more than numbers, or numbers "
                                 "that the module may only load, store and convert"};
constexpr Reason kTooManyRegisters{"register-pressure",
                                   "it is not prefetched: that would hold more than 128 registers"};
constexpr Reason kTooLongToCopy{
    "growth-limit",
    "it is not prefetched: unrolled, the loops around it would pass the growth limit; "
    "--unroll-limit raises it"};
constexpr Reason kTooManyLoops{"analysis-limit", "only 32 loops of a function are prefetched"};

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

// 0 for what no variable can hold.
std::uint32_t RegistersFor(const ir::Module& module, const Instruction& type) {
  std::uint32_t count = 1;
  const Instruction* number = &type;
  for (; number->Is(Op::OpTypeVector) || number->Is(Op::OpTypeMatrix);
       number = &module.Def((*number)[ir::kElement])) {
    count *= (*number)[ir::kSize];
  }
  return ir::IsOnlyForStorage(module, type) ? 0
                                            : (count * ir::PackedBytes(module, *number) + 3) / 4;
}

class LoopPlanner {
 public:
  LoopPlanner(Context& context, FunctionAnalyses& analyses, const Loop& loop)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        loop_(loop) {}

  // Whether it stages a buffer at all.
  bool FindStaging() {
    const auto code = cfg_.instructions(loop_.span);
    const auto product =
        std::ranges::find(code, Op::OpCooperativeMatrixMulAddKHR, &Instruction::opcode);
    if (product == code.end()) return false;
    const auto barriers = analyses_.events().barriers(Scope::kWorkgroup);
    const auto after = std::ranges::lower_bound(barriers, (*product)->position);
    if (after == barriers.begin() || after[-1] < loop_.span.begin) return false;
    barrier_ = cfg_.instructions()[after[-1]];
    product_ = *product;
    const FirstTrip first_trip(analyses_, loop_);
    for (Instruction* load : cfg_.instructions({loop_.span.begin, barrier_->position})) {
      if (!load->Is(Op::OpLoad) || !IsFromBuffer(*load) ||
          first_trip.IsInvariant((*load)[ir::kPointer])) {
        continue;
      }
      const analysis::Span onward{load->position, barrier_->position};
      if (analyses_.events().Find(analysis::MemoryEvents::kWrite, {analysis::Space::kWorkgroup},
                                  {&onward, 1})) {
        candidates_.push_back(load);
      }
    }
    // Where an inner loop holds the barrier and the product, that one does the staging.
    const analysis::Construct* inner = OutermostAround(*barrier_);
    return !candidates_.empty() && !(inner && inner->is_loop() && inner->Contains(*product_));
  }

  PrefetchPlan Plan() {
    PrefetchPlan plan = {&loop_, FindPlace()};
    if (plan.place == nullptr) {
      context_.Missed(kIrregularLoop, loop_.header->merge());
      return {};
    }
    if (const Instruction* blocker = plan.slice.emplace(analyses_, loop_, *plan.place).AddExits()) {
      context_.Missed(kNextTripUnknown, loop_.header->merge(), blocker);
      return {};
    }
    candidates_.resize(std::min(candidates_.size(), kMostLoads));
    for (Instruction* load : candidates_) PlanLoad(*load, plan);
    return plan;
  }

 private:
  bool IsFromBuffer(const Instruction& load) const {
    return analyses_.effects().RootOf(load[ir::kPointer]).space == analysis::Space::kBuffer;
  }

  // Within the loop, or null.
  const analysis::Construct* OutermostAround(const Instruction& instruction) const {
    const analysis::Construct* around = cfg_.ConstructOf(*instruction.block);
    if (around->header == instruction.block && !around->is_loop()) around = around->parent;
    if (around == &loop_) return nullptr;
    while (around->parent != &loop_) around = around->parent;
    return around;
  }

  // Right after the barrier, or after the construct that holds it. Null if that will not do.
  Instruction* FindPlace() const {
    Instruction* place = cfg_.instructions()[barrier_->position + 1];
    if (const analysis::Construct* around = OutermostAround(*barrier_)) {
      place = around->merge->instructions[around->merge->phis().size()];
    }
    if (place->position > product_->position || OutermostAround(*place) != nullptr) return nullptr;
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
    if (const auto conflict = analyses_.interference().Advancing(access, loop_)) {
      return context_.Missed(*conflict, load, &kMayChange);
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
    if (registers_ + registers > kMostRegisters) return context_.Missed(kTooManyRegisters, &load);
    if (const Instruction* blocker = plan.slice->Add(load)) {
      return context_.Missed(kNextTripUnknown, &load, blocker);
    }
    if (!context_.Permit(kPrefetched, &load)) return;
    registers_ += registers;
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
  const Instruction* barrier_ = nullptr;  // The last before the first multiply-add.
  const Instruction* product_ = nullptr;
  std::vector<Instruction*> candidates_;
  std::uint64_t registers_ = 0;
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
    for (Instruction* store : stores) {
      ir::Rewrite(module_, module_.Def((*store)[ir::kStored]), Op::OpLoad,
                  {Ref((*store)[ir::kPointer])});
      store->removed = true;
    }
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
    Id type = load.type;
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
    Instruction& store =
        ir::Builder::Before(module_, *std::ranges::find(code, &load)[1])
            .Insert(module_.Create(Op::OpStore, 0, 0, {Ref(slot), Ref(load.result)}));
    plan_.slice->Include(store);
    return store;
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
  std::set<Id> seen;  // By header.
  int staging_loops = 0;
  const auto plan = [&](Context& context, FunctionAnalyses& analyses) -> PrefetchPlan {
    for (const Loop* loop : analyses.cfg().loops()) {
      LoopPlanner planner(context, analyses, *loop);
      if (!seen.insert(loop->header->label).second || !planner.FindStaging()) continue;
      if (++staging_loops > kMostLoops) {
        context.Missed(kTooManyLoops, loop->header->merge());
        break;
      }
      if (PrefetchPlan made = planner.Plan(); !made.empty()) return made;
    }
    return {};
  };
  const auto apply = [](FunctionAnalyses& analyses, PrefetchPlan& made) {
    Prefetcher(analyses, made).Apply();
  };
  while (steps.Run(Step{"prefetch", plan, apply})) continue;
  if (staging_loops == 0) {
    steps.context().Missed(kNoStagingLoop, steps.analyses().function().definition);
  }
}

}  // namespace coopt::passes
