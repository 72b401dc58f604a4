// Replaces a matrix load or operation by a value that is already at hand.
//
//   store(p, a); barrier            store(p, a); barrier
//   use(load(p))                    use(a)
//
// Value numbering shows that both name one tile, and Interference that it cannot have changed on
// any path between them, or at any barrier. That is FindReuses' part. Here the legal reuses are
// only ranked, and those that fit in registers are made.

#include <ranges>

#include "passes/cost/budget.hpp"
#include "passes/cost/habits.hpp"
#include "passes/cost/traffic.hpp"
#include "passes/passes.hpp"
#include "passes/support/reuses.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kLoadReused{"load-reused",
                             "replaced this load by an earlier one of the same tile"};
constexpr Reason kEvidentlyReused{kLoadReused.code, kLoadReused.message, Reason::kEvident};
constexpr Reason kStoreForwarded{"store-forwarded",
                                 "replaced this load by the value that was stored"};
constexpr Reason kLoadJoined{"load-joined",
                             "replaced this load by a phi: every path to it has the tile"};
constexpr Reason kOperationReused{
    "operation-reused", "replaced this operation by an earlier, equal one", Reason::kEvident};

// What one saved instruction is worth, beside a load from shared memory outside loops.
constexpr double kBufferLoadWorth = 4;
constexpr double kOperationWorth = 0.5;
constexpr double kTripsPerLoop = 8;

struct Candidate {
  const Reuse* reuse;
  analysis::Span extension;  // Where the value would be live, and is not yet.
  double merit;
  bool is_inevitable;  // The driver makes it if we do not.
};

// The traffic saved for the registers held. The tile's size counts in both, and so in neither.
double MeritOf(FunctionAnalyses& analyses, Instruction& instruction, analysis::Span extension) {
  double worth = kOperationWorth;
  if (const auto load = analysis::ViewAccess(analyses.module(), instruction)) {
    worth =
        analyses.effects().RootOf(*load).space == analysis::Space::kBuffer ? kBufferLoadWorth : 1;
  }
  for (const Loop* loop = analyses.cfg().LoopOf(*instruction.block); loop != nullptr;
       loop = loop->outer_loop) {
    worth *= kTripsPerLoop;
  }
  return worth / (extension.size() + 1);
}

bool DriversReuse(const Context& context, const FunctionAnalyses& analyses, const Access& load) {
  return context.DriversMergeReadOnlyLoads() && ReadsUnwrittenDescriptor(analyses, load);
}

Candidate Assess(const Context& context, FunctionAnalyses& analyses, RegisterBudget& budget,
                 const Reuse& reuse) {
  const Supply* first = &reuse.supply;
  while (first->join != nullptr)
    first = &*std::ranges::find(reuse.joins.at(first->join), false, &Supply::is_undefined);
  const Point from = reuse.supply.join != nullptr ? Point::Start(*reuse.supply.join)
                                                  : Point::After(*first->source);
  analysis::Span extension = analyses.paths().Hull(from, Point::Before(*reuse.instruction));
  extension.begin =
      std::min(std::max(first->source->position, budget.LiveUntil(first->value)), extension.end);
  const auto load = analysis::ViewAccess(analyses.module(), *reuse.instruction);
  return {&reuse, extension, MeritOf(analyses, *reuse.instruction, extension),
          load && reuse.supply.join == nullptr && DriversReuse(context, analyses, *load)};
}

// Leaves out those that do not fit.
void ChooseAmong(std::vector<Reuse>& reuses, Context& context, FunctionAnalyses& analyses) {
  RegisterBudget budget(context, analyses);
  std::vector<Candidate> candidates;
  candidates.reserve(reuses.size());
  for (const Reuse& reuse : reuses) candidates.push_back(Assess(context, analyses, budget, reuse));
  std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& each) {
    return std::pair(each.is_inevitable, each.merit);
  });
  for (const Candidate& candidate : candidates) {
    if (!budget.KeepUntil(*candidate.reuse->instruction, candidate.extension,
                          candidate.is_inevitable)) {
      reuses[candidate.reuse - reuses.data()].instruction = nullptr;
    }
  }
  std::erase_if(reuses, [](const Reuse& reuse) { return reuse.instruction == nullptr; });
}

