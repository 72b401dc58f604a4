#include <algorithm>

#include "src/runner/suite/catalog.hpp"
#include "src/runner/suite/reference.hpp"

namespace coopt::runner {
namespace {

using reflect::MatrixShape;

enum class Style { kCubeCl, kCubeClAddress, kGlsl };

// A head dimension of three tiles, with key blocks of two: 6 K and 6 V tiles for each strip.
constexpr std::uint32_t kThreeTiles = 0;

std::string NameOf(Style style, std::uint32_t dimension) {
  constexpr const char* kNames[] = {"cubecl", "cubecl_address", "glsl"};
  return std::string("attention_") + kNames[static_cast<int>(style)] + "_" +
         (dimension == kThreeTiles ? "small" : "d" + std::to_string(dimension));
}

// The tiles that shaders/CMakeLists.txt compiles the CubeCL-style kernels for.
bool IsCompiled(const MatrixShape& tile) {
  const std::string size = Dimensions(tile.m, tile.n, tile.k);
  return size == "8x8x8" || size == "16x16x16" || size == "8x16x16" || size == "8x8x16";
}

void DescribeBuffers(Style style, const AttentionProblem& problem, Workload& workload) {
  const std::uint64_t count = std::uint64_t{problem.heads} * problem.length * problem.dimension;
  workload.buffers = {Array("q", 0, Scalar::kF16, count), Array("k", 1, Scalar::kF16, count),
                      Array("v", 2, Scalar::kF16, count), Array("o", 3, Scalar::kF32, count)};
  // Scores this wide make the running maximum move.
  workload.buffers[0].contents = formats::RandomContents{{{-6, 6}}};
  workload.push = PushWords({problem.length, problem.keys});
  if (style != Style::kCubeClAddress) return;
  for (BufferDescription& buffer : workload.buffers) {
    buffer.slots.clear();
    workload.push.push_back({.type = Scalar::kU64, .address = buffer.name});
  }
  workload.push.push_back({.bits = count});
}

FittedWorkload FitAttention(Style style, std::uint32_t dimension, const Fit& fit) {
  const bool is_glsl = style == Style::kGlsl;
  const MatrixShape tile = fit.Tile(Scalar::kF16, Scalar::kF32, [&](const MatrixShape& shape) {
    return is_glsl ? std::max(shape.n, shape.k) <= 16 : IsCompiled(shape);
  });
  const std::uint32_t side = std::max(tile.n, tile.k);
  const std::uint32_t subgroups = fit.narrow() ? 2 : 4;
  const std::uint32_t rows = subgroups * 2 * tile.m;  // Of a workgroup: two strips per subgroup.
  const std::uint32_t length = fit.small ? 2 * rows : 4096;
  // The last key block is partly masked.
  const AttentionProblem problem = {fit.small ? 2U : 32U, length, length - 5,
                                    dimension == kThreeTiles ? 3 * side : dimension};

  Workload workload = {.groups = {length / rows, problem.heads, 1},
                       .subgroup_size = fit.SubgroupSize()};
  std::vector<std::uint32_t> spec = {subgroups * workload.subgroup_size, workload.subgroup_size};
  if (is_glsl) {
    spec.insert(spec.end(),
                {tile.m, tile.n, tile.k, problem.dimension, (fit.narrow() ? 1 : 2) * side});
  }
  workload.spec = SpecList(spec);
  DescribeBuffers(style, problem, workload);
  for (std::uint32_t query = 0; query < length; ++query) {
    workload.operations += 4.0 * problem.heads * problem.dimension * std::min(query, problem.keys);
  }
  const std::string tile_size = Dimensions(tile.m, tile.n, tile.k);
  return {is_glsl ? "attention_glsl" : NameOf(style, dimension) + "_" + tile_size,
          std::to_string(problem.heads) + " heads of " + std::to_string(length) + "x" +
              std::to_string(problem.dimension) + ", tile " + tile_size,
          workload, AttentionReference(problem)};
}

}  // namespace

std::vector<SuiteEntry> AttentionEntries() {
  constexpr const char* kDescriptions[] = {
      "FlashAttention in the style of CubeCL 0.10: a variable per fragment, aliased shared blocks",
      "FlashAttention in the style of CubeCL 0.11: device addresses and clamped indices",
      "FlashAttention as GLSL is written: arrays of fragments, K and V staged in shared memory"};
  std::vector<SuiteEntry> entries;
  for (const Style style : {Style::kCubeCl, Style::kCubeClAddress, Style::kGlsl}) {
    for (const std::uint32_t dimension : {kThreeTiles, 64U, 128U}) {
      entries.push_back({NameOf(style, dimension), kDescriptions[static_cast<int>(style)],
                         dimension == kThreeTiles && style != Style::kCubeClAddress,
                         std::bind_front(FitAttention, style, dimension)});
    }
  }
  return entries;
}

}  // namespace coopt::runner
