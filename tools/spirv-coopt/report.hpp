// Remarks and statistics, for people and for programs. docs/cli.md describes both forms.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "tools/spirv-coopt/job.hpp"

namespace coopt::cli {

struct CountField {
  const char* key;
  const char* label;
  std::uint32_t Counts::* member;
};

inline constexpr auto kCountFields = std::to_array<CountField>({
    {"matrix_variables", "matrix variables", &Counts::matrix_variables},
    {"matrix_loads", "matrix loads", &Counts::matrix_loads},
    {"loop_matrix_loads", "  in loops", &Counts::loop_matrix_loads},
    {"matrix_stores", "matrix stores", &Counts::matrix_stores},
    {"loop_matrix_stores", "  in loops", &Counts::loop_matrix_stores},
    {"multiply_adds", "multiply-adds", &Counts::multiply_adds},
    {"loops", "loops", &Counts::loops},
    {"instructions", "instructions", &Counts::instructions},
    {"words", "words", &Counts::words},
});

// Unrolling raises both counts, but not this.
inline std::optional<double> LoadsPerMultiplyAdd(const Counts& counts) {
  if (counts.multiply_adds == 0) return std::nullopt;
  return 1.0 * counts.matrix_loads / counts.multiply_adds;
}

// Each holds the parts that the arguments ask for in its format.
std::string TextReport(const Arguments& arguments, std::span<const Job> jobs);
std::string JsonReport(const Arguments& arguments, std::span<const Job> jobs);

}  // namespace coopt::cli
