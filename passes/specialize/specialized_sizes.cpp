#include "passes/specialize/specialized_sizes.hpp"

#include "passes/passes.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

// Past every offset and stride, and far from overflow.
constexpr std::uint64_t kBeyondAnyBlock = std::uint64_t{1} << 32;

[[noreturn]] void RefuseValues(const char* what, const Instruction& global,
                               const std::string& problem) {
  throw BadSpecialization("with these specialization constants, " + std::string(what) + " %" +
                          std::to_string(global.result) + " " + problem);
}

}  // namespace

void SpecializedSizes::Check(const Instruction& global) {
  if (ir::IsMatrix(global)) {
    CheckElementCount(global, ir::kRows);
    CheckElementCount(global, ir::kColumns);
  } else if (global.Is(Op::OpTypeArray) || global.Is(Op::OpTypeRuntimeArray)) {
    CheckArray(global);
  } else if (global.Is(Op::OpTypeStruct)) {
    CheckStruct(global);
  } else if (global.Is(Op::OpConstantComposite) || global.Is(Op::OpSpecConstantComposite)) {
    const Instruction& type = module_.Def(global.type);
    const auto length = type.Is(Op::OpTypeArray) ? ir::MemberCount(module_, type) : std::nullopt;
    if (length && *length != global.operands.size()) {
      RefuseValues("the constant", global,
                   "lists " + std::to_string(global.operands.size()) +
                       " elements for an array of " + std::to_string(*length));
    }
  }
}

void SpecializedSizes::CheckElementCount(const Instruction& type, std::size_t operand) const {
  const auto size = ir::ConstantValue(module_, type[operand]);
  const Instruction& size_type = module_.TypeOf(type[operand]);
  if (size && (*size == 0 || (size_type[ir::kSignedness] != 0 &&
                              ir::SignExtend(*size, size_type[ir::kWidth]) < 0))) {
    RefuseValues(ir::IsMatrix(type) ? "the matrix type" : "the array type", type,
                 "has no elements");
  }
}

void SpecializedSizes::CheckArray(const Instruction& array) {
  const bool is_sized = array.Is(Op::OpTypeArray);
  if (is_sized) CheckElementCount(array, ir::kLength);
  const Instruction* stride = module_.FindDecoration(array.result, spv::Decoration::ArrayStride);
  if (stride == nullptr) return;
  const std::uint64_t element = ExtentOf(array[ir::kElement]);
  const std::uint64_t length = is_sized ? ir::MemberCount(module_, array).value_or(1) : 1;
  const bool is_affected = affected_.contains(array[ir::kElement]);
  if (is_affected && element > (*stride)[ir::kDecorationValue]) {
    RefuseValues("the elements of the array type", array,
                 "overlap: each takes " + std::to_string(element) + " bytes, and they lie " +
                     std::to_string((*stride)[ir::kDecorationValue]) + " apart");
  }
  if (is_affected || (is_sized && affected_.contains(array[ir::kLength])))
    affected_.insert(array.result);
  const std::uint64_t last =
      (std::min(length, kBeyondAnyBlock) - 1) * (*stride)[ir::kDecorationValue];
  extents_[array.result] = std::min(last, kBeyondAnyBlock) + element;
}

void SpecializedSizes::CheckStruct(const Instruction& type) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> members;  // By offset.
  for (std::uint32_t i = 0; i < type.operands.size(); ++i) {
    const auto* offset = module_.FindMemberDecoration(type.result, i, spv::Decoration::Offset);
    if (offset == nullptr) return;
    members.emplace_back((*offset)[ir::kMemberDecorationValue], i);
  }
  std::ranges::sort(members);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto [offset, member] = members[i];
    const std::uint64_t end = extents_[type.result] = offset + ExtentOf(type[member]);
    if (!affected_.contains(type[member])) continue;
    affected_.insert(type.result);
    if (i + 1 < members.size() && end > members[i + 1].first) {
      RefuseValues("two members of the struct", type,
                   "overlap: member " + std::to_string(member) + " ends at byte " +
                       std::to_string(end) + ", and member " +
                       std::to_string(members[i + 1].second) + " starts at " +
                       std::to_string(members[i + 1].first));
    }
  }
}

std::uint64_t SpecializedSizes::ExtentOf(Id type) const {
  const auto found = extents_.find(type);
  return found != extents_.end() ? found->second : ir::PackedBytes(module_, module_.Def(type));
}

}  // namespace coopt::passes
