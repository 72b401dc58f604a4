#include "src/driver/limits.hpp"

#include <unordered_map>

#include "src/driver/spirv_tools.hpp"
#include "src/ir/module.hpp"

namespace coopt {
namespace {

using ir::Op;

void Require(std::size_t value, std::size_t limit, const char* what) {
  if (value <= limit) return;
  throw Failure{Status::kInvalidInput, std::string("the input is beyond a limit: ") + what +
                                           " is " + std::to_string(value) + ", and may be " +
                                           std::to_string(limit)};
}

// The operands of a type declaration that name the types that it is made of.
std::span<const std::uint32_t> PartsOf(Op opcode, std::span<const std::uint32_t> operands) {
  if (opcode == Op::OpTypeStruct) return operands;
  return opcode == Op::OpTypePointer ? operands.last(1) : operands.subspan(ir::kElement, 1);
}

}  // namespace

void CheckLimits(std::span<const std::uint32_t> words) {
  Require(words.size_bytes(), kMaxModuleWords * sizeof(std::uint32_t), "its size in bytes");
  Require(words[ir::kBoundWord], ir::kMaxIdBound, "its id bound");

  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<ir::Id, std::uint32_t> type_depths(&arena);
  std::vector<ir::Id> open_merges;
  // If they are not all whole, the parser says what is wrong.
  for (ir::WordWalker at(words); at.Next();) {
    const Op opcode = at.opcode();
    const auto operands = at.operands();
    if (operands.empty()) continue;
    if (opcode == Op::OpFunction) {
      open_merges.clear();
    } else if (opcode == Op::OpLabel) {
      if (!open_merges.empty() && open_merges.back() == operands.front()) open_merges.pop_back();
    } else if (opcode == Op::OpLoopMerge || opcode == Op::OpSelectionMerge) {
      open_merges.push_back(operands.front());
      Require(open_merges.size(), kMaxControlNesting, "the nesting of its control flow");
    } else if (operands.size() > 1 && opcode >= Op::OpTypeArray && opcode <= Op::OpTypePointer) {
      std::uint32_t depth = 0;
      for (const ir::Id part : PartsOf(opcode, operands.last(operands.size() - 1))) {
        const auto found = type_depths.find(part);
        if (found != type_depths.end()) depth = std::max(depth, found->second);
      }
      // The pointer to a variable is no level of its type.
      Require(depth + (opcode == Op::OpTypePointer ? 0 : 1), kMaxTypeNesting,
              "the nesting of its types");
      type_depths[operands.front()] = depth + 1;
    }
  }
}

}  // namespace coopt
