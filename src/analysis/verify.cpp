#include "src/analysis/verify.hpp"

#include "src/analysis/opcodes.hpp"
#include "src/ir/source_line.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

[[noreturn]] void Reject(const Instruction& instruction, const char* problem) {
  std::string name = ir::NameOf(instruction.opcode);
  if (instruction.result != 0) name += " %" + std::to_string(instruction.result);
  throw ir::MalformedModule(name + " " + problem);
}

void Require(bool holds, const Instruction& instruction, const char* problem) {
  if (!holds) [[unlikely]] {
    Reject(instruction, problem);
  }
}

bool IsMerge(const Instruction& instruction) {
  return instruction.Is(Op::OpLoopMerge) || instruction.Is(Op::OpSelectionMerge);
}

bool TakesLabel(const Instruction& instruction, std::size_t operand) {
  switch (instruction.opcode) {
    case Op::OpPhi:
      return operand % 2 == 1;
    case Op::OpBranch:
    case Op::OpLoopMerge:
    case Op::OpSelectionMerge:
      return true;
    case Op::OpBranchConditional:
    case Op::OpSwitch:
      return operand != ir::kCondition;
    default:
      return false;
  }
}

bool IsDeclaration(Op opcode) {
  return (opcode >= Op::OpTypeVoid && opcode <= Op::OpSpecConstantOp) ||
         opcode == Op::OpTypeCooperativeMatrixKHR || opcode == Op::OpTypeUntypedPointerKHR;
}

class LayoutVerifier {
 public:
  explicit LayoutVerifier(const ir::Module& module) : module_(module), marks_(module.bound()) {}

  void Run() {
    for (const Instruction* instruction : module_.preamble) marks_[instruction->result] = kGlobal;
    for (const Instruction* instruction : module_.names) marks_[instruction->result] = kGlobal;
    for (const ir::Function& function : module_.functions) marks_[function.id()] = kFunction;
    for (const Instruction* global : module_.globals) VisitGlobal(*global);
    for (const ir::Function& function : module_.functions) VisitFunction(function);
    for (const Instruction* instruction : module_.epilogue) VisitGlobal(*instruction);
    for (const Instruction* annotation : module_.annotations) RequireDefined(*annotation);
  }

 private:
  // Where an id was seen to be defined: one of these, or the number of a function.
  enum Mark : std::uint32_t { kUnseen, kType, kGlobal, kFunction, kFirstBody };

  std::uint32_t MarkOf(Id id) const { return id < marks_.size() ? marks_[id] : kUnseen; }

