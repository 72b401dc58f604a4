// Editing functions. Replacements and removals are recorded on the instruction, and take effect in
// one sweep by Commit.
#pragma once

#include "src/ir/module.hpp"

namespace coopt::ir {

// Removes the instruction and sends its uses to `value`.
inline void Replace(Instruction& instruction, Id value) {
  instruction.replacement = value;
  instruction.removed = true;
}

// What `id` stands for once all recorded replacements are made.
inline Id Resolve(const Module& module, Id id) {
  Instruction& first = module.Def(id);
  if (first.replacement == 0) return id;
  for (Id next = first.replacement; next != 0; next = module.Def(id).replacement) id = next;
  return first.replacement = id;
}

inline void ResolveOperands(const Module& module, Instruction& instruction) {
  for (Operand& operand : instruction.operands) {
    if (operand.is_id) operand.word = Resolve(module, operand.word);
  }
}

// Turns an instruction into another with the same result.
void Rewrite(Module& module, Instruction& instruction, Op opcode,
             std::initializer_list<Operand> operands);

inline bool IsMarkedNonUniform(const Module& module, const Instruction& instruction) {
  return instruction.decorated &&
         module.FindDecoration(instruction.result, spv::Decoration::NonUniform) != nullptr;
}

// Whether a declaration says how the memory behind it is accessed, as in the GLSL450 memory model.
inline bool HasAccessDecoration(const Module& module, const Instruction& declaration) {
  return declaration.decorated &&
         (module.FindDecoration(declaration.result, spv::Decoration::Volatile) != nullptr ||
          module.FindDecoration(declaration.result, spv::Decoration::Coherent) != nullptr);
}

// Like Replace, but leaves a copy where a NonUniform decoration must stay on the value.
void Forward(Module& module, Instruction& instruction, Id value);

void Commit(const Module& module, Function& function);

// Makes the phis of `block`'s successors name it where they named `old_label`.
void RenamePredecessor(const Module& module, const Block& block, Id old_label);

// `head` ends in a branch to `tail`.
struct Split {
  Block* head;
  Block* tail;
};

// Moves `first` and all that follows it to a new block.
Split SplitBefore(Module& module, Function& function, Instruction& first);

// Adds the header and the continue target of a loop that runs `body` once, to give `break` a
// target. Returns the header.
Block& AddLoopThatRunsOnce(Module& module, std::vector<Block*>& blocks, const Block& body,
                           Id merge);

// Where a loop's whole body is its continue construct, as in CubeCL's output, gives the back edge a
// block of its own to take that role: loops and branches in a continue construct cannot be edited
// freely. `latch` holds the back edge.
void MoveBodyOutOfContinueConstruct(Module& module, Function& function, Block& header,
                                    Block& latch);

// Declares a Function variable, and returns it.
Id AddVariable(Module& module, Function& function, Id type);

// Inserts instructions one after another at one place.
class Builder {
 public:
  // Before the block's merge instruction and terminator.
  static Builder BeforeExit(Module& module, Block& block);
  static Builder AfterPhis(Module& module, Block& block);
  static Builder AfterVariables(Module& module, Block& entry);
  static Builder Before(Module& module, const Instruction& instruction);
  // At the end of a block that has no terminator yet.
  static Builder AtEnd(Module& module, Block& block);

  Instruction& Insert(Instruction* instruction);
  // Adds an instruction that has a result, and returns that.
  Id Value(Op opcode, Id type, std::initializer_list<Operand> operands);
  void Effect(Op opcode, std::initializer_list<Operand> operands);
  void Branch(const Block& target);

  Block& block() const { return *block_; }

 private:
  Builder(Module& module, Block& block, std::size_t index)
      : module_(&module), block_(&block), index_(index) {}

  Module* module_;
  Block* block_;
  std::size_t index_;
};

// The blocks of a new `if`. Each arm holds only a branch to `merge`.
struct Diamond {
  Block* header;
  Block* taken;
  Block* otherwise;
  Block* merge;
};

// Inserts an empty if-else before `next`, which then starts the merge block.
Diamond InsertDiamond(Module& module, Function& function, Instruction& next, Id condition);

}  // namespace coopt::ir
