#include "passes/tuning/prefetch/phases.hpp"

#include <utility>

#include "passes/passes.hpp"
#include "passes/support/seeds.hpp"
#include "src/analysis/first_trip.hpp"

namespace coopt::passes {
namespace {

// spirv-opt makes a loop's last block its continue target, with all that the block holds.
std::vector<const Loop*> FindLoopsToOpen(Context& /*context*/, FunctionAnalyses& analyses) {
  const analysis::Cfg& cfg = analyses.cfg();
  std::vector<const Loop*> loops;
  for (const Loop* loop : cfg.loops()) {
    const auto last =
        cfg.instructions({analysis::SpanOf(*loop->continue_target).begin, loop->span.end});
    if (std::ranges::count(last, Op::OpCooperativeMatrixMulAddKHR, &Instruction::opcode) != 0 &&
        !ShapeOf(cfg, *loop).has_continue) {
      loops.push_back(loop);
    }
  }
  return loops;
}

void OpenLoops(FunctionAnalyses& analyses, std::span<const Loop* const> loops) {
  for (const Loop* loop : loops) {
    ir::MoveBodyOutOfContinueConstruct(analyses.module(), analyses.function(), *loop->header,
                                       *loop->latch);
  }
}

}  // namespace

const analysis::Construct* OutermostAround(const analysis::Cfg& cfg, const Loop& loop,
                                           const Instruction& instruction) {
  const analysis::Construct* around = cfg.ConstructOf(*instruction.block);
  if (around->header == instruction.block && !around->is_loop()) around = around->parent;
  if (around == &loop) return nullptr;
  while (around->parent != &loop) around = around->parent;
  return around;
}

std::vector<StagingPhase> FindPhases(FunctionAnalyses& analyses, const Loop& loop) {
  const analysis::Cfg& cfg = analyses.cfg();
  const auto barriers = analyses.events().barriers(Scope::kWorkgroup);
  std::optional<analysis::FirstTrip> first_trip;
  std::vector<StagingPhase> phases;
  std::uint32_t next_begin = loop.span.begin;
  for (const Instruction* product : cfg.instructions(loop.span)) {
    if (!product->Is(Op::OpCooperativeMatrixMulAddKHR) || IsSeed(analyses.module(), *product))
      continue;
    const std::uint32_t begin = std::exchange(next_begin, product->position);
    const auto after = std::ranges::lower_bound(barriers, product->position);
    if (after == barriers.begin() || after[-1] < begin) continue;
    StagingPhase phase = {{}, cfg.instructions()[after[-1]], product};
    // Where an inner loop holds the barrier and the product, that one does the staging.
    const analysis::Construct* inner = OutermostAround(cfg, loop, *phase.barrier);
    if (inner != nullptr && inner->is_loop() && inner->Contains(*product)) continue;
    if (!first_trip) first_trip.emplace(analyses, loop);
    for (Instruction* load : cfg.instructions({begin, phase.barrier->position})) {
      const analysis::Span onward{load->position, phase.barrier->position};
      if (load->Is(Op::OpLoad) &&
          analyses.effects().RootOf((*load)[ir::kPointer]).space == analysis::Space::kBuffer &&
          !first_trip->IsInvariant((*load)[ir::kPointer]) &&
          analyses.events().Find(analysis::MemoryEvents::kWrite, {analysis::Space::kWorkgroup},
                                 {&onward, 1})) {
        phase.loads.push_back(load);
      }
    }
    if (!phase.loads.empty()) phases.push_back(std::move(phase));
  }
  return phases;
}

void OpenContinueConstructs(FunctionSteps& steps) {
  steps.Run(Step{"open continue constructs", FindLoopsToOpen, OpenLoops});
}

}  // namespace coopt::passes
