#include "passes/tuning/widen/staging.hpp"

#include <algorithm>

#include "passes/support/entry_points.hpp"
#include "passes/tuning/widen/redealing.hpp"
#include "src/analysis/trip_bounds.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kIrregular{
    "irregular-loop",
    "it is not widened: the loop has another exit than a test at its top, is not entered by the "
    "whole workgroup together, or does more than load, compute and store to shared memory"};
constexpr Reason kOpenCount{
    "unknown-trip-count",
    "it is not widened: constants and the local id do not decide which invocations make which "
    "trips, or those are not the first so many, up to 32,768; --spec may fix a size"};
constexpr Reason kOwnValue{
    "depends-on-invocation",
    "it is not widened: a value that is stored, or used after the loop, depends on more than the "
    "trip, the local id and what the whole workgroup shares"};
constexpr Reason kSplitRun{"guard-splits-run",
                           "it is not widened: a branch may go both ways within a run, or it or an "
                           "address depends on rounding"};
constexpr Reason kNoRun{"not-contiguous",
                        "it is not widened: no load takes neighboring elements, of 8 bytes or "
                        "fewer and from an aligned start, for neighboring invocations, out of the "
                        "array that ends a storage buffer which the module never writes"};

constexpr std::uint32_t kMostElements = 32768;
constexpr std::uint32_t kMostInvocations = 4096;
constexpr std::uint32_t kWidestLoad = 16;
constexpr std::uint32_t kNarrowestLoad = 4;

std::optional<ElementGrid> GridOfWorkgroup(ir::Module& module) {
  std::vector<Id> sides = WorkgroupSizeOf(module);
  if (sides.size() == 1) {
    const Instruction& vector = module.Def(sides[0]);
    if (!vector.Is(Op::OpConstantComposite) && !vector.Is(Op::OpSpecConstantComposite))
      return std::nullopt;
    sides.clear();
    for (const ir::Operand& side : vector.operands) sides.push_back(side.word);
  }
  ElementGrid grid{};
  if (sides.size() != grid.workgroup.size()) return std::nullopt;
  std::uint64_t invocations = 1;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const auto side = ir::ConstantValue(module, sides[i]);
    if (!side || *side == 0 || *side > kMostInvocations / invocations) return std::nullopt;
    invocations *= *side;
    grid.workgroup[i] = static_cast<std::uint32_t>(*side);
  }
  return grid;
}

class StagingPlanner {
 public:
  StagingPlanner(Context& context, FunctionAnalyses& analyses, const Loop& loop)
      : context_(context),
        analyses_(analyses),
        module_(analyses.module()),
        cfg_(analyses.cfg()),
        loop_(loop),
        shape_(ShapeOf(cfg_, loop)) {}

  std::optional<Staging> Plan() {
    if (const Instruction* blocker = ReadLoop()) return Refuse(kIrregular, blocker);
    if (const Instruction* user = FindUseAfterLoop()) return Refuse(kOwnValue, user);
    std::optional<ElementGrid> grid = GridOfWorkgroup(module_);
    if (!grid || !CountElements(*grid)) return Refuse(kOpenCount, shape_.tests[0].branch);

    std::optional<Staging> staging;
    for (grid->run = LongestRun(); grid->run > 1 && !staging && refusal_ != &kOwnValue;
         grid->run /= 2) {
      if (grid->count % grid->run == 0 && grid->invocations() % grid->run == 0)
        TryRuns(*grid, staging);
    }
    if (!staging) return Refuse(*refusal_, blocker_);
    return CanRedeal(context_, analyses_, loop_, staging->elements, stores_) ? std::move(staging)
                                                                             : std::nullopt;
  }

 private:
  std::nullopt_t Refuse(const Reason& reason, const Instruction* blocker) {
    context_.Missed(reason, loop_.header->merge(), blocker);
    return std::nullopt;
  }

  // Finds the stores and the branches. Returns what is in the way.
  const Instruction* ReadLoop() {
    if (loop_.entry == nullptr || loop_.escapes || !shape_.has_one_exit ||
        shape_.tests[0].branch->block == loop_.latch || !loop_.merge->phis().empty() ||
        cfg_.IsInContinueConstruct(*loop_.entry) || !IsEnteredByAll(analyses_, loop_)) {
      return loop_.header->merge();
    }
    const auto [test, stays_if] = shape_.tests[0];
    const Block& body = module_.BlockOf((*test)[ir::Arm(stays_if)]);
    for (Instruction* each : cfg_.instructions(loop_.span)) {
      using enum analysis::Behavior;
      const analysis::Behavior behavior = analysis::BehaviorOf(module_, *each);
      if (each->Is(Op::OpStore)) {
        const Access store = *analysis::ViewAccess(module_, *each);
        if (analyses_.effects().RootOf(store).space != analysis::Space::kWorkgroup ||
            store.is_volatile() || !cfg_.Dominates(body, *each->block))
          return each;
        stores_.push_back(store);
      } else if (each->Is(Op::OpLoad)) {
        if (!analyses_.effects().CanDrop(*analysis::ViewAccess(module_, *each))) return each;
      } else if (each->Is(Op::OpBranchConditional) || each->Is(Op::OpSwitch)) {
        if (each == test) continue;
        if (!cfg_.Dominates(body, *each->block)) return each;
        branches_.push_back(each);
      } else if (behavior != kPure && behavior != kValue && behavior != kControl &&
                 behavior != kDebug) {
        return each;
      }
    }
    return nullptr;
  }

  const Instruction* FindUseAfterLoop() const {
    for (const Instruction* user : cfg_.instructions()) {
      if (loop_.Contains(*user) ||
          analysis::BehaviorOf(module_, *user) == analysis::Behavior::kDebug)
        continue;
      for (const ir::Operand& operand : user->operands) {
        if (operand.is_id && module_.Def(operand.word).type != 0 &&
            loop_.Contains(module_.Def(operand.word)))
          return user;
      }
    }
    return nullptr;
  }

