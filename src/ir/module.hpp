#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory_resource>
#include <optional>
#include <unordered_map>

#include "src/ir/instruction.hpp"
#include "src/ir/words.hpp"

namespace coopt::ir {

// The largest id bound that every Vulkan implementation accepts.
constexpr Id kMaxIdBound = 0x3FFFFF;

enum class InstructionSet { kGlsl, kDebugInfo, kNonSemantic, kOther };

// Numbers shared by the debug-information instruction sets.
enum class DebugOp : std::uint32_t {
  kInfoNone = 0,
  kGlobalVariable = 18,
  kScope = 23,
  kNoScope = 24,
  kDeclare = 28,
  kValue = 29,
  kSource = 35,
  kFunctionDefinition = 101,
  kSourceContinued = 102,
  kLine = 103,
  kNoLine = 104,
};

// A whole module. It owns its instructions and blocks, which never move and live as long as it
// does. There are no use lists: passes record replacements and apply them in one sweep (edit.hpp).
class Module {
 public:
  explicit Module(std::array<std::uint32_t, 5> header_words);

  std::array<std::uint32_t, 5> header;
  std::vector<Instruction*> preamble;  // Capabilities to execution modes.
  std::vector<Instruction*> names;     // With strings and sources.
  std::vector<Instruction*> annotations;
  std::vector<Instruction*> globals;  // Types, constants and variables.
  std::deque<Function> functions;
  std::vector<Instruction*> epilogue;

  Id bound() const { return static_cast<Id>(definitions_.size()); }
  Id NewId();

  Instruction* Find(Id id) const { return id < definitions_.size() ? definitions_[id] : nullptr; }
  [[gnu::always_inline]] Instruction& Def(Id id) const {
    if (Instruction* definition = Find(id)) return *definition;
    ThrowUndefined(id);
  }
  Instruction& TypeOf(Id value) const { return Def(Def(value).type); }
  Block& BlockOf(Id label) const {
    const Instruction& definition = Def(label);
    if (!definition.Is(Op::OpLabel)) ThrowNoLabel(label);
    return *definition.block;
  }

  // Where an operand is needed: for a phi, at the end of the block that it comes from.
  const Instruction& PlaceOfUse(const Instruction& user, std::size_t operand) const {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): instructions live in the module.
    return user.Is(Op::OpPhi) ? BlockOf(user[PhiParent(operand / 2)]).terminator() : user;
  }

  // Makes an instruction that sits nowhere yet. `result` may be 0.
  Instruction* Create(Op opcode, Id type, Id result, std::span<const Operand> operands);
  Instruction* Create(Op opcode, Id type, Id result, std::initializer_list<Operand> operands) {
    return Create(opcode, type, result, std::span(operands.begin(), operands.size()));
  }
  // A copy with a new result id and the same decorations and source line.
  Instruction* Clone(const Instruction& original);
  Block* CreateBlock(Id label);
  Block* CreateBlock() { return CreateBlock(NewId()); }
  void SetOperands(Instruction& instruction, std::span<const Operand> operands);

  // Appends a type, constant or variable.
  Id AddGlobal(Instruction* instruction);
  // Finds or adds the undecorated type or constant with these operands.
  Id Intern(Op opcode, Id type, std::initializer_list<Operand> operands);
  // Drops those that are marked as removed, or have moved to a block. Call it after editing one
  // too.
  void EraseRemovedGlobals();

  void AddAnnotation(Instruction* annotation);
  // The decorations of `id`, without those of its members.
  std::span<Instruction* const> Decorations(Id id) const;
  const Instruction* FindDecoration(Id id, spv::Decoration decoration) const;
  const Instruction* FindMemberDecoration(Id structure, std::uint32_t member,
                                          spv::Decoration decoration) const;

  // The ids that are decorated as the WorkgroupSize built-in.
  std::span<const Id> workgroup_sizes() const { return workgroup_sizes_; }

  void RegisterInstructionSet(const Instruction& import);
  // The set that an OpExtInst belongs to.
  InstructionSet SetOf(const Instruction& extended) const;
  bool IsDebug(const Instruction& instruction, DebugOp op) const {
    return instruction.Is(Op::OpExtInst) &&
           instruction[kExtendedNumber] == static_cast<std::uint32_t>(op) &&
           SetOf(instruction) == InstructionSet::kDebugInfo;
  }

  bool IsEntryPoint(const Function& function) const;
  bool Declares(spv::Capability capability) const;
  std::optional<spv::MemoryModel> memory_model() const;

  // Whether anything has the decoration. The Vulkan memory model bans both.
  bool has_volatile_decoration() const { return has_volatile_decoration_; }
  bool has_coherent_decoration() const { return has_coherent_decoration_; }

 private:
  // Opcode, type and up to three operands.
  using InternKey = std::array<std::uint32_t, 6>;
  struct InternHash {
    std::size_t operator()(const InternKey& key) const;
  };
  using AnnotationIndex = std::pmr::unordered_map<Id, std::pmr::vector<Instruction*>>;

  [[noreturn]] static void ThrowUndefined(Id id);
  [[noreturn]] static void ThrowNoLabel(Id id);
  static std::optional<InternKey> KeyOf(Op opcode, Id type, std::span<const Operand> operands);

  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::deque<Block> blocks_{&arena_};
  std::vector<Instruction*> definitions_;
  AnnotationIndex decorations_{&arena_};
  AnnotationIndex member_decorations_{&arena_};
  std::vector<Id> workgroup_sizes_;
  bool has_volatile_decoration_ = false;
  bool has_coherent_decoration_ = false;
  std::map<Id, InstructionSet> instruction_sets_;
  std::pmr::unordered_map<InternKey, Id, InternHash> interned_{&arena_};
  std::size_t interned_globals_ = 0;
};

}  // namespace coopt::ir
