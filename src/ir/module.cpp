#include "src/ir/module.hpp"

#include <algorithm>
#include <memory>

namespace coopt::ir {
namespace {

constexpr std::size_t kFirstArenaBytes = std::size_t{64} * 1024;

bool CanBeInterned(Op opcode) {
  switch (opcode) {
    case Op::OpTypeBool:
    case Op::OpTypeInt:
    case Op::OpTypeVector:
    case Op::OpTypePointer:
    case Op::OpTypeArray:
    case Op::OpConstant:
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
    case Op::OpConstantComposite:
    case Op::OpConstantNull:
    case Op::OpUndef:
      return true;
    default:
      return false;
  }
}

}  // namespace

void ThrowMissingOperand() { throw MalformedModule("an instruction lacks an operand"); }

std::string Instruction::Text(std::size_t index) const {
  std::string text;
  for (; index < operands.size(); ++index) {
    for (int shift = 0; shift < 32; shift += 8) {
      const char byte = static_cast<char>(operands[index].word >> shift);
      if (byte == '\0') return text;
      text += byte;
    }
  }
  return text;
}

Module::Module(std::array<std::uint32_t, 5> header_words)
    : header(header_words), arena_(kFirstArenaBytes) {
  if (header[kBoundWord] > kMaxIdBound) {
    throw MalformedModule("the id bound " + std::to_string(header[kBoundWord]) +
                          " is above the limit of " + std::to_string(kMaxIdBound));
  }
  definitions_.resize(std::max(header[kBoundWord], 1U));
}

Id Module::NewId() {
  if (bound() == kMaxIdBound) {
    throw std::length_error("the module ran out of ids; run --compact-ids first");
  }
  definitions_.push_back(nullptr);
  return bound() - 1;
}

void Module::ThrowUndefined(Id id) {
  throw MalformedModule("id " + std::to_string(id) + " is used but not defined");
}

void Module::ThrowNoLabel(Id id) {
  throw MalformedModule("id " + std::to_string(id) + " is not a label");
}

Instruction* Module::Create(Op opcode, Id type, Id result, std::span<const Operand> operands) {
  if (result >= bound()) {
    throw MalformedModule("id " + std::to_string(result) + " is above the module's id bound");
  }
  auto* memory = static_cast<Instruction*>(
      arena_.allocate(sizeof(Instruction) + operands.size_bytes(), alignof(Instruction)));
  auto* storage = reinterpret_cast<Operand*>(memory + 1);
  std::uninitialized_copy(operands.begin(), operands.end(), storage);
  auto* instruction = new (memory) Instruction{
      .opcode = opcode, .type = type, .result = result, .operands = {storage, operands.size()}};
  if (result != 0) definitions_[result] = instruction;
  return instruction;
}

void Module::SetOperands(Instruction& instruction, std::span<const Operand> operands) {
  if (operands.empty()) {
    instruction.operands = {};
    return;
  }
  auto* storage = static_cast<Operand*>(arena_.allocate(operands.size_bytes(), alignof(Operand)));
  std::uninitialized_copy(operands.begin(), operands.end(), storage);
  instruction.operands = {storage, operands.size()};
}

Instruction* Module::Clone(const Instruction& original) {
  Instruction* copy =
      Create(original.opcode, original.type, original.result != 0 ? NewId() : 0, original.operands);
  copy->line = original.line;
  if (!original.decorated) return copy;
  for (const Instruction* decoration : Decorations(original.result)) {
    Instruction* annotation = Create(decoration->opcode, 0, 0, decoration->operands);
    annotation->operands[kTarget].word = copy->result;
    AddAnnotation(annotation);
  }
  return copy;
}

Block* Module::CreateBlock(Id label) {
  Block& block = blocks_.emplace_back();
  block.label = label;
  Create(Op::OpLabel, 0, label, {})->block = &block;
  return &block;
}

Id Module::AddGlobal(Instruction* instruction) {
  const auto holds_matrix = [this](const Operand& member) {
    const Instruction* type = Find(member.word);  // Null for a forward pointer.
    return type != nullptr && type->holds_matrix;
  };
  if (instruction->Is(Op::OpTypeArray) || instruction->Is(Op::OpTypeStruct)) {
    instruction->holds_matrix = std::ranges::any_of(instruction->operands, holds_matrix);
  } else {
    instruction->holds_matrix = instruction->Is(Op::OpTypeCooperativeMatrixKHR);
  }
  globals.push_back(instruction);
  return instruction->result;
}

std::size_t Module::InternHash::operator()(const InternKey& key) const {
  std::uint64_t hash = 0;
  for (const std::uint32_t word : key) hash = (hash + word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

std::optional<Module::InternKey> Module::KeyOf(Op opcode, Id type,
                                               std::span<const Operand> operands) {
  InternKey key{static_cast<std::uint32_t>(opcode), type,
                static_cast<std::uint32_t>(operands.size())};
  if (!CanBeInterned(opcode) || operands.size() > 3) return std::nullopt;
  std::ranges::transform(operands, key.begin() + 3, &Operand::word);
  return key;
}

Id Module::Intern(Op opcode, Id type, std::initializer_list<Operand> operands) {
  for (; interned_globals_ < globals.size(); ++interned_globals_) {
    const Instruction& global = *globals[interned_globals_];
    // A second declaration of a scalar type is invalid, so a decorated one must do.
    if (global.decorated && !global.Is(Op::OpTypeBool) && !global.Is(Op::OpTypeInt)) continue;
    if (auto key = KeyOf(global.opcode, global.type, global.operands)) {
      interned_.try_emplace(*key, global.result);
    }
  }
  if (auto key = KeyOf(opcode, type, {operands.begin(), operands.size()})) {
    if (auto found = interned_.find(*key); found != interned_.end()) return found->second;
  }
  return AddGlobal(Create(opcode, type, NewId(), operands));
}

void Module::EraseRemovedGlobals() {
  std::erase_if(globals, [](const Instruction* global) {
    return global->removed || global->block != nullptr;
  });
  interned_.clear();
  interned_globals_ = 0;
}

void Module::AddAnnotation(Instruction* annotation) {
  annotations.push_back(annotation);
  const Id target = (*annotation)[kTarget];
  const bool on_target = annotation->Is(Op::OpDecorate) || annotation->Is(Op::OpDecorateId) ||
                         annotation->Is(Op::OpDecorateString);
  (on_target ? decorations_ : member_decorations_)[target].push_back(annotation);
  if (on_target) Def(target).decorated = true;
  if (on_target && spv::Decoration{(*annotation)[kDecoration]} == spv::Decoration::BuiltIn &&
      spv::BuiltIn{(*annotation)[kDecorationValue]} == spv::BuiltIn::WorkgroupSize) {
    workgroup_sizes_.push_back(target);
  }
  if (annotation->Is(Op::OpDecorate) || annotation->Is(Op::OpMemberDecorate)) {
    const spv::Decoration decoration{on_target ? (*annotation)[kDecoration]
                                               : (*annotation)[kMemberDecoration]};
    has_volatile_decoration_ |= decoration == spv::Decoration::Volatile;
    has_coherent_decoration_ |= decoration == spv::Decoration::Coherent;
  }
}

std::span<Instruction* const> Module::Decorations(Id id) const {
  const Instruction* definition = Find(id);
  if (definition == nullptr || !definition->decorated) return {};
  return decorations_.at(id);
}

const Instruction* Module::FindDecoration(Id id, spv::Decoration decoration) const {
  for (const Instruction* annotation : Decorations(id)) {
    if (!annotation->removed && spv::Decoration{(*annotation)[kDecoration]} == decoration)
      return annotation;
  }
  return nullptr;
}

const Instruction* Module::FindMemberDecoration(Id structure, std::uint32_t member,
                                                spv::Decoration decoration) const {
  const auto found = member_decorations_.find(structure);
  if (found == member_decorations_.end()) return nullptr;
  for (const Instruction* annotation : found->second) {
    if ((*annotation)[kMember] == member &&
        spv::Decoration{(*annotation)[kMemberDecoration]} == decoration) {
      return annotation;
    }
  }
  return nullptr;
}

void Module::RegisterInstructionSet(const Instruction& import) {
  const std::string name = import.Text(kText);
  InstructionSet& set = instruction_sets_[import.result];
  if (name == "GLSL.std.450") {
    set = InstructionSet::kGlsl;
  } else if (name.starts_with("NonSemantic.Shader.DebugInfo") || name == "OpenCL.DebugInfo.100") {
    set = InstructionSet::kDebugInfo;
  } else {
    set = name.starts_with("NonSemantic.") ? InstructionSet::kNonSemantic : InstructionSet::kOther;
  }
}

InstructionSet Module::SetOf(const Instruction& extended) const {
  const auto found = instruction_sets_.find(extended[kSet]);
  return found == instruction_sets_.end() ? InstructionSet::kOther : found->second;
}

bool Module::IsEntryPoint(const Function& function) const {
  return std::ranges::any_of(preamble, [&](const Instruction* instruction) {
    return instruction->Is(Op::OpEntryPoint) && (*instruction)[kEntryFunction] == function.id();
  });
}

bool Module::Declares(spv::Capability capability) const {
  return std::ranges::any_of(preamble, [&](const Instruction* instruction) {
    return instruction->Is(Op::OpCapability) &&
           spv::Capability{(*instruction)[kCapability]} == capability;
  });
}

std::optional<spv::MemoryModel> Module::memory_model() const {
  const auto found = std::ranges::find(preamble, Op::OpMemoryModel, &Instruction::opcode);
  if (found == preamble.end()) return std::nullopt;
  return spv::MemoryModel{(**found)[kMemoryModel]};
}

}  // namespace coopt::ir
