// A module as a list of instructions, for the few edits and checks that need no more.
#pragma once

#include <spirv/unified1/spirv.hpp11>

#include "tests/support/compile.hpp"

namespace coopt::differential {

using test::Words;

struct Line {
  spv::Op opcode = spv::Op::OpNop;  // These are left out of the module.
  Words operands;                   // With its type and result.

  std::uint32_t& operator[](std::size_t index) { return operands[index]; }
  std::uint32_t operator[](std::size_t index) const { return operands[index]; }
  auto operator<=>(const Line&) const = default;
};

class Listing {
 public:
  explicit Listing(const Words& words);

  Words ToWords() const;
  std::uint32_t NewId() { return header_[kBound]++; }
  // Puts it ahead of the first line with that opcode.
  void InsertBefore(spv::Op opcode, Line line);

  std::vector<Line> lines;

 private:
  static constexpr std::size_t kBound = 3;

  Words header_;
};

// The string that starts at that operand.
std::string_view TextOf(const Line& line, std::size_t operand);

}  // namespace coopt::differential
