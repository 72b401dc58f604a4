// Which bits of a value are undefined. A word that is filled field by field ends up defined.
#pragma once

#include <array>
#include <cstdint>

#include "src/simulator/numbers.hpp"
#include "src/simulator/registers.hpp"

namespace coopt::simulator {

std::uint64_t UnknownBitsOf(const Cell& cell, std::uint32_t width);

// Of 64 bits, neighbors go in pairs.
Cell WithUnknownBits(std::uint64_t bits, std::uint64_t unknown, std::uint32_t undefined_by,
                     std::uint32_t width);

// The undefined bits of a result of `width` bits, from those of the operands.
std::uint64_t UnknownBitsAfter(Op opcode, const Arguments& arguments,
                               const std::array<std::uint64_t, 4>& unknown, std::uint32_t width);

}  // namespace coopt::simulator
