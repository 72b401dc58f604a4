#include "passes/support/code_size.hpp"

#include "src/analysis/opcodes.hpp"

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

}  // namespace coopt::passes
