#include "tests/interpreter/code.hpp"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>
#include <string_view>

namespace coopt::interpreter {

using enum spv::Op;

Code::Code(std::span<const std::uint32_t> words, const std::map<std::uint32_t, std::uint64_t>& spec)
    : spec_(spec), definitions_(words[3]) {
  struct Parsed {
    std::span<const std::uint32_t> rest;
    std::vector<std::pair<Step, std::vector<Id>>> steps;
  } parsed{words.subspan(5), {}};
  const auto collect = [](void* state, const spv_parsed_instruction_t* next) {
    auto& [rest, all] = *static_cast<Parsed*>(state);
    const std::size_t skipped = 1 + (next->type_id != 0 ? 1 : 0) + (next->result_id != 0 ? 1 : 0);
    const Step step{spv::Op{next->opcode}, next->type_id, next->result_id,
                    rest.first(next->num_words).subspan(skipped)};
    rest = rest.subspan(next->num_words);
    if (next->ext_inst_type > SPV_EXT_INST_TYPE_GLSL_STD_450) {
      return SPV_SUCCESS;
    }
    std::vector<Id>& ids = all.emplace_back(step, 0).second;
    for (const spv_parsed_operand_t& operand : std::span(next->operands, next->num_operands)) {
      if (operand.type == SPV_OPERAND_TYPE_ID) ids.push_back(next->words[operand.offset]);
    }
    return SPV_SUCCESS;
  };
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  if (spvBinaryParse(context.get(), &parsed, words.data(), words.size(), nullptr, collect,
                     nullptr) != SPV_SUCCESS) {
    throw Violation("the module cannot be parsed");
  }

  const auto holds_matrix = [&](Id value) {
    return (*this)[(*this)[value].step.type].holds_matrix;
  };
  for (auto& [step, ids] : parsed.steps) {
    step.involves_matrix =
        step.opcode != OpUndef && step.opcode != OpVariable &&
        ((*this)[step.type].holds_matrix || std::ranges::any_of(ids, holds_matrix));
    Add(step);
  }
}

void Code::Add(Step step) {
  const auto& operands = step.operands;
  if (step.opcode == OpFunction) function_ = step.result;
  if (step.opcode == OpLabel) entries_.try_emplace(function_, step.result);
  if (step.result != 0) definitions_[step.result].step = step;
  Definition& definition = definitions_[step.result];
  if (step.opcode == OpLabel || step.opcode == OpFunction) {
    definition.at = static_cast<std::uint32_t>(steps.size());
  } else if (step.type != 0) {
    definition.at = static_cast<std::uint32_t>(first_registers.size());
    definition.cells = (*this)[step.type].cells;
    const std::uint32_t contents =
        step.opcode == OpVariable ? (*this)[TypeOf(step.result).operands[1]].cells : 0;
    const bool is_shared =
        contents != 0 && spv::StorageClass{operands[0]} == spv::StorageClass::Workgroup;
    first_registers.resize(definition.at + definition.cells + (is_shared ? 0 : contents),
                           kUndefined);
  }

  if (step.opcode == OpEntryPoint) {
    if (std::string_view(reinterpret_cast<const char*>(&operands[2])) == "main") {
      entry_point = operands[1];
    }
  } else if (step.opcode == OpMemoryModel) {
    memory_model = spv::MemoryModel{operands[1]};
  } else if (step.opcode == OpTypeForwardPointer) {
    definitions_[operands[0]].cells = 1;
  } else if (step.opcode == OpDecorate) {
    decorations_[{operands[0], spv::Decoration{operands[1]}, kWhole}] =
        operands.size() > 2 ? operands[2] : 0;
  } else if (step.opcode == OpMemberDecorate) {
    decorations_[{operands[0], spv::Decoration{operands[2]}, operands[1]}] =
        operands.size() > 3 ? operands[3] : 0;
  } else if (function_ != 0) {
    constexpr std::array kIdle = {OpFunction, OpLabel,     OpLine,
                                  OpNoLine,   OpLoopMerge, OpSelectionMerge};
    if (std::ranges::count(kIdle, step.opcode) == 0) steps.push_back(step);
  } else if (step.opcode == OpVariable) {
    variables.push_back(step);
  } else if (step.type != 0) {
    AddConstant(step);
  } else if (step.result != 0) {
    AddType(step);
  }
}

void Code::AddType(const Step& type) {
  Definition& definition = definitions_[type.result];
  definition.array_stride = Decoration(type.result, spv::Decoration::ArrayStride).value_or(0);
  switch (type.opcode) {
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeFloat:
    case OpTypePointer:
      definition.cells = 1;
      break;
    case OpTypeCooperativeMatrixKHR:
      definition.cells = kSide;
      definition.holds_matrix = true;
      break;
    case OpTypeVector:
    case OpTypeArray:
      definition.cells = MemberCount(type.result) * (*this)[type.operands[0]].cells;
      definition.holds_matrix = (*this)[type.operands[0]].holds_matrix;
      break;
    case OpTypeStruct:
      for (const Id member : type.operands) {
        definition.cells += (*this)[member].cells;
        definition.holds_matrix |= (*this)[member].holds_matrix;
      }
      break;
    default:
      break;
  }
}

void Code::AddConstant(const Step& constant) {
  const auto cells_of = [&](Id id) {
    return std::span(first_registers).subspan((*this)[id].at, (*this)[id].cells);
  };
  const std::span<Cell> cells = cells_of(constant.result);
  const auto& operands = constant.operands;
  switch (constant.opcode) {
    case OpUndef:
      break;
    case OpConstantNull:
    case OpConstantFalse:
    case OpConstantTrue:
      std::ranges::fill(cells, constant.opcode == OpConstantTrue ? 1 : 0);
      break;
    case OpConstant:
    case OpSpecConstant: {
      const auto given =
          spec_.find(Decoration(constant.result, spv::Decoration::SpecId).value_or(kWhole));
      cells[0] = given != spec_.end() ? given->second : operands[0];
      break;
    }
    case OpConstantComposite:
    case OpSpecConstantComposite: {
      auto next = cells.begin();
      for (const Id part : operands) next = std::ranges::copy(cells_of(part), next).out;
      std::fill(next, cells.end(), cells[0]);  // A matrix names one value for all its elements.
      break;
    }
    case OpSpecConstantOp:
      cells[0] = spv::Op{operands[0]} == OpSelect
                     ? cells_of(operands[cells_of(operands[1])[0] != 0 ? 2 : 3])[0]
                     : Calculate(spv::Op{operands[0]}, cells_of(operands[1])[0],
                                 cells_of(operands.back())[0]);
      break;
    default:
      throw Violation("an unknown kind of constant");
  }
}

std::optional<std::uint32_t> Code::Decoration(Id id, spv::Decoration decoration,
                                              std::uint32_t member) const {
  const auto found = decorations_.find({id, decoration, member});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::uint32_t Code::BitsOf(Id value) const {
  const Step* type = &TypeOf(value);
  if (type->opcode == OpTypeCooperativeMatrixKHR) type = &(*this)[type->operands[0]].step;
  return type->opcode == OpTypeInt ? std::min(type->operands[0], kWordBits) : kWordBits;
}

std::uint32_t Code::MemberCount(Id type) const {
  const Step& step = (*this)[type].step;
  if (step.opcode == OpTypeVector) return step.operands[1];
  if (step.opcode == OpTypeStruct) return static_cast<std::uint32_t>(step.operands.size());
  if (step.opcode == OpTypeRuntimeArray) return kWhole;
  if (step.opcode != OpTypeArray) return kSide;
  return Constant(step.operands[1]);
}

Id Code::MemberType(Id type, std::uint32_t index) const {
  const Step& step = (*this)[type].step;
  return step.operands[step.opcode == OpTypeStruct ? index : 0];
}

std::uint32_t Code::CellOffset(Id type, std::uint32_t index) const {
  const Step& step = (*this)[type].step;
  if (step.opcode != OpTypeStruct) return index * (*this)[step.operands[0]].cells;
  std::uint32_t offset = 0;
  for (const Id member : step.operands.first(index)) offset += (*this)[member].cells;
  return offset;
}

std::uint64_t Code::ByteOffset(Id type, std::uint32_t index) const {
  if (const std::uint64_t stride = (*this)[type].array_stride) return index * stride;
  if ((*this)[type].step.opcode == OpTypeStruct) {
    if (const auto offset = Decoration(type, spv::Decoration::Offset, index)) return *offset;
  }
  return std::uint64_t{4} * CellOffset(type, index);
}

}  // namespace coopt::interpreter
