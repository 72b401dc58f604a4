#include "src/analysis/shared_size.hpp"

#include <algorithm>

#include "src/ir/constants.hpp"

namespace coopt::analysis {
namespace {

using ir::Instruction;
using ir::Op;

// Far above any device's limit, and small enough to multiply.
constexpr std::uint64_t kHugeBytes = std::uint64_t{1} << 31;

// As Vulkan counts shared memory: by the rules for storage buffers.
struct Extent {
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;

  std::uint64_t stride() const { return (bytes + alignment - 1) / alignment * alignment; }
  Extent Times(std::uint64_t count) const {
    return {std::min(stride() * std::min(count, kHugeBytes), kHugeBytes), alignment};
  }
};
using Extents = std::unordered_map<ir::Id, Extent>;

std::optional<Extent> ExtentOf(const ir::Module& module, const Instruction& type,
                               const Extents& known) {
  if (type.Is(Op::OpTypeBool)) return Extent{4, 4};
  if (type.Is(Op::OpTypePointer)) return Extent{8, 8};
  if (type.Is(Op::OpTypeInt) || type.Is(Op::OpTypeFloat)) {
    const std::uint64_t bytes = std::max(type[ir::kWidth] / 8, 1U);
    return Extent{bytes, bytes};
  }
  if (type.Is(Op::OpTypeStruct)) {
    if (module.FindDecoration(type.result, spv::Decoration::Block) != nullptr) return std::nullopt;
    Extent whole;
    for (const ir::Operand& operand : type.operands) {
      const auto member = known.find(operand.word);
      if (member == known.end()) return std::nullopt;
      whole = {Extent{whole.bytes, member->second.alignment}.stride() + member->second.stride(),
               std::max(whole.alignment, member->second.alignment)};
    }
    return whole.Times(1);
  }
  const bool is_sequence =
      type.Is(Op::OpTypeVector) || type.Is(Op::OpTypeMatrix) || type.Is(Op::OpTypeArray);
  const auto element = is_sequence ? known.find(type[ir::kElement]) : known.end();
  if (element == known.end()) return std::nullopt;
  if (type.Is(Op::OpTypeArray)) {
    const auto length = ir::MemberCount(module, type);
    return length ? std::optional(element->second.Times(*length)) : std::nullopt;
  }
  Extent whole = element->second.Times(type[ir::kSize]);
  if (type.Is(Op::OpTypeVector)) whole.alignment *= type[ir::kSize] == 2 ? 2 : 4;
  return whole;
}

}  // namespace

std::optional<std::uint64_t> SharedBytesOf(const ir::Module& module) {
  Extents known;
  std::vector<Extent> variables;
  std::uint64_t widest_alignment = 1;
  for (const Instruction* global : module.globals) {
    if (const auto extent = ExtentOf(module, *global, known)) known[global->result] = *extent;
    if ((!global->Is(Op::OpVariable) && !global->Is(Op::OpUntypedVariableKHR)) ||
        spv::StorageClass{(*global)[ir::kStorage]} != spv::StorageClass::Workgroup) {
      continue;
    }
    if (!global->Is(Op::OpVariable)) return std::nullopt;
    const auto held = known.find(module.Def(global->type)[ir::kPointee]);
    if (held == known.end()) return std::nullopt;
    variables.push_back(held->second);
    widest_alignment = std::max(widest_alignment, held->second.alignment);
  }
  std::uint64_t bytes = 0;
  for (const Extent& variable : variables)
    bytes += Extent{variable.bytes, widest_alignment}.stride();
  return bytes;
}

}  // namespace coopt::analysis
