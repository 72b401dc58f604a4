#include "passes/cost/code_size.hpp"

#include <map>

#include "src/analysis/opcodes.hpp"
#include "src/analysis/visible_trips.hpp"

namespace coopt::passes {
namespace {

// The default limit then allows some 200 multiply-adds. Lavapipe takes over a minute for 512.
constexpr std::uint64_t kMultiplyAddSize = 128;
constexpr std::uint64_t kTileAccessSize = 16;

std::uint64_t SizeOf(const ir::Instruction& instruction) {
  if (instruction.Is(ir::Op::OpCooperativeMatrixMulAddKHR)) return kMultiplyAddSize;
  const bool is_access =
      analysis::IsMatrixLoad(instruction) || analysis::IsMatrixStore(instruction);
  return is_access ? kTileAccessSize : 1;
}

}  // namespace

std::vector<std::uint64_t> CompiledSizes(const analysis::Cfg& cfg) {
  std::vector<std::uint64_t> before = {0};  // By position.
  before.reserve(cfg.instructions().size() + 1);
  for (const ir::Instruction* each : cfg.instructions())
    before.push_back(before.back() + SizeOf(*each));
  std::vector<std::uint64_t> sizes(cfg.constructs().size());
  for (const analysis::Loop* loop : cfg.loops())
    sizes[loop->index] = before[loop->span.end] - before[loop->span.begin];
  return sizes;
}

std::uint64_t CopiesByDriver(analysis::FunctionAnalyses& analyses, const analysis::Loop& loop,
                             std::uint64_t size, std::uint64_t limit) {
  constexpr std::uint64_t kMostTrips = 1 << 16;
  const auto most = static_cast<std::uint32_t>(std::min(limit / size + 2, kMostTrips));
  return std::max(CopiesIfUnrolled(analyses, loop, most), 1U);
}

std::uint64_t GrowthFromMarkedLoops(analysis::FunctionAnalyses& analyses,
                                    const analysis::Loop& outer,
                                    const std::vector<std::uint64_t>& sizes, std::uint64_t limit) {
  const auto& loops = analyses.cfg().loops();
  const auto start_of = [](const analysis::Loop* loop) { return loop->span.begin; };
  std::map<const analysis::Loop*, std::uint64_t> copies = {{&outer, 1}};
  std::uint64_t growth = 0;
  for (auto at = std::ranges::upper_bound(loops, outer.span.begin, {}, start_of);
       at != loops.end() && start_of(*at) < outer.span.end && growth <= limit; ++at) {
    const analysis::Loop& loop = **at;
    const std::uint64_t around = copies[loop.outer_loop], size = sizes[loop.index];
    const bool is_marked = HasLoopControl(loop, spv::LoopControlMask::Unroll);
    copies[&loop] = around * (is_marked ? CopiesByDriver(analyses, loop, size, limit) : 1);
    growth += size * (copies[&loop] - around);
  }
  return growth;
}

}  // namespace coopt::passes
