// Has each invocation of a staging loop move a run of neighboring elements, with one wide load.
//
//   for (i = id; i < 2048; i += 128)       if (k % 8 == 0 && a.length() % 8 == 0)
//     stage[i] = a[i / 32 * k + i % 32]      for (i = 8 * id; i < 2048; i += 8 * 128)
//                                              stage[i ... i + 7] = words[(i / 32 * k + i % 32) /
//                                              8]
//                                          else the loop as it was
//
// An element is one invocation's trip. The new loop does each element once, as another invocation
// and with the ids and counters that it had. Nobody can tell: what an element stores follows from
// those and from memory that does not change meanwhile (elements.hpp), no two store to one place,
// and no other access meets theirs before a barrier (redealing.hpp). Every branch goes one way for
// a whole run, so a wide load reads just what the elements would have. It is aligned, and the
// array's length is a multiple of the run, so it lies in bounds or out of them as a whole. What
// constants do not show is tested (alignment.hpp), once for the loop around if that is possible.

#include <algorithm>
#include <deque>

#include "passes/cost/code_size.hpp"
#include "passes/passes.hpp"
#include "passes/support/versioning.hpp"
#include "passes/tuning/widen/wide_loop.hpp"
#include "src/ir/block_order.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kWidened{"loop-widened",
                          "this loop now moves a run of elements in each invocation"};
constexpr Reason kNothingStaged{
    "no-staging-loop", "no innermost loop loads from a buffer and stores to shared memory"};
constexpr Reason kNoRoomToWiden{
    "growth-limit",
    "it is not widened: that would pass the growth limit; --unroll-limit raises it"};
constexpr Reason kManyStagings{"analysis-limit", "only 32 loops are looked at for widening"};
constexpr Reason kManyEntryPoints{"other-use",
                                  "nothing is widened: the module has several entry points"};

constexpr int kMostStagings = 32;

// Some stagings, and the loop that gets two versions for them: the one around them, or their own.
struct WideningPlan {
  FunctionAnalyses* analyses = nullptr;
  const Loop* versioned = nullptr;
  std::deque<Staging> stagings;

  bool empty() const { return stagings.empty(); }
};

bool TestsLength(const ir::Module& module, Id condition) {
  const Instruction* value = &module.Def(condition);
  if (!value->Is(Op::OpIEqual)) return false;
  do {
    value = &module.Def((*value)[ir::kLeft]);
  } while (value->Is(Op::OpBitwiseOr) || value->Is(Op::OpBitwiseAnd));
  return value->Is(Op::OpArrayLength);
}

// Whether it lies in either version behind a test such as TestFor makes.
bool IsVersioned(FunctionAnalyses& analyses, const Loop& loop) {
  for (const analysis::Construct* around = loop.parent; around != nullptr;
       around = around->parent) {
    const Instruction& branch = around->header->terminator();
    if (!around->is_loop() && branch.Is(Op::OpBranchConditional) &&
        TestsLength(analyses.module(), branch[ir::kCondition])) {
      return true;
    }
  }
  return false;
}

Id TestFor(ir::Module& module, Preheader& preheader, const std::deque<Staging>& stagings) {
  const Id uint = ir::UintType(module);
  const auto apply = [&](Op opcode, Id left, Id right) {
    return preheader.Here().Value(opcode, uint, {Ref(left), Ref(right)});
  };
  Id remainders = ir::UintConstant(module, 0);
  const auto add = [&](Id value, std::uint32_t mask) {
    remainders = apply(Op::OpBitwiseOr,
                       apply(Op::OpBitwiseAnd, value, ir::UintConstant(module, mask)), remainders);
  };
  for (const Staging& staging : stagings) {
    for (const auto& [factors, mask] : staging.tests) {
      Id product = preheader.Compute(factors.front());
      for (const Id factor : std::span(factors).subspan(1))
        product = apply(Op::OpIMul, product, preheader.Compute(factor));
      add(product, mask);
    }
    for (const auto& [load, element] : staging.wide_loads) {
      const Id length = preheader.Here().Value(
          Op::OpArrayLength, uint, {Ref(element.variable->result), Literal(element.member)});
      add(length, staging.elements.grid().run - 1);
    }
  }
  return preheader.Here().Value(Op::OpIEqual, ir::BoolType(module),
                                {Ref(remainders), Ref(ir::UintConstant(module, 0))});
}

