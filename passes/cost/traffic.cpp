#include "passes/cost/traffic.hpp"

#include "src/analysis/pressure.hpp"
#include "src/analysis/trip_bounds.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr std::uint64_t kWidestAccess = 16;
constexpr std::uint32_t kShortLoop = 32;
constexpr std::uint32_t kMostCountedTrips = 1024;
constexpr std::uint64_t kMostRuns = 1 << 20;

}  // namespace

bool IsOperand(const ir::Module& module, const Access& access) {
  const auto use = ir::ConstantValue(module, module.Def(access.type)[ir::kUse]);
  return use != static_cast<unsigned>(spv::CooperativeMatrixUse::MatrixAccumulatorKHR);
}

bool IsAlongLanes(const ir::Module& module, const Access& access) {
  using enum spv::CooperativeMatrixUse;
  const auto use = ir::ConstantValue(module, module.Def(access.type)[ir::kUse]);
  if (!use) return false;
  const auto layout = ir::ConstantValue(module, access.layout);
  return layout && *use == static_cast<unsigned>(*layout == 0 ? MatrixAKHR : MatrixBKHR);
}

std::uint64_t ElementsHeld(const ir::Module& module, const Instruction& matrix,
                           const GpuModel& gpu) {
  const std::uint64_t bytes = 4 * std::uint64_t{analysis::RegistersOf(module, matrix.result, gpu)};
  return bytes / std::max(ir::PackedBytes(module, module.Def(matrix[ir::kComponent])), 1U);
}

std::uint64_t InstructionsFor(const ir::Module& module, const Access& access, const GpuModel& gpu) {
  const Instruction& type = module.Def(access.type);
  if (!ir::IsMatrix(type)) return 1;
  const std::uint64_t bytes = 4 * std::uint64_t{analysis::RegistersOf(module, access.type, gpu)};
  if (IsAlongLanes(module, access)) return (bytes + kWidestAccess - 1) / kWidestAccess;
  // Where neighbors share a line, each takes a register's worth of it.
  return gpu.lanes_per_line > 1 ? bytes / 4 : ElementsHeld(module, type, gpu);
}

bool IsShort(FunctionAnalyses& analyses, const Loop& loop) {
  const analysis::Cfg& cfg = analyses.cfg();
  return !cfg.IsReachable(*loop.latch) || KnownEndOf(analyses.module(), cfg, loop, kShortLoop) ||
         (HasLoopControl(loop, spv::LoopControlMask::Unroll) &&
          CounterOf(analyses.module(), cfg, loop));
}

const Loop* RolledLoopFrom(FunctionAnalyses& analyses, const Loop* loop) {
  while (loop != nullptr && IsShort(analyses, *loop)) loop = loop->outer_loop;
  return loop;
}

std::uint64_t RunsPerTrip(FunctionAnalyses& analyses, const Block& block, const Loop* loop) {
  std::uint64_t runs = 1;
  for (const Loop* inner = analyses.cfg().LoopOf(block); inner != loop; inner = inner->outer_loop) {
    const auto trips = MostTripsTo(analyses, *inner, block, kMostCountedTrips);
    runs = std::min(runs * trips.value_or(1), kMostRuns);
  }
  return runs;
}

std::uint64_t TrafficOf(FunctionAnalyses& analyses, const Loop* loop, const GpuModel& gpu) {
  const analysis::Cfg& cfg = analyses.cfg();
  std::map<const Loop*, std::uint64_t> runs;  // By the innermost loop.
  std::uint64_t traffic = 0;
  const std::span<Instruction* const> all = cfg.instructions();
  for (Instruction* each : loop != nullptr ? cfg.instructions(loop->span) : all) {
    const auto access = analysis::ViewAccess(analyses.module(), *each);
    if (!access || !analyses.effects().RootOf(*access).is_shared()) continue;
    const auto [entry, is_new] = runs.try_emplace(cfg.LoopOf(*each->block));
    if (is_new) entry->second = RunsPerTrip(analyses, *each->block, loop);
    traffic += entry->second * InstructionsFor(analyses.module(), *access, gpu);
  }
  return traffic;
}

}  // namespace coopt::passes
