// Numbers as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "src/vulkan/scalar.hpp"

namespace coopt::runner {

// The bits of "16", "-3", "0x10", "0.5" or "true" as `type`. Empty if it cannot hold the value.
std::optional<std::uint64_t> ParseLiteral(vulkan::Scalar type, const std::string& text);

// The shortest text that ParseLiteral reads back.
std::string FormatLiteral(vulkan::Scalar type, std::uint64_t bits);

// A 32-bit word: an integer of either sign, or a float if it has a point or an exponent.
std::optional<std::uint32_t> ParseWord(const std::string& text);

}  // namespace coopt::runner
