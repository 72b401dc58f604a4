// Which memory an instruction may touch, by root: the declaration that its pointer derives from.
//
//   %a = OpVariable StorageBuffer   ; binding 0      %a and %b are one root.
//   %b = OpVariable StorageBuffer   ; binding 1      %c is another, which aliases neither.
//   %c = OpVariable StorageBuffer   ; Restrict       A physical pointer may alias all three.
#pragma once

#include <array>
#include <compare>

#include "src/analysis/opcodes.hpp"

namespace coopt::analysis {

// Memory in different spaces never overlaps.
enum class Space : std::uint8_t { kConstant, kFunction, kPrivate, kOther, kWorkgroup, kBuffer };

// The bit by which a barrier's memory semantics name a shared space.
constexpr std::uint32_t SemanticsFor(Space space) {
  return static_cast<std::uint32_t>(space == Space::kWorkgroup
                                        ? spv::MemorySemanticsMask::WorkgroupMemory
                                        : spv::MemorySemanticsMask::UniformMemory);
}

struct Root {
  static constexpr ir::Id kAnywhere = 0;

  Space space = Space::kConstant;
  ir::Id group = kAnywhere;  // The first of the variables that may be the same memory.

  auto operator<=>(const Root&) const = default;
  bool MayAlias(Root other) const {
    return space == other.space &&
           (group == other.group || group == kAnywhere || other.group == kAnywhere);
  }
  // Whether other invocations can see it.
  bool is_shared() const { return space >= Space::kOther; }
};

// A set of invocations, by its width.
enum class Scope : std::uint8_t { kInvocation, kSubgroup, kWorkgroup };

struct Effects {
  std::vector<Root> reads;
  std::vector<Root> writes;
  Scope barrier = Scope::kInvocation;  // The widest control barrier.
  // May synchronize with code that is not on its own path: a non-relaxed atomic or the like.
  bool fence = false;
  // Holds an atomic or a volatile access, with which it can wait for others.
  bool polls = false;
  // Must run just as often as it does, whatever memory it touches.
  bool pinned = false;
  // Holds a load that others count on to make memory visible: it may move, but not go.
  bool publishes = false;

  bool MayRead(Root root) const;
  bool MayWrite(Root root) const;
  // Whether all that it does is to read and compute.
  bool only_reads() const {
    return writes.empty() && barrier == Scope::kInvocation && !fence && !pinned;
  }
  void Clear();
};

// Roots, and the effects of calls. Removing and moving accesses leaves it true, if less sharp.
class ModuleEffects {
 public:
  ModuleEffects(const ir::Module& module, bool bindings_alias);

  Root RootOf(ir::Id pointer) const;
  Root RootOf(const Access& access) const;
  // Variables with the same base start at the same address.
  ir::Id BaseOf(const ir::Instruction& variable) const;

  // Whether the two access different bindings, which Restrict on either would set apart.
  bool AliasOnlyIfBoundTwice(const ir::Instruction& a, const ir::Instruction& b) const;

  bool MayHaveAny(const ir::Instruction& instruction) const {
    const Behavior behavior = BehaviorOf(module_, instruction);
    return behavior != Behavior::kPure && behavior != Behavior::kValue &&
           behavior != Behavior::kControl;
  }
  // Adds what the instruction does, through calls and callbacks too.
  void Collect(ir::Instruction& instruction, Effects& effects) const;
  Effects Of(ir::Instruction& instruction) const;
  // What a function does to memory other than its own variables.
  const Effects& Summary(ir::Id function) const;
  const Effects& whole_module() const { return whole_module_; }

  // Whether no other invocation or dispatch can change what this load reads.
  bool ReadsFixedMemory(const Access& load) const;
  // Whether no store names the binding that it reads. Another binding may be the same buffer.
  bool ReadsUnwrittenBinding(const Access& load) const;
  // Whether it can see what another dispatch, or another workgroup, writes meanwhile.
  bool MaySeeOutsiders(const Access& load) const;
  // Whether the load may go once its value is known. One that makes memory visible must stay if
  // another load of that memory, with a narrower scope or none, may count on it.
  bool CanDrop(const Access& load) const;

  // The semantics with which a barrier orders this space as well as any in the module does. They
  // include MakeAvailable and MakeVisible if one has them: those act for accesses with no such
  // flag.
  std::uint32_t OrderingSemantics(Space space) const {
    return static_cast<unsigned>(spv::MemorySemanticsMask::AcquireRelease) | SemanticsFor(space) |
           (space == Space::kWorkgroup ? publishing_workgroup_ : publishing_buffers_);
  }

  // Whether some instruction makes the rules stricter for the whole module.
  bool is_cautious() const {
    return whole_module_.publishes || whole_module_.fence || whole_module_.polls ||
           publishing_workgroup_ != 0 || publishing_buffers_ != 0;
  }

 private:
  struct Variable {
    Root root;
    ir::Id base;
    bool is_written = false;  // Kept for a base alone.
  };

  void FindVariables(bool bindings_alias);
  void SummarizeFunctions();
  void Survey(ir::Instruction& instruction);
  std::uint32_t PublishingSemanticsOf(const ir::Instruction& barrier) const;
  void Summarize(const ir::Function& function);
  void CollectCall(const ir::Instruction& call, ir::Id callee, Effects& effects) const;
  void CollectCallbacks(const ir::Instruction& instruction, Effects& effects) const;
  void CollectAtomic(const ir::Instruction& atomic, Effects& effects) const;
  void CollectBarrier(const ir::Instruction& barrier, Effects& effects) const;

  const ir::Module& module_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<ir::Id, Variable> variables_{&arena_};
  ir::Id unrestricted_group_ = Root::kAnywhere;  // Of the bindings that may be one buffer.
  std::unordered_map<ir::Id, Effects> summaries_;
  Effects unknown_;
  Effects whole_module_;
  // By the scope to which they make memory visible, from none to the device's.
  std::array<Effects, 5> reads_by_reach_;
  // In the GLSL450 memory model, accesses have no flags. Any may be coherent.
  bool is_implicitly_coherent_;
  bool can_poll_;
  std::uint32_t publishing_workgroup_ = 0;
  std::uint32_t publishing_buffers_ = 0;
};

// The narrowest of our scopes that covers the scope constant `id`.
Scope ScopeOf(const ir::Module& module, ir::Id id);

inline bool MayCall(const ir::Module& module, const ir::Instruction& instruction) {
  const Behavior behavior = BehaviorOf(module, instruction);
  return behavior == Behavior::kCall || behavior == Behavior::kCallback ||
         instruction.Is(ir::Op::OpCooperativeMatrixLoadTensorNV);
}

// The functions that an instruction calls, directly or as callbacks.
std::vector<ir::Id> CalleesOf(const ir::Module& module, const ir::Instruction& instruction);

// Callees before their callers.
std::vector<const ir::Function*> BottomUpOrder(const ir::Module& module);

}  // namespace coopt::analysis
