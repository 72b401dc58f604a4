// Integer arithmetic on ranges of values.
#pragma once

#include <cstdint>

#include "src/ir/instruction.hpp"

namespace coopt::reflect {

// The integers from `low` to `high`, each taken modulo 2 to the width of its type. So -1 to 3 is
// as exact for an unsigned number as for a signed one. By default, any value.
struct Interval {
  static constexpr std::int64_t kLimit = std::int64_t{1} << 62;

  std::int64_t low = -kLimit;
  std::int64_t high = kLimit;
  // If not 0, the number of a table of its exact value in each workgroup. No arithmetic here keeps
  // it.
  std::uint32_t table = 0;

  bool is_any() const { return low <= -kLimit || high >= kLimit; }
  bool is_single() const { return low == high; }
  bool operator==(const Interval&) const = default;
};

Interval Exactly(std::uint64_t bits, std::uint32_t width);
Interval Hull(Interval one, Interval other);

// The same bits as numbers of that kind. Of 64 bits, the result may still be any value.
Interval AsUnsigned(Interval value, std::uint32_t width);
Interval AsSigned(Interval value, std::uint32_t width);

// These two do not wrap.
Interval Sum(Interval one, Interval other);
Interval Product(Interval one, Interval other);

// Any value for an operation that it does not know. `width` is that of the first operand. For an
// operation with one operand, the second does not count.
Interval Apply(spv::Op operation, Interval left, Interval right, std::uint32_t width);
// The same for an instruction of GLSL.std.450.
Interval ApplyGlsl(std::uint32_t number, Interval first, Interval second, Interval third,
                   std::uint32_t width);

}  // namespace coopt::reflect
