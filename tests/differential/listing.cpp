#include "tests/differential/listing.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/words.hpp"

namespace coopt::differential {

Listing::Listing(const Words& words) : header_(words.begin(), words.begin() + ir::kHeaderWords) {
  for (ir::WordWalker at(words); at.Next();) {
    lines.push_back({at.opcode(), {at.operands().begin(), at.operands().end()}});
  }
}

Words Listing::ToWords() const {
  Words words = header_;
  for (const auto& [opcode, operands] : lines) {
    if (opcode == spv::Op::OpNop) continue;
    words.push_back(ir::FirstWord(opcode, operands.size() + 1));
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
