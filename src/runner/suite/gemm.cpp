#include "src/runner/suite/catalog.hpp"
#include "src/runner/suite/reference.hpp"

namespace coopt::runner {
namespace {

using reflect::MatrixShape;

constexpr std::uint32_t kLargeSide = 4096;

std::uint32_t CeilDivide(std::uint32_t a, std::uint32_t b) { return (a + b - 1) / b; }

// A workgroup of `subgroups` computes a block of C. `more_spec` follows the tile's dimensions.
struct Blocking {
  std::uint32_t subgroups, rows, columns;
  std::vector<std::uint32_t> more_spec;
};

FittedWorkload Assemble(const std::string& module, const Fit& fit, const MatrixShape& tile,
                        const Blocking& blocking, const GemmProblem& problem) {
  Workload workload = {
      .groups = {CeilDivide(problem.n, blocking.columns), CeilDivide(problem.m, blocking.rows), 1},
      .subgroup_size = fit.SubgroupSize(),
      .push = PushWords({problem.m, problem.n, problem.k, problem.pitch}),
      .operations = 2.0 * problem.m * problem.n * problem.k};
  std::vector<std::uint32_t> spec = {blocking.subgroups * workload.subgroup_size,
                                     workload.subgroup_size, tile.m, tile.n, tile.k};
  spec.insert(spec.end(), blocking.more_spec.begin(), blocking.more_spec.end());
  workload.spec = SpecList(spec);
  // C has room for whole blocks, so that a stray store shows.
  const std::uint64_t c_rows = std::uint64_t{workload.groups[1]} * blocking.rows;
  workload.buffers = {Array("a", 0, problem.input, std::uint64_t{problem.m} * problem.k),
                      Array("b", 1, problem.input, std::uint64_t{problem.n} * problem.k),
                      Array("c", 2, problem.output, c_rows * problem.pitch)};
  return {
      module,
      Dimensions(problem.m, problem.n, problem.k) + ", tile " + Dimensions(tile.m, tile.n, tile.k),
      workload, GemmReference(problem)};
}

FittedWorkload FitTiled(const std::string& name, Scalar input, const Fit& fit) {
  const Scalar output = IsFloat(input) ? Scalar::kF32 : Scalar::kI32;
  const MatrixShape tile = fit.Tile(input, output);
  // Tiles along each side of a subgroup's block. The workgroup has 2x2 subgroups.
  const std::uint32_t tiles = fit.narrow() || tile.m * tile.n > 256 ? 2 : 4;
  const Blocking blocking = {4, 2 * tiles * tile.m, 2 * tiles * tile.n, {tiles}};
  const std::uint32_t m = fit.small ? 2 * blocking.rows : kLargeSide;
  const std::uint32_t n = fit.small ? 3 * blocking.columns : kLargeSide;
  return Assemble(name, fit, tile, blocking,
                  {m, n, fit.small ? 16 * tile.k : kLargeSide, n, input, output});
}

FittedWorkload FitEarlyExit(const Fit& fit) {
  const MatrixShape tile = fit.Tile(Scalar::kF16, Scalar::kF32);
  const std::uint32_t steps = fit.narrow() ? 2 : 4;
  const Blocking blocking = {4, 4 * tile.m, 4 * tile.n, {steps}};
  const std::uint32_t m = fit.small ? 2 * blocking.rows : kLargeSide;
  const std::uint32_t n = fit.small ? 3 * blocking.columns : kLargeSide;
  // One tile short of a whole number of steps, so that the exit is taken.
  const std::uint32_t k = (fit.small ? 16 * tile.k : kLargeSide) - tile.k;
  return Assemble("gemm_early_exit", fit, tile, blocking, {m, n, k, n});
}

FittedWorkload FitStaged(const std::string& name, const Fit& fit) {
  constexpr double kDefaultA = 0.5, kDefaultB = -0.75;
  const std::uint32_t subgroups = fit.narrow() ? 2 : 4;
  const MatrixShape tile = fit.Tile(Scalar::kF16, Scalar::kF32, [&](const MatrixShape& shape) {
    return 2 * shape.n % shape.k == 0 && subgroups * shape.m % shape.n == 0 &&
           shape.m * shape.n % fit.SubgroupSize() == 0;
  });
  const Blocking blocking = {subgroups, 2 * subgroups * tile.m, subgroups * tile.m, {}};
  const std::uint32_t depth = 2 * tile.n;
  // Every dimension ends in a partial tile. Rows keep the 16-byte alignment that vectors need.
  const std::uint32_t side = fit.small ? 2 * blocking.rows : kLargeSide;
  const std::uint32_t k = (fit.small ? 4 * depth : kLargeSide) - 8;
  const double padding = CeilDivide(k, depth) * depth - k;
  FittedWorkload fitted = Assemble(name, fit, tile, blocking,
                                   {.m = side - 3,
                                    .n = side - 5,
                                    .k = k,
                                    .pitch = side,
                                    .bias = padding * kDefaultA * kDefaultB});
  Workload& workload = fitted.workload;
  workload.buffers.push_back(Array("c_again", 3, Scalar::kF32, *workload.buffers[2].count));
  for (const double value : {kDefaultA, kDefaultB}) {
    workload.push.push_back({Scalar::kF32, Encode(Scalar::kF32, value)});
  }
  return fitted;
}

}  // namespace

std::vector<SuiteEntry> GemmEntries() {
  std::vector<SuiteEntry> entries;
  for (const Scalar type :
       {Scalar::kF16, Scalar::kI8, Scalar::kBF16, Scalar::kE4M3, Scalar::kE5M2}) {
    const std::string name = "gemm_" + (type == Scalar::kI8 ? "int8" : Name(type));
    entries.push_back({name, "Tiled GEMM that stages A and B in shared memory",
                       type == Scalar::kF16 || type == Scalar::kI8,
                       std::bind_front(FitTiled, name, type)});
  }
  entries.push_back({"gemm_early_exit", "GEMM that accumulates under an early-exit test on K", true,
                     FitEarlyExit});
  for (const std::string algorithm : kStagingAlgorithms) {
    const std::string name = "gemm_staged_" + algorithm;
    entries.push_back(
        {name, "GEMM with partial tiles, moved through one scratch array by block loads and stores",
         algorithm == "warp_transpose_timesliced", std::bind_front(FitStaged, name)});
  }
  return entries;
}

}  // namespace coopt::runner
