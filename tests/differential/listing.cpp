#include "tests/differential/listing.hpp"

#include <algorithm>
#include <utility>

namespace coopt::differential {

Listing::Listing(const Words& words) : header_(words.begin(), words.begin() + kHeaderWords) {
  for (auto at = words.begin() + kHeaderWords; at != words.end(); at += *at >> 16) {
    lines.push_back({spv::Op{*at & 0xFFFF}, {at + 1, at + (*at >> 16)}});
  }
}

Words Listing::ToWords() const {
  Words words = header_;
  for (const auto& [opcode, operands] : lines) {
    if (opcode == spv::Op::OpNop) continue;
    words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << 16 |
                    static_cast<std::uint32_t>(opcode));
    words.insert(words.end(), operands.begin(), operands.end());
  }
  return words;
}

void Listing::InsertBefore(spv::Op opcode, Line line) {
  lines.insert(std::ranges::find(lines, opcode, &Line::opcode), std::move(line));
}

std::string_view TextOf(const Line& line, std::size_t operand) {
  return reinterpret_cast<const char*>(&line.operands[operand]);
}

}  // namespace coopt::differential
