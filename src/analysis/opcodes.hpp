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

using BehaviorTable = std::array<Behavior, static_cast<unsigned>(ir::kOpLastMixedDot) + 1>;
extern const BehaviorTable kBehaviors;
Behavior BehaviorOfExtended(const ir::Module& module, const ir::Instruction& instruction);

inline Behavior BehaviorOf(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.Is(ir::Op::OpExtInst)) return BehaviorOfExtended(module, instruction);
  const auto opcode = static_cast<std::size_t>(instruction.opcode);
  return opcode < kBehaviors.size() ? kBehaviors[opcode] : Behavior::kUnknown;
}

// For an access chain or a copy of a pointer, the index of the operand that it starts from.
inline std::optional<std::size_t> BaseOperand(ir::Op opcode) {
  switch (opcode) {
    case ir::Op::OpAccessChain:
    case ir::Op::OpInBoundsAccessChain:
    case ir::Op::OpPtrAccessChain:
    case ir::Op::OpInBoundsPtrAccessChain:
    case ir::Op::OpCopyObject:
      return ir::kBase;
    case ir::Op::OpUntypedAccessChainKHR:
    case ir::Op::OpUntypedInBoundsAccessChainKHR:
    case ir::Op::OpUntypedPtrAccessChainKHR:
    case ir::Op::OpUntypedInBoundsPtrAccessChainKHR:
      return ir::kUntypedBase;
    default:
      return std::nullopt;
  }
}

// The instruction that a pointer derives from by chains and copies.
inline const ir::Instruction& OriginOf(const ir::Module& module, ir::Id pointer) {
  const ir::Instruction* origin = &module.Def(pointer);
  while (const auto base = BaseOperand(origin->opcode)) origin = &module.Def((*origin)[*base]);
  return *origin;
}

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
  std::uint32_t flags = 0;                  // Memory operands, less Aligned and Nontemporal.
  std::uint32_t alignment = 0;              // What Aligned promises.
  ir::Id scope = 0;                         // Of MakePointerAvailable or MakePointerVisible.
  std::span<const ir::Operand> addressing;  // For kTensor: the view and decode operands.

  bool Has(spv::MemoryAccessMask flag) const { return (flags & static_cast<unsigned>(flag)) != 0; }
  // Flags that we do not know count as Volatile.
  bool is_volatile() const {
    using enum spv::MemoryAccessMask;
    constexpr auto kKnown = MakePointerAvailable | MakePointerVisible | NonPrivatePointer;
    return (flags & ~static_cast<unsigned>(kKnown)) != 0;
  }
};

// An access to memory that is decorated Volatile gets that flag.
std::optional<Access> ViewAccess(const ir::Module& module, ir::Instruction& instruction);

inline bool IsMatrixLoad(const ir::Instruction& instruction) {
  return instruction.Is(ir::Op::OpCooperativeMatrixLoadKHR) ||
         instruction.Is(ir::Op::OpCooperativeMatrixLoadTensorNV);
}

inline bool IsMatrixStore(const ir::Instruction& instruction) {
  return instruction.Is(ir::Op::OpCooperativeMatrixStoreKHR) ||
         instruction.Is(ir::Op::OpCooperativeMatrixStoreTensorNV);
}

}  // namespace coopt::analysis
