#include "src/vulkan/module_index.hpp"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>

#include "src/vulkan/error.hpp"

namespace coopt::vulkan {
namespace {

using spv::Op;

std::vector<Instruction> Parse(std::span<const std::uint32_t> words) {
  if (words.size() < 5 || words[0] != spv::MagicNumber) {
    throw Error("the module is not SPIR-V in this machine's byte order");
  }
  struct State {
    std::span<const std::uint32_t> rest;
    std::vector<Instruction> instructions;
  } state{words.subspan(5), {}};
  const auto add = [](void* user, const spv_parsed_instruction_t* parsed) {
    State& self = *static_cast<State*>(user);
    const std::size_t skipped = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
    self.instructions.push_back({static_cast<Op>(parsed->opcode), parsed->type_id,
                                 parsed->result_id,
                                 self.rest.subspan(skipped, parsed->num_words - skipped)});
    for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
      if (operand.type != SPV_OPERAND_TYPE_ID) continue;
      self.instructions.back().used_ids.push_back(self.rest[operand.offset]);
    }
    self.rest = self.rest.subspan(parsed->num_words);
    return SPV_SUCCESS;
  };
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  spv_diagnostic diagnostic = nullptr;
  if (spvBinaryParse(context.get(), &state, words.data(), words.size(), nullptr, add,
                     &diagnostic) != SPV_SUCCESS) {
    const std::string cause = diagnostic != nullptr ? diagnostic->error : "unknown cause";
    spvDiagnosticDestroy(diagnostic);
    throw Error("the module cannot be read: " + cause);
  }
  return std::move(state.instructions);
}

struct Integer {
  std::uint64_t bits = 0;
  std::int64_t extended = 0;
};

std::optional<std::uint64_t> Divide(Op opcode, Integer a, Integer b) {
  if (b.bits == 0) return std::nullopt;
  if (opcode == Op::OpUDiv) return a.bits / b.bits;
  if (opcode == Op::OpUMod) return a.bits % b.bits;
  if (b.extended == -1) return opcode == Op::OpSDiv ? 0 - a.bits : 0;
  if (opcode == Op::OpSDiv) return a.extended / b.extended;
  const std::int64_t remainder = a.extended % b.extended;
  const bool flip = opcode == Op::OpSMod && remainder != 0 && (remainder < 0) != (b.extended < 0);
  return flip ? remainder + b.extended : remainder;
}

std::optional<std::uint64_t> Apply(Op opcode, Integer a, Integer b, Integer c) {
  // clang-format off
  switch (opcode) {
    case Op::OpUConvert:             return a.bits;
    case Op::OpSConvert:             return a.extended;
    case Op::OpSNegate:              return 0 - a.bits;
    case Op::OpNot:                  return ~a.bits;
    case Op::OpLogicalNot:           return a.bits == 0;
    case Op::OpIAdd:                 return a.bits + b.bits;
    case Op::OpISub:                 return a.bits - b.bits;
    case Op::OpIMul:                 return a.bits * b.bits;
    case Op::OpUDiv: case Op::OpSDiv: case Op::OpUMod: case Op::OpSRem:
    case Op::OpSMod:                 return Divide(opcode, a, b);
    case Op::OpShiftLeftLogical:     return a.bits << (b.bits & 63);
    case Op::OpShiftRightLogical:    return a.bits >> (b.bits & 63);
    case Op::OpShiftRightArithmetic: return a.extended >> (b.bits & 63);
    case Op::OpLogicalOr:
    case Op::OpBitwiseOr:            return a.bits | b.bits;
    case Op::OpLogicalAnd:
    case Op::OpBitwiseAnd:           return a.bits & b.bits;
    case Op::OpBitwiseXor:           return a.bits ^ b.bits;
    case Op::OpLogicalEqual:
    case Op::OpIEqual:               return a.bits == b.bits;
    case Op::OpLogicalNotEqual:
    case Op::OpINotEqual:            return a.bits != b.bits;
    case Op::OpULessThan:            return a.bits < b.bits;
    case Op::OpULessThanEqual:       return a.bits <= b.bits;
    case Op::OpUGreaterThan:         return a.bits > b.bits;
    case Op::OpUGreaterThanEqual:    return a.bits >= b.bits;
    case Op::OpSLessThan:            return a.extended < b.extended;
    case Op::OpSLessThanEqual:       return a.extended <= b.extended;
    case Op::OpSGreaterThan:         return a.extended > b.extended;
    case Op::OpSGreaterThanEqual:    return a.extended >= b.extended;
    case Op::OpSelect:               return a.bits != 0 ? b.bits : c.bits;
    default:                         return std::nullopt;
  }
  // clang-format on
}

}  // namespace

std::uint32_t Instruction::operator[](std::size_t index) const {
  if (index >= operands.size()) throw Error("the module is invalid: an operand is missing");
  return operands[index];
}

std::string Instruction::StringAt(std::size_t index) const {
  const auto bytes = std::as_bytes(operands.subspan(index));
  const char* begin = reinterpret_cast<const char*>(bytes.data());
  return {begin, std::find(begin, begin + bytes.size(), '\0')};
}

ModuleIndex::ModuleIndex(std::span<const std::uint32_t> words, const SpecValues& spec)
    : instructions_(Parse(words)) {
  for (std::size_t i = 0; i < instructions_.size(); ++i) {
    if (instructions_[i].id != 0) definitions_[instructions_[i].id] = i;
    Record(instructions_[i], spec);
  }
}

