#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>

namespace coopt::interpreter {

// A scalar or a pointer. Composites are rows of these.
using Cell = std::uint64_t;
constexpr Cell kUndefined = ~Cell{0};
constexpr std::uint32_t kWordBits = 32;

// A unary operation ignores `right`. Undefined operands give an undefined result.
Cell Calculate(spv::Op opcode, Cell left, Cell right);
// The low `bits` of an integer, widened to a word.
Cell Extend(Cell value, std::uint32_t bits, bool is_signed = false);

}  // namespace coopt::interpreter
