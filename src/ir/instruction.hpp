#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <stdexcept>
#include <string>
#include <vector>

#include "src/ir/operands.hpp"
#include "src/ir/sweep.hpp"

namespace coopt::ir {

using Id = std::uint32_t;
using spv::Op;

// Opcodes that the oldest supported SPIRV-Headers lack.
constexpr Op kOpBitcastExtract{4195};
constexpr Op kOpFma{4427};
constexpr Op kOpBitCastArray{4497};
constexpr Op kOpMatrixFromArray{4540};
constexpr Op kOpArrayFromMatrix{4541};
constexpr Op kOpExtractSubArray{4542};
constexpr Op kOpFreeze{5159};
constexpr Op kOpMatrixGetCoordinate{5363};
constexpr Op kOpFirstMixedDot{6916};
constexpr Op kOpLastMixedDot{6918};
constexpr spv::Decoration kSaturatedToFloat8{4216};

// A module that breaks a rule we rely on, which only happens with validation off.
struct MalformedModule : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One word after the result id. The parser says which words are ids, so instructions that we know
// nothing about can still be copied and have their operands replaced.
struct Operand {
  std::uint32_t word = 0;
  bool is_id = false;
};

constexpr Operand Ref(Id id) { return {id, true}; }

template <typename Value>
constexpr Operand Literal(Value value) {
  return {static_cast<std::uint32_t>(value), false};
}

[[noreturn]] void ThrowMissingOperand();

struct Block;

struct Instruction {
  static constexpr std::uint32_t kNoPosition = ~std::uint32_t{0};

  Op opcode = Op::OpNop;
  Id type = 0;
  Id result = 0;
  // Rank within the function, set by analysis::Cfg. Side tables are indexed by it.
  std::uint32_t position = kNoPosition;
  std::span<Operand> operands;
  Block* block = nullptr;             // Null outside blocks. Kept current by analysis::Cfg.
  const Instruction* line = nullptr;  // The OpLine or DebugLine that covered it in the input.

  // Edits wait here until ir::Commit, so that analyses stay valid while a pass decides.
  Id replacement = 0;
  bool removed = false;

  bool decorated = false;
  bool holds_matrix = false;  // For a type: it is or contains a cooperative matrix.

  std::uint32_t operator[](std::size_t index) const {
    if (index >= operands.size()) ThrowMissingOperand();
    return operands[index].word;
  }
  // An operand goes by its name in operands.hpp, not by a number.
  template <std::signed_integral Number>
  std::uint32_t operator[](Number) const = delete;
  bool Is(Op other) const { return opcode == other; }
  // The literal string that starts at operand `index`.
  std::string Text(std::size_t index) const;
};

struct Block {
  Id label = 0;
  std::uint32_t index = 0;  // Rank within the function, set by analysis::Cfg.
  std::vector<Instruction*> instructions;

  Instruction& terminator() const { return *instructions.back(); }

  // Its OpSelectionMerge or OpLoopMerge, or null.
  Instruction* merge() const {
    if (instructions.size() < 2) return nullptr;
    Instruction* last = instructions[instructions.size() - 2];
    return last->Is(Op::OpSelectionMerge) || last->Is(Op::OpLoopMerge) ? last : nullptr;
  }

  // A block's phis come first: the reader sees to that.
  std::span<Instruction* const> phis() const {
    std::size_t count = 0;
    while (count < instructions.size() && instructions[count]->Is(Op::OpPhi)) ++count;
    return {instructions.data(), count};
  }
};

struct Function {
  Instruction* definition = nullptr;
  // All that precedes the first block: lines, the definition and the parameters.
  std::vector<Instruction*> prologue;
  std::vector<Block*> blocks;

  Id id() const { return definition->result; }
  Sweep<Block> all_blocks() const { return {blocks}; }
};

// Those in its blocks.
template <typename Visit>
void ForEachInstruction(const Function& function, Visit visit) {
  for (const Block* block : function.all_blocks()) {
    for (Instruction* instruction : block->instructions) visit(*instruction);
  }
}

// The operands of a terminator that name blocks. A block may come twice.
template <typename Visit>
void ForEachTarget(const Instruction& terminator, Visit visit) {
  std::span<Operand> targets;
  if (terminator.Is(Op::OpBranch)) targets = terminator.operands;
  if (terminator.Is(Op::OpBranchConditional) || terminator.Is(Op::OpSwitch)) {
    targets = terminator.operands.subspan(kIfTrue);
  }
  for (Operand& target : targets) {
    if (target.is_id) visit(target.word);
  }
}

inline std::size_t EdgeCount(const Instruction& phi) { return phi.operands.size() / 2; }

// The value that `phi` takes on the edge from the block labelled `from`, or 0.
inline Id IncomingValue(const Instruction& phi, Id from) {
  for (std::size_t edge = 0; edge < EdgeCount(phi); ++edge) {
    if (phi[PhiParent(edge)] == from) return phi[PhiValue(edge)];
  }
  return 0;
}

}  // namespace coopt::ir
