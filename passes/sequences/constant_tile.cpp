#include "passes/sequences/constant_tile.hpp"

#include <set>

#include "src/ir/constants.hpp"

namespace coopt::passes {
namespace {

constexpr std::uint32_t kTileAlignment = 16;
constexpr std::size_t kMaxOperations = 32;
constexpr std::size_t kMaxConstants = 256;

// Whether a division or a shift could be undefined with this on its right.
bool MayBeUndefined(const ir::Module& module, Op opcode, Id right) {
  const std::optional<std::uint64_t> value = ir::ConstantValue(module, right);
  if (opcode >= Op::OpShiftRightLogical && opcode <= Op::OpShiftLeftLogical)
    return value.value_or(32) >= 32;
  return opcode >= Op::OpUDiv && opcode <= Op::OpSMod &&
         (value.value_or(0) == 0 || *value > std::numeric_limits<std::int32_t>::max());
}

bool IsAlwaysDefined(const ir::Module& module, const Instruction& operation) {
  switch (operation.opcode) {
    case Op::OpIAdd:
    case Op::OpISub:
    case Op::OpIMul:
    case Op::OpUDiv:
    case Op::OpSDiv:
    case Op::OpUMod:
    case Op::OpShiftLeftLogical:
    case Op::OpShiftRightLogical:
      return !MayBeUndefined(module, operation.opcode, operation[ir::kRight]) &&
             !module.FindDecoration(operation.result, spv::Decoration::NoSignedWrap) &&
             !module.FindDecoration(operation.result, spv::Decoration::NoUnsignedWrap);
    case Op::OpBitcast:
    case Op::OpLogicalNot:
    case Op::OpLogicalAnd:
    case Op::OpLogicalOr:
      return true;
    default:
      return operation.opcode >= Op::OpIEqual && operation.opcode <= Op::OpSLessThanEqual;
  }
}

// Whether no constant expression behind the values can be undefined, whatever is specialized.
bool RestOnDefinedConstants(const ir::Module& module, std::vector<Id> pending,
                            const Instruction& counter) {
  for (std::set<Id> seen = {counter.result}; !pending.empty();) {
    const Instruction& made = module.Def(pending.back());
    pending.pop_back();
    if (!seen.insert(made.result).second) continue;
    if (seen.size() > kMaxConstants ||
        (made.Is(Op::OpSpecConstantOp) &&
         MayBeUndefined(module, Op{made[ir::kSpecOpcode]}, made.operands.back().word))) {
      return false;
    }
    for (const ir::Operand& operand : made.operands) {
      if (operand.is_id) pending.push_back(operand.word);
    }
  }
  return true;
}

bool PromisesMoreAlignment(const Instruction& load) {
  return load.operands.size() > ir::kLoadAlignment &&
         (load[ir::kLoadMemoryMask] & static_cast<unsigned>(spv::MemoryAccessMask::Aligned)) != 0 &&
         load[ir::kLoadAlignment] > kTileAlignment;
}

// The array that the chain's last index is into: a whole variable, or an aligned member of one.
const Instruction* IndexedArray(const ir::Module& module, const Instruction& chain) {
  const Instruction& variable = module.Def(chain[ir::kBase]);
  if (!variable.Is(Op::OpVariable) ||
      spv::StorageClass{variable[ir::kStorage]} != spv::StorageClass::Workgroup) {
    return nullptr;
  }
  const Instruction* type = &module.Def(module.Def(variable.type)[ir::kPointee]);
  std::size_t last = ir::kFirstIndex;
  if (type->Is(Op::OpTypeStruct) && chain.operands.size() > last) {
    const auto member =
        static_cast<std::uint32_t>(ir::ConstantValue(module, chain[last++]).value_or(0));
    const Instruction* offset =
        module.FindMemberDecoration(type->result, member, spv::Decoration::Offset);
    if (offset == nullptr || (*offset)[ir::kMemberDecorationValue] % kTileAlignment != 0)
      return nullptr;
    type = &module.Def((*type)[member]);
  }
  return type->Is(Op::OpTypeArray) && chain.operands.size() == last + 1 ? type : nullptr;
}

}  // namespace

bool FollowsFromConstants(const ir::Module& module, Id value, const Instruction& counter) {
  std::set<Id> seen = {counter.result};
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& made = module.Def(pending.back());
    pending.pop_back();
    if (!seen.insert(made.result).second) continue;
    const std::uint32_t width = ir::IntegerWidth(module.Def(made.type));
    if ((width != 32 && width != 1) || seen.size() > kMaxOperations) return false;
    if (made.opcode >= Op::OpConstantTrue && made.opcode <= Op::OpSpecConstantOp) continue;
    if (!IsAlwaysDefined(module, made)) return false;
    for (const ir::Operand& operand : made.operands) pending.push_back(operand.word);
  }
  return true;
}