void ModuleIndex::Record(const Instruction& instruction, const SpecValues& spec) {
  const std::size_t count = instruction.operands.size();
  std::optional<std::uint64_t> value;
  switch (instruction.opcode) {
    case Op::OpName:
      names_[{instruction[0], kWhole}] = instruction.StringAt(1);
      break;
    case Op::OpMemberName:
      names_[{instruction[0], instruction[1]}] = instruction.StringAt(2);
      break;
    case Op::OpDecorate:
      decorations_[{instruction[0], kWhole, spv::Decoration(instruction[1])}] =
          count > 2 ? instruction[2] : 0;
      break;
    case Op::OpMemberDecorate:
      decorations_[{instruction[0], instruction[1], spv::Decoration(instruction[2])}] =
          count > 3 ? instruction[3] : 0;
      break;
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue:
      value = 1;
      break;
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse:
    case Op::OpConstantNull:
      value = 0;
      break;
    case Op::OpConstant:
    case Op::OpSpecConstant:
      value = instruction[0] | (count > 1 ? std::uint64_t{instruction[1]} << 32 : 0);
      break;
    case Op::OpSpecConstantOp:
      value = Evaluate(instruction);
      break;
    default:
      break;
  }
  const std::optional<Scalar> type = value ? ScalarOf(instruction.type) : std::nullopt;
  if (!type) return;
  const auto spec_id = Decoration(instruction.id, spv::Decoration::SpecId);
  if (spec_id && spec.contains(*spec_id)) value = spec.at(*spec_id);
  constants_[instruction.id] =
      *type == Scalar::kBool ? *value != 0 : *value & ~std::uint64_t{0} >> (64 - 8 * SizeOf(*type));
}

std::optional<std::uint64_t> ModuleIndex::Evaluate(const Instruction& operation) const {
  const auto opcode = static_cast<Op>(operation[0]);
  if (opcode == Op::OpCompositeExtract) {
    std::uint32_t id = operation[1];
    for (const std::uint32_t index : operation.operands.subspan(2)) {
      const Instruction& composite = Definition(id);
      if (composite.opcode != Op::OpSpecConstantComposite &&
          composite.opcode != Op::OpConstantComposite) {
        return std::nullopt;
      }
      if (index >= composite.operands.size()) return std::nullopt;
      id = composite[index];
    }
    return KnownConstant(id);
  }
  std::array<Integer, 3> inputs;
  for (std::size_t i = 1; i < operation.operands.size(); ++i) {
    if (i > inputs.size() || !constants_.contains(operation[i])) return std::nullopt;
    const std::uint64_t bits = constants_.at(operation[i]);
    const std::uint32_t spare = 64 - 8 * SizeOf(*ScalarOf(Definition(operation[i]).type));
    inputs[i - 1] = {bits, static_cast<std::int64_t>(bits << spare) >> spare};
  }
  return Apply(opcode, inputs[0], inputs[1], inputs[2]);
}

const Instruction& ModuleIndex::Definition(std::uint32_t id) const {
  const auto found = definitions_.find(id);
  if (found == definitions_.end()) {
    throw Error("the module is invalid: %" + std::to_string(id) + " is not defined");
  }
  return instructions_[found->second];
}

std::string ModuleIndex::NameOf(std::uint32_t id, std::uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : found->second;
}

std::optional<std::uint32_t> ModuleIndex::Decoration(std::uint32_t id, spv::Decoration decoration,
                                                     std::uint32_t member) const {
  const auto found = decorations_.find({id, member, decoration});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Scalar> ModuleIndex::ScalarOf(std::uint32_t type) const {
  // FPEncoding's values, which the oldest supported headers do not name.
  constexpr std::uint32_t kBFloat16 = 0, kFloat8E4M3 = 4214, kFloat8E5M2 = 4215;
  const Instruction& definition = Definition(type);
  if (definition.opcode == Op::OpTypeBool) return Scalar::kBool;
  if (definition.opcode == Op::OpTypeInt) return IntegerType(definition[0], definition[1] != 0);
  if (definition.opcode != Op::OpTypeFloat) return std::nullopt;
  if (definition.operands.size() == 1) return ScalarNamed("f" + std::to_string(definition[0]));
  if (definition[1] == kBFloat16) return Scalar::kBF16;
  if (definition[1] == kFloat8E4M3) return Scalar::kE4M3;
  if (definition[1] == kFloat8E5M2) return Scalar::kE5M2;
  return std::nullopt;
}

std::optional<std::uint64_t> ModuleIndex::KnownConstant(std::uint32_t id) const {
  const auto found = constants_.find(id);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t ModuleIndex::Size(std::uint32_t id) const {
  const auto value = KnownConstant(id);
  if (!value) {
    throw Error("the size %" + std::to_string(id) +
                " has no value; check the specialization constants for a division by zero");
  }
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(*value, ~0U));
}

std::unordered_set<std::uint32_t> ModuleIndex::IdsUsedFrom(std::uint32_t function) const {
  std::unordered_set<std::uint32_t> used = {function};
  std::vector<std::uint32_t> pending = {function};
  const auto add_operands = [&](const Instruction& user) {
    for (const std::uint32_t id : user.used_ids) {
      if (used.insert(id).second) pending.push_back(id);
    }
  };
  while (!pending.empty()) {
    const Instruction* at = &Definition(pending.back());
    pending.pop_back();
    if (at->opcode == Op::OpVariable) add_operands(*at);  // Its initializer may be a pointer.
    if (at->opcode != Op::OpFunction) continue;
    for (; at != &instructions_.back() && at->opcode != Op::OpFunctionEnd; ++at) add_operands(*at);
  }
  return used;
}

}  // namespace coopt::vulkan
