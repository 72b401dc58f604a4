// The optimizer for cooperative-matrix SPIR-V. These functions keep no state, print nothing,
// report failure in their result, and may be called from many threads at once.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "coopt/options.hpp"
#include "coopt/result.hpp"

namespace coopt {

// Optimizes a module of either byte order. Equal words and options give equal results.
Result Optimize(std::span<const std::uint32_t> words, const Options& options = {});

// Counts what a module holds. Empty if it cannot be read.
std::optional<Counts> Count(std::span<const std::uint32_t> words);

// What the analyses know of each function that uses matrices, once its variables are promoted: for
// people who debug a missed rewrite. Its form may change. On failure it is the error message.
std::string DescribeAnalyses(std::span<const std::uint32_t> words, const Options& options = {});

// This library's version: "0.1.0".
std::string Version();

}  // namespace coopt
