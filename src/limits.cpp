#include "src/limits.hpp"

#include <unordered_map>

#include "src/ir/module.hpp"
#include "src/spirv_tools.hpp"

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
  if (opcode == Op::OpTypeStruct) return operands.subspan(1);
  if (opcode == Op::OpTypePointer) return operands.last(1);
  return operands.subspan(1, 1);
}

}  // namespace

void CheckLimits(std::span<const std::uint32_t> words) {
  Require(words.size_bytes(), kMaxModuleWords * sizeof(std::uint32_t), "its size in bytes");
  Require(words[ir::kBoundWord], ir::kMaxIdBound, "its id bound");

  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<ir::Id, std::uint32_t> type_depths(&arena);
  std::vector<ir::Id> open_merges;
  for (auto rest = words.subspan(ir::kHeaderWords); !rest.empty();) {
    const std::size_t length = rest[0] >> 16;
    if (length == 0 || length > rest.size()) return;  // The parser says what is wrong.
    const auto opcode = static_cast<Op>(rest[0] & 0xFFFF);
    const auto operands = rest.subspan(1, length - 1);
    rest = rest.subspan(length);
    if (operands.empty()) continue;
    if (opcode == Op::OpFunction) {
      open_merges.clear();
    } else if (opcode == Op::OpLabel) {
      if (!open_merges.empty() && open_merges.back() == operands[0]) open_merges.pop_back();
    } else if (opcode == Op::OpLoopMerge || opcode == Op::OpSelectionMerge) {
      open_merges.push_back(operands[0]);
      Require(open_merges.size(), kMaxControlNesting, "the nesting of its control flow");
    } else if (operands.size() > 1 && opcode >= Op::OpTypeArray && opcode <= Op::OpTypePointer) {
      std::uint32_t depth = 0;
      for (const ir::Id part : PartsOf(opcode, operands)) {
        const auto found = type_depths.find(part);
        if (found != type_depths.end()) depth = std::max(depth, found->second);
      }
      // The pointer to a variable is no level of its type.
      Require(depth + (opcode == Op::OpTypePointer ? 0 : 1), kMaxTypeNesting,
              "the nesting of its types");
      type_depths[operands[0]] = depth + 1;
    }
  }
}

}  // namespace coopt
