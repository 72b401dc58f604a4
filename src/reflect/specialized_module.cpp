#include "src/reflect/specialized_module.hpp"

#include <algorithm>

#include "src/io/error.hpp"
#include "src/ir/binary.hpp"
#include "src/ir/constants.hpp"

namespace coopt::reflect {

using spv::Op;

SpecializedModule::SpecializedModule(std::span<const std::uint32_t> words, const SpecValues& spec) {
  if (words.size() < ir::kHeaderWords || words.front() != spv::MagicNumber) {
    throw io::Error("the module is not SPIR-V in this machine's byte order");
  }
  module_ = ir::Read(words, SPV_ENV_UNIVERSAL_1_6);
  for (const Instruction* name : module_->names) {
    if (name->Is(Op::OpName)) names_[{(*name)[ir::kTarget], kWhole}] = name->Text(ir::kName);
    if (name->Is(Op::OpMemberName)) {
      names_[{(*name)[ir::kTarget], (*name)[ir::kMember]}] = name->Text(ir::kMemberName);
    }
  }
  for (const Instruction* constant : module_->globals) {
    std::optional<std::uint64_t> value = DefaultOf(*constant);
    const auto type = value ? ir::ScalarOf(module_->Def(constant->type)) : std::nullopt;
    if (!type) continue;
    const auto spec_id = Decoration(constant->result, spv::Decoration::SpecId);
    if (spec_id && spec.contains(*spec_id)) value = spec.at(*spec_id);
    constants_[constant->result] =
        *type == Scalar::kBool ? *value != 0 : ir::Truncate(*value, 8 * SizeOf(*type));
  }
}

std::optional<std::uint64_t> SpecializedModule::DefaultOf(const Instruction& constant) const {
  switch (constant.opcode) {
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue:
      return 1;
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse:
    case Op::OpConstantNull:
      return 0;
    case Op::OpConstant:
    case Op::OpSpecConstant: {
      const std::uint64_t high =
          constant.operands.size() > ir::kHighWord ? constant[ir::kHighWord] : 0;
      return constant[ir::kLowWord] | high << 32;
    }
    case Op::OpSpecConstantOp:
      return Evaluate(constant);
    default:
      return std::nullopt;
  }
}

std::optional<std::uint64_t> SpecializedModule::Evaluate(const Instruction& operation) const {
  const auto [opcode, operands] = ir::OperationOf(operation);
  if (opcode == Op::OpCompositeExtract) {
    ir::Id id = operands[ir::kComposite].word;
    for (const ir::Operand& index : operands.subspan(ir::kExtractIndex)) {
      const Instruction& composite = module_->Def(id);
      const bool lists_parts =
          composite.Is(Op::OpSpecConstantComposite) || composite.Is(Op::OpConstantComposite);
      if (!lists_parts || index.word >= composite.operands.size()) return std::nullopt;
      id = composite[index.word];
    }
    return KnownConstant(id);
  }
  std::vector<std::uint64_t> values;
  for (const ir::Operand& operand : operands) {
    const auto value = operand.is_id ? KnownConstant(operand.word) : std::nullopt;
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return ir::Evaluate(*module_, operation, values);
}

std::string SpecializedModule::NameOf(ir::Id id, std::uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : found->second;
}

std::optional<std::uint32_t> SpecializedModule::Decoration(ir::Id id, spv::Decoration decoration,
                                                           std::uint32_t member) const {
  const Instruction* found = member == kWhole
                                 ? module_->FindDecoration(id, decoration)
                                 : module_->FindMemberDecoration(id, member, decoration);
  if (found == nullptr) return std::nullopt;
  const std::size_t value =
      member == kWhole ? std::size_t{ir::kDecorationValue} : ir::kMemberDecorationValue;
  return value < found->operands.size() ? (*found)[value] : 0;
}

std::optional<std::uint64_t> SpecializedModule::KnownConstant(ir::Id id) const {
  const auto found = constants_.find(id);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t SpecializedModule::Size(ir::Id id) const {
  const auto value = KnownConstant(id);
  if (!value) {
    throw io::Error("the size %" + std::to_string(id) +
                    " has no value; check the specialization constants for a division by zero");
  }
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(*value, ~0U));
}

std::unordered_set<ir::Id> SpecializedModule::IdsUsedFrom(ir::Id function) const {
  std::unordered_map<ir::Id, const ir::Function*> functions;
  for (const ir::Function& each : module_->functions) functions[each.id()] = &each;
  std::unordered_set<ir::Id> used = {function};
  std::vector<ir::Id> pending = {function};
  const auto add_operands = [&](const Instruction& user) {
    for (const ir::Operand& operand : user.operands) {
      if (operand.is_id && used.insert(operand.word).second) pending.push_back(operand.word);
    }
  };
  while (!pending.empty()) {
    const Instruction& named = module_->Def(pending.back());
    pending.pop_back();
    if (named.Is(Op::OpVariable)) add_operands(named);  // Its initializer may be a pointer.
    if (named.Is(Op::OpFunction)) ForEachInstruction(*functions.at(named.result), add_operands);
  }
  return used;
}

}  // namespace coopt::reflect