// The barrier that orders such a write after the loads stands at the versioned loop's exit.
bool MayOverwriteSource(FunctionAnalyses& analyses, const Loop& outer, const Staging& staging) {
  return std::ranges::any_of(staging.elements.code(), [&](const Instruction* each) {
    if (!each->Is(Op::OpLoad)) return false;
    const analysis::Root root = analyses.effects().RootOf((*each)[ir::kPointer]);
    return root.space == analysis::Space::kBuffer &&
           analyses.events().Find(analysis::MemoryEvents::kWrite, root,
                                  std::span(&outer.span, 1)) != nullptr;
  });
}

class WideningPlanner {
 public:
  WideningPlan Plan(Context& context) {
    for (FunctionAnalyses& analyses : context.MatrixFunctions()) {
      for (const Loop* loop : analyses.cfg().loops()) {
        std::optional<Staging> first = Consider(context, analyses, *loop);
        if (!first) continue;
        WideningPlan plan = {&analyses, loop};
        plan.stagings.push_back(std::move(*first));
        if (loop->outer_loop != nullptr) ShareVersions(context, *loop->outer_loop, plan);
        if (IsPermitted(context, plan)) return plan;
      }
    }
    return {};
  }

  bool has_seen_any() const { return count_ != 0; }

 private:
  std::optional<Staging> Consider(Context& context, FunctionAnalyses& analyses, const Loop& loop) {
    if (count_ > kMostStagings || !seen_.insert(loop.header->label).second ||
        !IsStagingLoop(analyses, loop) || IsVersioned(analyses, loop))
      return std::nullopt;
    if (++count_ <= kMostStagings) return PlanStaging(context, analyses, loop);
    context.Missed(kManyStagings, loop.header->merge());
    return std::nullopt;
  }

  // Moves the test out of the loop around, and takes in the other stagings that it can serve there.
  void ShareVersions(Context& context, const Loop& outer, WideningPlan& plan) {
    FunctionAnalyses& analyses = *plan.analyses;
    if (!CanVersion(analyses, outer) ||
        GrowthOf(analyses, outer, plan.stagings) > context.RoomToGrow(analyses.function()))
      return;
    Availability availability(analyses, outer);
    const auto can_share = [&](const Staging& staging) {
      if (MayOverwriteSource(analyses, outer, staging)) return false;
      return std::ranges::all_of(staging.tests, [&](const MultipleTest& test) {
        return std::ranges::all_of(
            test.factors, [&](Id each) { return availability.Has(each, /*has_trips=*/false); });
      });
    };
    if (!can_share(plan.stagings.front())) return;
    plan.versioned = &outer;
    for (const Loop* loop : analyses.cfg().loops()) {
      if (loop->outer_loop != &outer) continue;
      std::optional<Staging> staging = Consider(context, analyses, *loop);
      if (staging && can_share(*staging)) {
        plan.stagings.push_back(std::move(*staging));
      } else if (staging) {
        seen_.erase(loop->header->label);  // It gets a test of its own.
      }
    }
  }

  static std::uint64_t GrowthOf(FunctionAnalyses& analyses, const Loop& versioned,
                                const std::deque<Staging>& stagings) {
    std::uint64_t growth = CompiledSizes(analyses.cfg())[versioned.index];
    for (const Staging& staging : stagings)
      growth += staging.loop->span.size() * std::uint64_t{staging.elements.grid().run};
    return growth;
  }