// `phis` has those that are made already. It recurses no deeper than FindReuses nests joins.
Id Realize(FunctionAnalyses& analyses, const Reuse& reuse, const Supply& supply,
           std::map<const Block*, Id>& phis) {
  ir::Module& module = analyses.module();
  const Id type = reuse.instruction->type;
  if (supply.is_undefined()) return ir::Undef(module, type);
  if (supply.join == nullptr) return supply.value;
  Id& phi = phis[supply.join];
  if (phi != 0) return phi;
  std::vector<ir::Operand> operands;
  const auto from = analyses.cfg().Predecessors(*supply.join);
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Id value = Realize(analyses, reuse, reuse.joins.at(supply.join)[i], phis);
    operands.insert(operands.end(), {Ref(value), Ref(from[i]->label)});
  }
  phi = module.NewId();
  ir::Builder::AfterPhis(module, *supply.join)
      .Insert(module.Create(Op::OpPhi, type, phi, operands));
  return phi;
}

// Nothing writes the buffer, or nothing but arithmetic and other loads stands between the two.
bool IsEvident(const Context& context, FunctionAnalyses& analyses, const Instruction& source,
               Instruction& load) {
  const Access access = *analysis::ViewAccess(analyses.module(), load);
  const analysis::Span between = {source.position, load.position};
  const auto merges_it = [&](const GpuModel& gpu) {
    return gpu.merges_nearby_loads != 0 ||
           (gpu.merges_strided_loads != 0 && IsOperand(analyses.module(), access) &&
            !IsAlongLanes(analyses.module(), access));
  };
  return DriversReuse(context, analyses, access) ||
         (std::ranges::all_of(context.gpus(), merges_it) && source.block == load.block &&
          analyses.events().FindAnyChange(analyses.effects().RootOf(access), {&between, 1}) ==
              nullptr);
}

const Reason& ReasonFor(const Context& context, FunctionAnalyses& analyses, const Reuse& reuse) {
  if (!analysis::IsMatrixLoad(*reuse.instruction)) return kOperationReused;
  if (reuse.supply.join != nullptr) return kLoadJoined;
  if (analysis::IsMatrixStore(*reuse.supply.source)) return kStoreForwarded;
  return IsEvident(context, analyses, *reuse.supply.source, *reuse.instruction) ? kEvidentlyReused
                                                                                : kLoadReused;
}

// Leaves out the reused loads of each loop in which they save too little together.
void KeepWhatPays(std::vector<Reuse>& reuses, Context& context, FunctionAnalyses& analyses) {
  // By the innermost loop: the rolled one around it, and its trips in one of that.
  std::map<const Loop*, std::pair<const Loop*, std::uint64_t>> runs;
  std::map<std::uint32_t, std::pair<const Loop*, std::vector<SavingJudge::Saving>>> by_loop;
  for (const Reuse& reuse : reuses) {
    if (&ReasonFor(context, analyses, reuse) != &kLoadReused) continue;
    const Block& block = *reuse.instruction->block;
    const auto [known, is_new] = runs.try_emplace(analyses.cfg().LoopOf(block));
    auto& [loop, count] = known->second;
    if (is_new) loop = RolledLoopFrom(analyses, known->first);
    if (loop == nullptr) continue;
    if (is_new) count = RunsPerTrip(analyses, block, loop);
    by_loop[loop->index].first = loop;
    by_loop[loop->index].second.push_back({reuse.instruction, count});
  }
  SavingJudge judge(context, analyses);
  std::unordered_set<const Instruction*> declined;
  for (const auto& [loop, savings] : std::views::values(by_loop)) {
    if (judge.IsEnough(loop, savings)) continue;
    for (const SavingJudge::Saving& saving : savings) declined.insert(saving.load);
  }
  std::erase_if(reuses, [&](const Reuse& reuse) { return declined.contains(reuse.instruction); });
}

std::vector<Reuse> PlanReuses(Context& context, FunctionAnalyses& analyses) {
  std::vector<Reuse> reuses = FindReuses(context, analyses);
  if (!reuses.empty() && !context.gpus().empty()) ChooseAmong(reuses, context, analyses);
  // After another gain, the compiler gets changed code in any case.
  if (AsksForSavings(context) && context.CountOf(Reason::kImproves) == 0)
    KeepWhatPays(reuses, context, analyses);
  const auto is_permitted = [&](const Reuse& reuse) {
    return context.Permit(ReasonFor(context, analyses, reuse), reuse.instruction,
                          reuse.supply.source);
  };
  reuses.erase(std::ranges::find_if_not(reuses, is_permitted), reuses.end());
  return reuses;
}

void MakeReuses(FunctionAnalyses& analyses, std::span<const Reuse> reuses) {
  for (const Reuse& reuse : reuses) {
    std::map<const Block*, Id> phis;
    ir::Replace(*reuse.instruction, Realize(analyses, reuse, reuse.supply, phis));
  }
}

}  // namespace

void NumberLoads(FunctionSteps& steps) {
  steps.Run(Step{"reuse values", PlanReuses, MakeReuses, Preserves::kControlFlow});
}

}  // namespace coopt::passes
