// Values that users give for a scalar type.
#pragma once

#include <optional>
#include <string_view>

#include "src/ir/instruction.hpp"

namespace coopt::ir {

// The bits of "true", "-3", "0x10" or "0.5" in this type. Empty if it cannot hold them.
std::optional<std::uint64_t> ParseNumber(std::string_view text, const Instruction& type);

// `bits` cut to the type's width. Empty if that loses more than a sign extension.
std::optional<std::uint64_t> FitBits(std::uint64_t bits, const Instruction& type);

// "a signed 16-bit integer"
std::string DescribeScalar(const Instruction& type);

}  // namespace coopt::ir
