// Makes the legal reuses that fit in registers, the most rewarding first.

#include "passes/budget.hpp"
#include "passes/passes.hpp"
#include "passes/reuses.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kLoadReused{"load-reused",
                             "replaced this load by an earlier one of the same tile"};
constexpr Reason kStoreForwarded{"store-forwarded",
                                 "replaced this load by the value that was stored"};
constexpr Reason kLoadJoined{"load-joined",
                             "replaced this load by a phi: every path to it has the tile"};
constexpr Reason kOperationReused{"operation-reused",
                                  "replaced this operation by an earlier, equal one"};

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

Candidate Assess(FunctionAnalyses& analyses, RegisterBudget& budget, const Reuse& reuse) {
  const Supply* first = &reuse.supply;
  while (first->join != nullptr)
    first = &*std::ranges::find(first->incoming, false, &Supply::is_undefined);
  const Point from = reuse.supply.join != nullptr ? Point::Start(*reuse.supply.join)
                                                  : Point::After(*first->source);
  analysis::Span extension = analyses.paths().Hull(from, Point::Before(*reuse.instruction));
  extension.begin =
      std::min(std::max(first->source->position, budget.LiveUntil(first->value)), extension.end);
  const auto load = analysis::ViewAccess(analyses.module(), *reuse.instruction);
  return {&reuse, extension, MeritOf(analyses, *reuse.instruction, extension),
          load && reuse.supply.join == nullptr && DriversReuse(analyses, *load)};
}

// Leaves out those that do not fit.
void ChooseAmong(std::vector<Reuse>& reuses, Context& context, FunctionAnalyses& analyses) {
  RegisterBudget budget(context, analyses);
  std::vector<Candidate> candidates;
  candidates.reserve(reuses.size());
  for (const Reuse& reuse : reuses) candidates.push_back(Assess(analyses, budget, reuse));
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

// Recurses no deeper than FindReuses nests joins.
Id Realize(FunctionAnalyses& analyses, const Supply& supply, Id type) {
  if (supply.is_undefined()) return ir::Undef(analyses.module(), type);
  if (supply.join == nullptr) return supply.value;
  std::vector<ir::Operand> operands;
  const auto from = analyses.cfg().Predecessors(*supply.join);
  for (std::size_t i = 0; i < from.size(); ++i) {
    operands.insert(operands.end(),
                    {Ref(Realize(analyses, supply.incoming[i], type)), Ref(from[i]->label)});
  }
  ir::Module& module = analyses.module();
  return ir::Builder::AfterPhis(module, *supply.join)
      .Insert(module.Create(Op::OpPhi, type, module.NewId(), operands))
      .result;
}

const Reason& ReasonFor(const Reuse& reuse) {
  if (!analysis::IsMatrixLoad(*reuse.instruction)) return kOperationReused;
  if (reuse.supply.join != nullptr) return kLoadJoined;
  return analysis::IsMatrixStore(*reuse.supply.source) ? kStoreForwarded : kLoadReused;
}

}  // namespace

bool NumberLoads(Context& context, FunctionAnalyses& analyses) {
  std::vector<Reuse> reuses = FindReuses(context, analyses);
  if (!reuses.empty() && !context.gpus().empty()) ChooseAmong(reuses, context, analyses);
  for (const Reuse& reuse : reuses) {
    if (!context.Permit(ReasonFor(reuse), reuse.instruction, reuse.supply.source)) break;
    ir::Replace(*reuse.instruction, Realize(analyses, reuse.supply, reuse.instruction->type));
  }
  if (!reuses.empty()) analyses.Commit();
  return !reuses.empty();
}

}  // namespace coopt::passes
