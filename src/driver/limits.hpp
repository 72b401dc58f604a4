// Refuses what is far beyond any real shader, before the validator or a pass can spend time or
// stack on it. docs/limits.md has them all.
#pragma once

#include <cstdint>
#include <span>

namespace coopt {

constexpr std::size_t kMaxModuleWords = std::size_t{1} << 22;
// SPIR-V's own limits for structs and for control flow.
constexpr std::uint32_t kMaxTypeNesting = 255;
constexpr std::uint32_t kMaxControlNesting = 1023;

// Takes any words in host order that have a whole header. Throws Failure.
void CheckLimits(std::span<const std::uint32_t> words);

}  // namespace coopt
