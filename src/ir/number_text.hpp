// Values as people write them, in flags and in workloads.
#pragma once

#include "src/ir/scalar.hpp"

namespace coopt::ir {

// The bits of "true", "-3", "0x10", "0.5", "inf" or "0x1p-3" in this type. Empty if it cannot hold
// the value. Decimal fractions round to the nearest.
std::optional<std::uint64_t> ParseNumber(Scalar type, std::string_view text);

// The shortest text that ParseNumber reads back.
std::string FormatNumber(Scalar type, std::uint64_t bits);

// A 32-bit word: an integer of either sign, or a float if it has a point or an exponent.
std::optional<std::uint32_t> ParseWord(std::string_view text);

// `bits` cut to the type's width. Empty if that loses more than a sign extension.
std::optional<std::uint64_t> FitBits(Scalar type, std::uint64_t bits);

// "a signed 16-bit integer"
std::string DescribeScalar(Scalar type);

}  // namespace coopt::ir
