#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>

namespace coopt::interpreter {

// A scalar or a pointer. Composites are rows of these.
using Cell = std::uint64_t;
constexpr Cell kUndefined = ~Cell{0};

// A unary operation ignores `right`. Undefined operands give an undefined result.
Cell Calculate(spv::Op opcode, Cell left, Cell right);

}  // namespace coopt::interpreter