std::optional<ConstantTile> AsConstantTile(const ir::Module& module, const Instruction& load,
                                           const analysis::Counter& counter) {
  const Instruction& chain = module.Def(load[ir::kPointer]);
  const bool is_chain = chain.Is(Op::OpAccessChain) || chain.Is(Op::OpInBoundsAccessChain);
  const Instruction* array = is_chain ? IndexedArray(module, chain) : nullptr;
  const std::uint64_t layout = ir::ConstantValue(module, load[ir::kLoadLayout]).value_or(2);
  if (array == nullptr || layout > 1 || load.operands.size() <= ir::kLoadStride ||
      PromisesMoreAlignment(load)) {
    return std::nullopt;
  }

  const Instruction& matrix = module.Def(load.type);
  const bool is_row_major = layout == 0;
  const ConstantTile tile = {
      .index = chain.operands.back().word,
      .stride = load[ir::kLoadStride],
      .array_length = (*array)[ir::kLength],
      .lines = matrix[is_row_major ? ir::kRows : ir::kColumns],
      .line_length = matrix[is_row_major ? ir::kColumns : ir::kRows],
      .unit_bytes = ir::PackedBytes(module, module.Def((*array)[ir::kElement])),
      .element_bytes = ir::PackedBytes(module, module.Def(matrix[ir::kComponent]))};
  const Instruction* spacing = module.FindDecoration(array->result, spv::Decoration::ArrayStride);
  if (tile.unit_bytes == 0 || tile.element_bytes == 0 ||
      (spacing != nullptr && (*spacing)[ir::kDecorationValue] != tile.unit_bytes)) {
    return std::nullopt;
  }
  for (const Id value :
       {tile.index, tile.stride, tile.array_length, tile.lines, tile.line_length}) {
    if (!FollowsFromConstants(module, value, *counter.phi)) return std::nullopt;
  }
  if (!RestOnDefinedConstants(module, {tile.index, tile.stride, counter.first, counter.step},
                              *counter.phi))
    return std::nullopt;
  return tile;
}

// Once the index and the stride are below the length of a shared array, nothing here wraps round.
Id IsSafeToLoad(ir::Module& module, ir::Builder builder, const ConstantTile& tile) {
  const auto number = [&](Op opcode, Id left, Id right) {
    return builder.Value(opcode, ir::UintType(module), {Ref(left), Ref(right)});
  };
  const auto truth = [&](Op opcode, Id left, Id right) {
    return builder.Value(opcode, ir::BoolType(module), {Ref(left), Ref(right)});
  };
  const auto constant = [&](std::uint32_t value) { return ir::UintConstant(module, value); };
  const auto bytes = [&](Id units) { return number(Op::OpIMul, units, constant(tile.unit_bytes)); };

  const Id later_lines = number(Op::OpISub, tile.lines, constant(1));
  const Id last_line = number(Op::OpIAdd, tile.index, number(Op::OpIMul, later_lines, tile.stride));
  const Id line_bytes = number(Op::OpIMul, tile.line_length, constant(tile.element_bytes));
  const Id end = number(Op::OpIAdd, bytes(last_line), line_bytes);
  const Id places = bytes(number(Op::OpBitwiseOr, tile.index, tile.stride));
  Id is_safe = truth(Op::OpIEqual, number(Op::OpBitwiseAnd, places, constant(kTileAlignment - 1)),
                     constant(0));
  for (const auto& [part, whole] : {std::pair{tile.index, tile.array_length},
                                    {tile.stride, tile.array_length},
                                    {end, bytes(tile.array_length)}}) {
    is_safe = truth(Op::OpLogicalAnd, is_safe, truth(Op::OpULessThanEqual, part, whole));
  }
  return is_safe;
}

}  // namespace coopt::passes
