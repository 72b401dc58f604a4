// Arithmetic on scalars. Each float operation is done in double and rounded once, to nearest even.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string>

#include "src/ir/constants.hpp"
#include "src/simulator/types.hpp"

namespace coopt::simulator {

struct Number {
  Scalar type = Scalar::kU32;
  std::uint64_t bits = 0;

  std::uint32_t width() const { return WidthOf(type); }
  std::int64_t as_signed() const { return ir::SignExtend(bits, width()); }
  double as_float() const {
    return type == Scalar::kF32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                : Decode(type, bits);
  }
};

// Those that an operation does not have are 0.
using Arguments = std::array<Number, 4>;
// The result's bits, or nothing if SPIR-V leaves it undefined. Those beyond its width do not count.
using Answer = std::optional<std::uint64_t>;
using Calculation = Answer (*)(const Arguments& arguments, Scalar result);

// For an operation that treats each component of its operands alone. Null for any other.
Calculation CalculationOf(Op opcode);
Calculation GlslCalculationOf(std::uint32_t number);

// "Determinant", for a message.
std::string GlslNameOf(std::uint32_t number);

// `total` is of `type`, and `more` has 64 bits. The sum stops at the ends of that type's range.
std::uint64_t AddSaturating(std::uint64_t total, std::uint64_t more, Scalar type, bool is_signed);

}  // namespace coopt::simulator