  static bool IsPermitted(Context& context, WideningPlan& plan) {
    const std::uint64_t growth = GrowthOf(*plan.analyses, *plan.versioned, plan.stagings);
    if (growth > context.RoomToGrow(plan.analyses->function())) {
      for (const Staging& staging : plan.stagings)
        context.Missed(kNoRoomToWiden, staging.loop->header->merge());
      return false;
    }
    const auto is_permitted = [&](const Staging& staging) {
      return context.Permit(kWidened, staging.loop->header->merge());
    };
    const auto permitted =
        std::ranges::find_if_not(plan.stagings, is_permitted) - plan.stagings.begin();
    while (std::ssize(plan.stagings) > permitted) plan.stagings.pop_back();
    if (!plan.empty()) context.Grow(plan.analyses->function(), growth);
    return !plan.empty();
  }

  std::set<Id> seen_;  // By header.
  int count_ = 0;
};

// An invocation may later overwrite what it used to load itself. Another one loads that now, and
// the staging's own barrier need not order buffers.
void OrderLoadsBeforeLaterWrites(const WideningPlan& plan, Block& exit) {
  ir::Module& module = plan.analyses->module();
  const analysis::ModuleEffects& effects = plan.analyses->effects();
  const auto may_be_overwritten = [&](const Instruction* each) {
    if (!each->Is(Op::OpLoad)) return false;
    const analysis::Root root = effects.RootOf((*each)[ir::kPointer]);
    return root.space == analysis::Space::kBuffer && effects.whole_module().MayWrite(root);
  };
  if (std::ranges::none_of(plan.stagings, [&](const Staging& staging) {
        return std::ranges::any_of(staging.elements.code(), may_be_overwritten);
      }))
    return;
  const Id scope = ir::UintConstant(module, static_cast<unsigned>(spv::Scope::Workgroup));
  const Id semantics =
      ir::UintConstant(module, effects.OrderingSemantics(analysis::Space::kBuffer));
  ir::Builder::BeforeExit(module, exit)
      .Effect(Op::OpControlBarrier, {Ref(scope), Ref(scope), Ref(semantics)});
}

void ApplyWidening(ir::Module& module, WideningPlan& plan, WideViews& views) {
  FunctionAnalyses& analyses = *plan.analyses;
  Preheader outer(analyses, *plan.versioned);
  std::deque<Preheader> inner;
  for (const Staging& staging : plan.stagings) inner.emplace_back(analyses, *staging.loop);
  const VersionedLoop versioned =
      Version(analyses, *plan.versioned, outer, TestFor(module, outer, plan.stagings));
  OrderLoadsBeforeLaterWrites(plan, *versioned.exit);
  for (std::size_t i = 0; i < inner.size(); ++i) {
    const Staging& staging = plan.stagings[i];
    const Loop& loop = *staging.loop;
    Block& entry = &loop == plan.versioned ? *versioned.entry : inner[i].Here().block();
    ReplaceByWideLoop(analyses, staging, entry,
                      module.BlockOf((*loop.header->merge())[ir::kMergeBlock]), views);
    ForgetDescriptionsOf(analyses, loop);
  }
  ir::Commit(module, analyses.function());
  ir::OrderBlocks(module, analyses.function());
}

}  // namespace

void Widen(ModuleSteps& steps) {
  Context& context = steps.context();
  if (std::ranges::count(context.module().preamble, Op::OpEntryPoint, &Instruction::opcode) != 1) {
    return context.Missed(kManyEntryPoints, nullptr);
  }
  WideningPlanner planner;
  WideViews views(context.module());
  const auto plan = [&](Context&) { return planner.Plan(context); };
  const auto apply = [&](ir::Module& module, WideningPlan& made) {
    ApplyWidening(module, made, views);
  };
  while (steps.Run(Step{"widen", plan, apply})) context.InvalidateModule();
  if (!planner.has_seen_any()) context.Missed(kNothingStaged, nullptr);
}

}  // namespace coopt::passes
