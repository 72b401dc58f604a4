#include "src/simulator/types.hpp"

#include <algorithm>
#include <bit>

#include "src/simulator/simulator.hpp"

namespace coopt::simulator {
namespace {

constexpr std::uint64_t kMaxValueCells = 1 << 20;
constexpr std::uint64_t kMaxMatrixSide = 1024;
// Sizes stop growing here, where nothing can hold them any more.
constexpr std::uint64_t kHuge = std::uint64_t{1} << 31;

std::uint64_t Times(std::uint64_t count, std::uint64_t each) {
  return std::min(std::min(count, kHuge) * std::min(each, kHuge), kHuge);
}

std::uint64_t RoundUp(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

// A pointer to a member's matN has a type that knows nothing of the member's decorations.
bool LiesAsItsTypeSays(const ir::Module& module, Id parent, std::uint32_t index, const Type* type) {
  const ir::Instruction* stride =
      module.FindMemberDecoration(parent, index, spv::Decoration::MatrixStride);
  if (stride == nullptr) return true;
  while (type->opcode == Op::OpTypeArray || type->opcode == Op::OpTypeRuntimeArray)
    type = type->element;
  return type->stride == (*stride)[ir::kMemberDecorationValue] &&
         module.FindMemberDecoration(parent, index, spv::Decoration::RowMajor) == nullptr;
}

}  // namespace

Part Type::PartAt(std::uint64_t index) const {
  if (opcode == Op::OpTypeStruct && index < members.size()) return members[index];
  if (opcode == Op::OpTypeStruct || element == nullptr) {
    throw Refusal(obstacle != nullptr ? obstacle : "an index names no part of its type");
  }
  return {element, index * element->cells, index * stride};
}

std::vector<Leaf> LeavesOf(const Type& type) {
  std::vector<Leaf> leaves;
  for (std::vector<Part> pending = {{&type, 0, 0}}; !pending.empty();) {
    const Part whole = pending.back();
    pending.pop_back();
    if (whole.type->cells == 0) continue;
    if (whole.type->count == 0) leaves.push_back({whole.byte, SizeOf(whole.type->scalar)});
    for (std::uint64_t i = whole.type->count; i-- > 0;) {
      pending.push_back(whole.type->PartAt(i));
      pending.back().byte += whole.byte;
    }
  }
  return leaves;
}

std::optional<std::uint32_t> DecorationOf(const ir::Module& module, Id id,
                                          spv::Decoration decoration) {
  const ir::Instruction* found = module.FindDecoration(id, decoration);
  if (found == nullptr) return std::nullopt;
  return found->operands.size() > ir::kDecorationValue ? (*found)[ir::kDecorationValue] : 0;
}

void Types::Add(const ir::Instruction& declaration) {
  if (declaration.Is(Op::OpTypeForwardPointer)) {
    MakePointer(types_[declaration[ir::kForwardDeclared]], declaration[ir::kForwardStorage]);
    return;
  }
  Type& type = types_[declaration.result];
  type.opcode = declaration.opcode;
  type.stride = DecorationOf(module_, declaration.result, spv::Decoration::ArrayStride).value_or(0);
  if (const std::optional<Scalar> scalar = ir::ScalarOf(declaration)) {
    type.scalar = *scalar;
    type.cells = 1;
    type.bytes = type.alignment = SizeOf(*scalar);
    return;
  }
  if (declaration.Is(Op::OpTypeFloat) && declaration[ir::kWidth] == 4) {
    type = {.opcode = type.opcode, .scalar = Scalar::kF16, .cells = 1, .bytes = 2, .is_fp4 = true};
    return;
  }
  switch (declaration.opcode) {
    case Op::OpTypeVoid:
    case Op::OpTypeFunction:
      break;
    case Op::OpTypePointer:
      type.element = &types_[declaration[ir::kPointee]];
      [[fallthrough]];
    case Op::OpTypeUntypedPointerKHR:
      MakePointer(type, declaration[ir::kStorage]);
      break;
    case Op::OpTypeVector:
      MakeSequence(type, declaration, declaration[ir::kSize]);
      type.alignment = std::bit_ceil(type.bytes);
      break;
    case Op::OpTypeMatrix:
      MakeSequence(type, declaration, declaration[ir::kSize]);
      break;
    case Op::OpTypeArray:
      MakeSequence(type, declaration, constant_(declaration[ir::kLength]));
      break;
    case Op::OpTypeRuntimeArray:
      MakeSequence(type, declaration, Type::kUnbounded);
      break;
    case Op::OpTypeCooperativeMatrixKHR:
      MakeMatrix(type, declaration);
      break;
    case Op::OpTypeTensorLayoutNV:
    case Op::OpTypeTensorViewNV:
      MakeTensor(type, declaration);
      break;
    case Op::OpTypeStruct:
      MakeStruct(type, declaration);
      break;
    default:
      type.obstacle = "images, samplers and other such types are not simulated";
  }
  if (type.cells > kMaxValueCells) type.obstacle = "a value has more than 1,048,576 scalars";
}

void Types::MakePointer(Type& type, std::uint32_t storage) const {
  type.storage = spv::StorageClass{storage};
  type.cells = 1;
  type.bytes = type.alignment = SizeOf(type.scalar);
}

// Without an explicit layout, parts lie at their natural alignment, as drivers put them.
void Types::MakeSequence(Type& type, const ir::Instruction& declaration, std::uint64_t count) {
  const Type& element = types_[declaration[ir::kElement]];
  type.is_descriptor_array = element.is_block && type.stride == 0;
  if (type.stride == 0) type.stride = RoundUp(element.bytes, element.alignment);
  type.element = &element;
  type.count = count;
  type.scalar = element.scalar;
  type.cells = Times(count, element.cells);
  type.bytes = Times(count, type.stride);
  type.alignment = element.alignment;
  type.holds_matrix = element.holds_matrix;
  type.spans_workgroup = element.spans_workgroup;
  type.is_fp4 = element.is_fp4;
  type.obstacle = element.obstacle;
}

// To one invocation, it is a row of the elements that it holds.
void Types::MakeMatrix(Type& type, const ir::Instruction& declaration) {
  const std::uint64_t rows = constant_(declaration[ir::kRows]);
  const std::uint64_t columns = constant_(declaration[ir::kColumns]);
  const auto scope = static_cast<spv::Scope>(constant_(declaration[ir::kScope]));
  type.holders = scope == spv::Scope::Workgroup ? invocations_ : subgroup_size_;
  MakeSequence(type, declaration, RoundUp(Times(rows, columns), type.holders) / type.holders);
  type.spans_workgroup = scope == spv::Scope::Workgroup;
  has_workgroup_matrices_ |= type.spans_workgroup;
  type.rows = static_cast<std::uint32_t>(rows);
  type.columns = static_cast<std::uint32_t>(columns);
  type.use = static_cast<spv::CooperativeMatrixUse>(constant_(declaration[ir::kUse]));
  type.holds_matrix = true;
  if (scope != spv::Scope::Subgroup && scope != spv::Scope::Workgroup) {
    type.obstacle = "only matrices of subgroup or workgroup scope are simulated";
  } else if (std::min(rows, columns) == 0 || std::max(rows, columns) > kMaxMatrixSide) {
    type.obstacle = "a matrix needs 1 to 1,024 rows and columns; check the constants";
  }
}

// tensors.cpp says what the cells hold.
void Types::MakeTensor(Type& type, const ir::Instruction& declaration) {
  const auto constant = [&](std::size_t operand) {
    return static_cast<std::uint32_t>(constant_(declaration[operand]));
  };
  TensorTraits& tensor = type.tensor;
  tensor.rank = constant(ir::kTensorRank);
  type.scalar = Scalar::kU32;
  if (tensor.rank == 0 || tensor.rank > kMaxTensorRank) {
    type.obstacle = "a tensor needs 1 to 5 dimensions";
  } else if (declaration.Is(Op::OpTypeTensorLayoutNV)) {
    tensor.clamp = spv::TensorClampMode{constant(ir::kClampMode)};
    type.cells = 5 * tensor.rank + 1;
  } else {
    tensor.has_dimensions = constant(ir::kHasDimensions) != 0;
    for (std::size_t i = 0; i < tensor.rank; ++i)
      tensor.permutation[i] = constant(ir::kPermutation + i);
    type.cells = 2 * tensor.rank + 4;
  }
}

void Types::MakeStruct(Type& type, const ir::Instruction& declaration) {
  static const Type kLaidOutMatrix = {
      .obstacle = "a row-major or padded matN, unlike a cooperative matrix, is not simulated"};
  const Id id = declaration.result;
  type.is_block = DecorationOf(module_, id, spv::Decoration::Block) ||
                  DecorationOf(module_, id, spv::Decoration::BufferBlock);
  for (const ir::Operand& operand : declaration.operands) {
    const auto index = static_cast<std::uint32_t>(type.count++);
    const Type& declared = types_[operand.word];
    const Type& member =
        LiesAsItsTypeSays(module_, id, index, &declared) ? declared : kLaidOutMatrix;
    const ir::Instruction* offset =
        module_.FindMemberDecoration(id, index, spv::Decoration::Offset);
    const std::uint64_t byte = offset != nullptr ? (*offset)[ir::kMemberDecorationValue]
                                                 : RoundUp(type.bytes, member.alignment);
    type.members.push_back({&member, type.cells, byte});
    if (const auto* built_in = module_.FindMemberDecoration(id, index, spv::Decoration::BuiltIn))
      type.members.back().built_in = (*built_in)[ir::kMemberDecorationValue];
    type.cells = std::min(type.cells + member.cells, kHuge);
    type.bytes = std::min(std::max(type.bytes, byte + member.bytes), kHuge);
    type.alignment = std::max(type.alignment, member.alignment);
    type.holds_matrix |= member.holds_matrix;
    type.spans_workgroup |= member.spans_workgroup;
    if (member.obstacle != nullptr) type.obstacle = member.obstacle;
  }
}

}  // namespace coopt::simulator