  // The elements that pass the test must be the first so many, and a whole trip must fail it.
  bool CountElements(ElementGrid& grid) const {
    const std::uint32_t invocations = grid.invocations();
    const auto trips = MostTripsTo(analyses_, loop_, *loop_.latch, kMostElements / invocations);
    if (!trips) return false;
    grid.count = (*trips + 1) * invocations;
    const Id condition = shape_.tests[0].condition();
    Elements all(analyses_, loop_, grid);
    if (all.Examine({condition}, [](const Elements&, const Sum&) { return false; }) != nullptr)
      return false;
    const Table* outcomes = all.Of(condition).table();
    if (outcomes == nullptr) return false;
    const auto stays = [&](std::uint32_t outcome) {
      return (outcome != 0) == shape_.tests[0].stays_if;
    };
    grid.count = static_cast<std::uint32_t>(std::ranges::count_if(*outcomes, stays));
    return outcomes->size() > 1 && grid.count <= *trips * invocations &&
           std::ranges::is_partitioned(*outcomes, stays);
  }

  std::optional<BufferElement> AsWidenable(const Instruction& each) const {
    if (!each.Is(Op::OpLoad)) return std::nullopt;
    const Access load = *analysis::ViewAccess(module_, module_.Def(each.result));
    // Two declarations of memory that is written would have to be marked Aliased.
    return analyses_.effects().ReadsUnwrittenBinding(load) ? AsBufferElement(module_, load)
                                                           : std::nullopt;
  }

  std::uint32_t LongestRun() const {
    std::uint32_t run = 1;
    for (const Instruction* each : cfg_.instructions(loop_.span)) {
      if (const auto element = AsWidenable(*each))
        run = std::max(run, kWidestLoad / element->bytes);
    }
    return run;
  }

  void TryRuns(const ElementGrid& grid, std::optional<Staging>& staging) {
    Alignment alignment(analyses_, loop_);
    Elements elements(analyses_, loop_, grid);
    std::vector<Id> wanted;
    for (const Access& store : stores_) wanted.insert(wanted.end(), {store.pointer, store.value});
    for (const Instruction* branch : branches_) wanted.push_back((*branch)[ir::kCondition]);
    blocker_ = elements.Examine(wanted, std::bind_front(&Alignment::Require, &alignment));
    refusal_ = &kOwnValue;
    if (blocker_ != nullptr) return;
    blocker_ = FindUnevenControl(elements);
    refusal_ = &kSplitRun;
    if (blocker_ != nullptr) return;

    refusal_ = &kNoRun;
    std::map<Id, BufferElement> wide_loads;
    for (const Instruction* each : elements.code()) {
      const auto element = AsWidenable(*each);
      // The index of a pointer that was made before the loop has not been examined.
      const Variation* index = element ? elements.Find(element->index) : nullptr;
      if (index == nullptr || index->stride != 1U) continue;
      const std::uint32_t bytes = element->bytes * grid.run;
      // A shorter run serves this load too.
      if (bytes > kWidestLoad && element->bytes < kWidestLoad) return;
      if (bytes >= kNarrowestLoad && bytes <= kWidestLoad && element->offset % bytes == 0 &&
          alignment.Require(elements, *index->sum)) {
        wide_loads.emplace(each->result, *element);
      }
    }
    if (wide_loads.empty()) return;
    staging.emplace(&loop_, shape_.tests[0], std::move(elements), std::move(wide_loads),
                    alignment.tests());
  }

  const Instruction* FindUnevenControl(const Elements& elements) const {
    for (const Instruction* branch : branches_) {
      const Variation& condition = elements.Of((*branch)[ir::kCondition]);
      if (condition.kind == Variation::kPerElement || condition.is_rounded) return branch;
    }
    const auto rounded = std::ranges::find_if(elements.code(), [&](const Instruction* each) {
      return ir::IsPointer(module_.Def(each->type)) && elements.Of(each->result).is_rounded;
    });
    return rounded != elements.code().end() ? *rounded : nullptr;
  }

  Context& context_;
  FunctionAnalyses& analyses_;
  ir::Module& module_;
  const analysis::Cfg& cfg_;
  const Loop& loop_;
  const analysis::LoopShape shape_;
  std::vector<Access> stores_;
  std::vector<const Instruction*> branches_;  // But for the test.
  const Reason* refusal_ = &kNoRun;           // Of the last run that was tried.
  const Instruction* blocker_ = nullptr;
};

}  // namespace

bool IsStagingLoop(FunctionAnalyses& analyses, const Loop& loop) {
  using analysis::MemoryEvents;
  const MemoryEvents& events = analyses.events();
  const std::span<const analysis::Span> code(&loop.span, 1);
  const auto is_plain = [](const Instruction& each) {
    return each.Is(Op::OpLoad) || each.Is(Op::OpStore);
  };
  const auto is_inner = [&](const Loop* other) {
    return other != &loop && loop.Contains(*other->header);
  };
  return events.Find(MemoryEvents::kRead, {analysis::Space::kBuffer}, code, is_plain) != nullptr &&
         events.Find(MemoryEvents::kWrite, {analysis::Space::kWorkgroup}, code, is_plain) !=
             nullptr &&
         events.FindBarrier(Scope::kSubgroup, code) == nullptr &&
         std::ranges::none_of(analyses.cfg().loops(), is_inner);
}

std::optional<Staging> PlanStaging(Context& context, FunctionAnalyses& analyses, const Loop& loop) {
  return StagingPlanner(context, analyses, loop).Plan();
}

}  // namespace coopt::passes
