// The one table of what each opcode does. What it does not list reads and writes everything.
#pragma once

#include "src/ir/module.hpp"

namespace coopt::analysis {

enum class Behavior : std::uint8_t {
  kUnknown,
  kPure,     // Its result follows from its operands.
  kValue,    // No effect, but equal operands may give different results: phis, variables.
  kTangled,  // Talks to other invocations without touching memory.
  kControl,  // Merges and terminators.
  kDebug,    // Says something about the code, and does nothing.
  kMessage,  // Must stay, but touches no memory of the shader's: printf, assumptions.
  kLoad,     // Reads through its first operand.
  kStore,    // Writes through its first operand.
  kCopy,     // Writes through its first operand what it reads through its second.
  kAtomic,
  kImageRead,
  kImageWrite,
  kControlBarrier,
  kMemoryBarrier,
  kCall,
  kCallback,  // Pure, but for the function that it names.
};

Behavior BehaviorOf(const ir::Module& module, const ir::Instruction& instruction);

// For an access chain or a copy of a pointer, the index of the operand that it starts from.
std::optional<std::size_t> BaseOperand(ir::Op opcode);

// The instruction that a pointer derives from by chains and copies.
const ir::Instruction& OriginOf(const ir::Module& module, ir::Id pointer);

// A load or store, of any of the three forms.
struct Access {
  enum class Form { kPlain, kMatrix, kTensor };

  ir::Instruction* instruction = nullptr;
  Form form = Form::kPlain;
  bool is_store = false;
  ir::Id pointer = 0;
  ir::Id value = 0;                         // What it loads or stores.
  ir::Id type = 0;                          // Of that value.
  ir::Id layout = 0;                        // The memory layout, or the tensor layout.
  ir::Id stride = 0;                        // For kMatrix, if it has one.
  std::uint32_t flags = 0;                  // Its memory operands, less Aligned and Nontemporal.
  ir::Id scope = 0;                         // Of MakePointerAvailable or MakePointerVisible.
  std::span<const ir::Operand> addressing;  // For kTensor: the view and decode operands.

  bool Has(spv::MemoryAccessMask flag) const { return (flags & static_cast<unsigned>(flag)) != 0; }
  // Flags that we do not know count as Volatile.
  bool is_volatile() const;
};

std::optional<Access> ViewAccess(const ir::Module& module, ir::Instruction& instruction);

inline bool IsMatrixLoad(const ir::Instruction& instruction) {
  return instruction.Is(ir::Op::OpCooperativeMatrixLoadKHR) ||
         instruction.Is(ir::Op::OpCooperativeMatrixLoadTensorNV);
}

inline bool IsMatrixStore(const ir::Instruction& instruction) {
  return instruction.Is(ir::Op::OpCooperativeMatrixStoreKHR) ||
         instruction.Is(ir::Op::OpCooperativeMatrixStoreTensorNV);
}

// The operand of a tensor load that supplies clipped elements.
constexpr std::size_t kTensorObjectOperand = 1;

}  // namespace coopt::analysis
