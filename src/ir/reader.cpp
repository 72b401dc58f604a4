#include <algorithm>
#include <exception>
#include <functional>

#include "src/ir/binary.hpp"

namespace coopt::ir {
namespace {

bool IsIdOperand(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
         type == SPV_OPERAND_TYPE_SCOPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

enum class Section { kPreamble, kNames, kAnnotations, kGlobals };

Section SectionOf(Op opcode) {
  switch (opcode) {
    case Op::OpCapability:
    case Op::OpExtension:
    case Op::OpExtInstImport:
    case Op::OpMemoryModel:
    case Op::OpSamplerImageAddressingModeNV:
    case Op::OpEntryPoint:
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
      return Section::kPreamble;
    case Op::OpString:
    case Op::OpSource:
    case Op::OpSourceContinued:
    case Op::OpSourceExtension:
    case Op::OpName:
    case Op::OpMemberName:
    case Op::OpModuleProcessed:
      return Section::kNames;
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString:
    case Op::OpDecorationGroup:
    case Op::OpGroupDecorate:
    case Op::OpGroupMemberDecorate:
      return Section::kAnnotations;
    default:
      return Section::kGlobals;
  }
}

bool IsLine(const Instruction* instruction) {
  return instruction->Is(Op::OpLine) || instruction->Is(Op::OpNoLine);
}

class Reader {
 public:
  explicit Reader(Module& module) : module_(module) {}

  void Add(const spv_parsed_instruction_t& parsed) {
    const Op opcode = static_cast<Op>(parsed.opcode);
    if (module_.Find(parsed.result_id) != nullptr) {
      throw MalformedModule("id " + std::to_string(parsed.result_id) + " is defined twice");
    }
    if (opcode == Op::OpLabel) {
      if (function_ == nullptr) throw MalformedModule("a label stands outside any function");
      EndBlock();
      block_ = function_->blocks.emplace_back(module_.CreateBlock(parsed.result_id));
    } else if (opcode == Op::OpFunctionEnd) {
      EndBlock();
      function_ = nullptr;
    } else {
      Place(Decode(parsed));
    }
  }

  void Finish() {
    if (function_ != nullptr) throw MalformedModule("the module ends inside a function");
    for (Instruction* annotation : annotations_) Annotate(annotation);
  }

 private:
  Instruction* Decode(const spv_parsed_instruction_t& parsed) {
    const std::size_t skipped = 1 + (parsed.type_id != 0 ? 1 : 0) + (parsed.result_id != 0 ? 1 : 0);
    operands_.resize(parsed.num_words - skipped);
    for (std::size_t i = skipped; i < parsed.num_words; ++i) {
      operands_[i - skipped] = Literal(parsed.words[i]);
    }
    for (const spv_parsed_operand_t& operand : std::span(parsed.operands, parsed.num_operands)) {
      if (operand.offset >= skipped && IsIdOperand(operand.type)) {
        operands_[operand.offset - skipped].is_id = true;
      }
    }
    return module_.Create(static_cast<Op>(parsed.opcode), parsed.type_id, parsed.result_id,
                          operands_);
  }

  void Place(Instruction* instruction) {
    if (instruction->Is(Op::OpLine) || module_.IsDebug(*instruction, DebugOp::kLine)) {
      line_ = instruction;
    } else if (instruction->Is(Op::OpNoLine) || module_.IsDebug(*instruction, DebugOp::kNoLine)) {
      line_ = nullptr;
    }
    instruction->line = line_;

    if (instruction->Is(Op::OpFunction)) {
      if (function_ != nullptr) throw MalformedModule("a function starts inside another");
      function_ = &module_.functions.emplace_back();
      function_->definition = instruction;
      function_->prologue.swap(module_.epilogue);
    }
    if (block_ != nullptr) {
      instruction->block = block_;
      body_.push_back(instruction);
    } else if (function_ != nullptr) {
      function_->prologue.push_back(instruction);
    } else if (!module_.functions.empty()) {
      module_.epilogue.push_back(instruction);
    } else {
      PlaceAtModuleLevel(instruction);
    }
  }

  void PlaceAtModuleLevel(Instruction* instruction) {
    if (instruction->Is(Op::OpExtInstImport)) module_.RegisterInstructionSet(*instruction);
    switch (SectionOf(instruction->opcode)) {
      case Section::kPreamble:
        module_.preamble.push_back(instruction);
        break;
      case Section::kNames:
        module_.names.push_back(instruction);
        break;
      case Section::kAnnotations:
        annotations_.push_back(instruction);
        break;
      case Section::kGlobals:
        // Before the first type, an opcode without a result can only be a newer annotation.
        if (module_.globals.empty() && instruction->result == 0 && !IsLine(instruction) &&
            !instruction->Is(Op::OpTypeForwardPointer)) {
          annotations_.push_back(instruction);
        } else {
          module_.AddGlobal(instruction);
        }
    }
  }

  // Keeps line markers away from the places where passes expect phis, a merge or a terminator.
  void EndBlock() {
    if (block_ == nullptr) return;
    while (!body_.empty() && IsLine(body_.back())) body_.pop_back();
    MoveTrailingNotesIntoBlock();
    const auto first_other = std::ranges::find_if(body_, [](const Instruction* instruction) {
      return !IsLine(instruction) && !instruction->Is(Op::OpPhi);
    });
    if (std::any_of(body_.begin(), first_other, IsLine)) {
      std::stable_partition(body_.begin(), first_other, std::not_fn(IsLine));
    }
    block_->instructions = body_;
    body_.clear();
    block_ = nullptr;
    line_ = nullptr;
  }

  // The validator lets non-semantic instructions stand between a terminator and the next label.
  void MoveTrailingNotesIntoBlock() {
    auto notes = body_.end();
    while (notes != body_.begin() && (IsLine(notes[-1]) || notes[-1]->Is(Op::OpExtInst) ||
                                      notes[-1]->Is(Op::OpExtInstWithForwardRefsKHR))) {
      --notes;
    }
    if (notes == body_.begin()) throw MalformedModule("a block has no terminator");
    auto exit = notes - 1;
    if (exit != body_.begin() &&
        (exit[-1]->Is(Op::OpLoopMerge) || exit[-1]->Is(Op::OpSelectionMerge))) {
      --exit;
    }
    std::rotate(exit, notes, body_.end());
  }

  void Annotate(Instruction* annotation) {
    if (annotation->Is(Op::OpDecorationGroup)) return;
    const bool on_members = annotation->Is(Op::OpGroupMemberDecorate);
    if (!on_members && !annotation->Is(Op::OpGroupDecorate)) {
      module_.AddAnnotation(annotation);
      return;
    }
    const auto group = module_.Decorations((*annotation)[kTarget]);
    for (const Instruction* decoration : std::vector(group.begin(), group.end())) {
      for (std::size_t i = 1; i < annotation->operands.size(); i += on_members ? 2 : 1) {
        operands_ = {annotation->operands[i]};
        if (on_members) operands_.push_back(Literal((*annotation)[i + 1]));
        operands_.insert(operands_.end(), decoration->operands.begin() + kDecoration,
                         decoration->operands.end());
        module_.AddAnnotation(module_.Create(on_members ? Op::OpMemberDecorate : decoration->opcode,
                                             0, 0, operands_));
      }
    }
  }

  Module& module_;
  Function* function_ = nullptr;
  Block* block_ = nullptr;
  const Instruction* line_ = nullptr;
  std::vector<Instruction*> body_;
  std::vector<Instruction*> annotations_;
  std::vector<Operand> operands_;
};

struct ParseState {
  Reader reader;
  // SPIRV-Tools is built without exceptions, so none may unwind through it.
  std::exception_ptr failure;
};

spv_result_t OnInstruction(void* user_data, const spv_parsed_instruction_t* parsed) {
  auto& state = *static_cast<ParseState*>(user_data);
  try {
    state.reader.Add(*parsed);
    return SPV_SUCCESS;
  } catch (...) {
    state.failure = std::current_exception();
    return SPV_REQUESTED_TERMINATION;
  }
}

}  // namespace

std::unique_ptr<Module> Read(std::span<const std::uint32_t> words, spv_target_env environment) {
  std::array<std::uint32_t, 5> header{};
  if (words.size() < header.size()) throw MalformedModule("the module has no whole header");
  std::copy_n(words.begin(), header.size(), header.begin());
  auto module = std::make_unique<Module>(header);

  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(environment), spvContextDestroy);
  ParseState state{Reader(*module), nullptr};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = spvBinaryParse(context.get(), &state, words.data(), words.size(),
                                             nullptr, OnInstruction, &diagnostic);
  const std::string message = diagnostic != nullptr ? diagnostic->error : "it cannot be parsed";
  spvDiagnosticDestroy(diagnostic);
  if (state.failure) std::rethrow_exception(state.failure);
  if (result != SPV_SUCCESS) throw MalformedModule(message);
  state.reader.Finish();
  return module;
}

}  // namespace coopt::ir