  void RequireDefined(const Instruction& instruction) const {
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.is_id) module_.Def(operand.word);
    }
  }

  void RequireType(const Instruction& instruction) const {
    Require(instruction.type == 0 || MarkOf(instruction.type) == kType, instruction,
            "has a result type that is no type");
  }

  bool IsNote(const Instruction& instruction) const {
    return instruction.Is(Op::OpExtInstWithForwardRefsKHR) ||
           BehaviorOf(module_, instruction) == Behavior::kDebug ||
           (instruction.Is(Op::OpExtInst) &&
            module_.SetOf(instruction) != ir::InstructionSet::kGlsl);
  }

  void VisitGlobal(const Instruction& global) {
    const bool is_note = IsNote(global);
    const bool is_variable = global.Is(Op::OpVariable) || global.Is(Op::OpUntypedVariableKHR);
    Require(is_note || is_variable || global.Is(Op::OpUndef) || global.Is(Op::OpSpecConstantOp) ||
                (BehaviorOf(module_, global) == Behavior::kUnknown &&
                 !global.Is(Op::OpFunctionParameter)),
            global, "stands outside any function");
    RequireType(global);
    for (const ir::Operand& operand : global.operands) {
      if (!operand.is_id) continue;
      const Instruction& named = module_.Def(operand.word);
      const bool may_follow = is_note || (named.Is(Op::OpTypePointer) && global.type == 0);
      const std::uint32_t mark = MarkOf(operand.word);
      Require(named.block == nullptr && mark < kFirstBody && (mark != kUnseen || may_follow),
              global, "uses an id before it is defined");
    }
    marks_[global.result] = global.type == 0 && global.result != 0 ? kType : kGlobal;
  }

  void VisitFunction(const ir::Function& function) {
    ++body_;
    for (const Instruction* instruction : function.prologue) {
      if (instruction->Is(Op::OpFunctionParameter)) {
        RequireType(*instruction);
        marks_[instruction->result] = body_;
      } else if (instruction == function.definition) {
        RequireType(*instruction);
        RequireDefined(*instruction);
      } else {
        Require(IsNote(*instruction), *instruction, "stands outside any block");
        VisitGlobal(*instruction);
      }
    }
    for (const Block* block : function.all_blocks()) marks_[block->label] = body_;
    for (const Block* block : function.all_blocks()) VisitBlock(*block, *function.blocks.front());
    for (const Block* block : function.all_blocks()) {
      for (const Instruction* phi : block->phis()) VisitOperands(*phi, *function.blocks.front());
    }
  }

  void VisitBlock(const Block& block, const Block& entry) {
    const std::size_t phis = block.phis().size();
    const std::size_t last = block.instructions.size() - 1;
    for (std::size_t i = 0; i <= last; ++i) {
      const Instruction& instruction = *block.instructions[i];
      const Behavior behavior = BehaviorOf(module_, instruction);
      bool is_in_place = !IsDeclaration(instruction.opcode) &&
                         !instruction.Is(Op::OpFunctionParameter) &&
                         (instruction.result == 0) == (instruction.type == 0);
      if (IsMerge(instruction)) {
        const Op branch = block.terminator().opcode;
        is_in_place = i + 1 == last &&
                      (branch == Op::OpBranchConditional ||
                       branch == (instruction.Is(Op::OpLoopMerge) ? Op::OpBranch : Op::OpSwitch));
      } else if (behavior == Behavior::kControl) {
        is_in_place = i == last;
      } else if (i == last) {
        is_in_place &= behavior == Behavior::kUnknown && instruction.result == 0;
      } else if (instruction.Is(Op::OpPhi)) {
        is_in_place = i < phis && &block != &entry && instruction.operands.size() % 2 == 0;
      } else if (instruction.Is(Op::OpVariable)) {
        is_in_place = &block == &entry;
      }
      Require(is_in_place, instruction, "is out of place in its block");
      RequireType(instruction);
      if (i >= phis) VisitOperands(instruction, entry);
      marks_[instruction.result] = body_;
    }
  }

  void VisitOperands(const Instruction& instruction, const Block& entry) const {
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      const auto [id, is_id] = instruction.operands[i];
      if (!is_id) continue;
      const std::uint32_t mark = MarkOf(id);
      Require(mark == body_ || (mark != kUnseen && mark < kFirstBody), instruction,
              "uses an id that is not defined before it in its function");
      Require((mark == body_ && module_.Def(id).Is(Op::OpLabel)) == TakesLabel(instruction, i) &&
                  (id != entry.label || instruction.Is(Op::OpPhi)),
              instruction, "confuses labels and values, or names the entry block");
    }
    if (instruction.Is(Op::OpFunctionCall)) {
      Require(MarkOf(instruction[ir::kCallee]) == kFunction, instruction,
              "calls what is no function");
    } else if (IsMatrixLoad(instruction)) {
      RequireMatrix(instruction, instruction.result);
    } else if (IsMatrixStore(instruction)) {
      RequireMatrix(instruction, instruction[ir::kStored]);
    } else if (instruction.Is(Op::OpCooperativeMatrixMulAddKHR)) {
      for (const Id value : {instruction.result, instruction[ir::kLeft], instruction[ir::kRight],
                             instruction[ir::kAccumulator]}) {
        RequireMatrix(instruction, value);
      }
    }
  }

  void RequireMatrix(const Instruction& instruction, Id value) const {
    const Id type = module_.Def(value).type;
    Require(type != 0 && ir::IsMatrix(module_.Def(type)), instruction, "needs a matrix");
  }

  const ir::Module& module_;
  std::vector<std::uint32_t> marks_;
  std::uint32_t body_ = kFirstBody;
};

void VerifyConstructs(const Cfg& cfg) {
  for (const Block* block : cfg.blocks()) {
    const Construct* around = cfg.ConstructOf(*block);
    if (around != nullptr && around->header == block) {
      Require(cfg.Dominates(*block, *around->merge) &&
                  (!around->is_loop() || (around->Contains(*around->continue_target) &&
                                          cfg.Dominates(*around->continue_target, *around->latch))),
              *block->merge(), "does not enclose its construct");
      around = around->parent;
    }
    for (const Block* from : cfg.Predecessors(*block)) {
      Require(around == nullptr || around->Contains(*from), from->terminator(),
              "jumps into a construct");
    }
  }
}

}  // namespace

void VerifyLayout(const ir::Module& module) { LayoutVerifier(module).Run(); }

void VerifyDominance(const ir::Module& module, const Cfg& cfg) {
  VerifyConstructs(cfg);
  for (const Instruction* user : cfg.instructions()) {
    for (std::size_t i = 0; i < user->operands.size(); ++i) {
      if (!user->operands[i].is_id) continue;
      const Instruction& value = module.Def(user->operands[i].word);
      if (value.block == nullptr || value.Is(Op::OpLabel)) continue;
      Require(cfg.Holds(value) && cfg.Dominates(value, module.PlaceOfUse(*user, i)), *user,
              "uses a value that does not dominate it");
    }
  }
}

}  // namespace coopt::analysis
