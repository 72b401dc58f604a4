// The cooperative-matrix modules of ggml's Vulkan back end, and the jobs that are measured on them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "coopt/options.hpp"

namespace coopt::bench {

using Words = std::vector<std::uint32_t>;
using Specializations = std::map<std::uint32_t, std::uint32_t>;

struct Module {
  std::string name;  // "matmul-021" or "other-003", by its place in the library.
  bool is_matmul = false;
  Words words;
};

// Finds the modules in libggml-vulkan.so. Throws io::Error if it holds no matmul.
std::vector<Module> ReadModules(const std::string& library, bool needs_matrices = true);

// The specialization constants of the matmuls.
struct MatmulTile {
  std::uint32_t invocations;
  std::uint32_t group_rows, group_columns;
  std::uint32_t subgroup_rows, subgroup_columns;
  std::uint32_t matrix_size;
  std::uint32_t subgroup_size;
  bool aligned;  // The sizes are multiples of the tile's.

  Specializations ById() const;
};

constexpr MatmulTile kLargeTile = {128, 128, 128, 64, 64, 16, 32, true};

// Ours, making every legal reuse, and validating as ggml's modules need.
Options OurOptions(const Specializations& constants);

// spirv-opt -O without validation, after freezing the constants if any are given. Empty on failure.
Words OptimizeWithStock(std::span<const std::uint32_t> words, const Specializations& constants);

// The validator's message, or empty.
std::string WhyInvalid(std::span<const std::uint32_t> words);

std::string StockVersion();

}  // namespace coopt::bench
