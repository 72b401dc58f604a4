#include "src/analysis/local_variables.hpp"

#include "src/analysis/opcodes.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/edit.hpp"
#include "src/ir/types.hpp"

namespace coopt::analysis {
namespace {

constexpr std::uint64_t kMaxSlots = 4096;
constexpr int kMaxNesting = 16;

constexpr Reason kDynamicElement{"dynamic-element-index",
                                 "the variable stays: an element is indexed by a value that is not "
                                 "constant, which has no SSA form"};
constexpr Reason kDynamicArray{
    "dynamic-array-index",
    "the variable stays: the array is indexed by a value that is not constant"};
constexpr Reason kOutOfRange{"index-out-of-range",
                             "the variable stays: a constant index lies outside the array"};
constexpr Reason kUnknownLength{
    "unknown-array-length",
    "the variable stays: the array's length is a specialization constant; fix it with --spec"};
constexpr Reason kTooLarge{"too-many-parts",
                           "the variable stays: it has too many parts, or nests them too deeply"};
constexpr Reason kOpaque{"opaque-member",
                         "the variable stays: it holds a type that a phi cannot carry"};
constexpr Reason kEscapes{"address-escapes",
                          "the variable stays: its address is used by more than loads and stores"};
constexpr Reason kHasOperands{"volatile",
                              "the variable stays: an access to it has memory operands"};
constexpr Reason kDecorated{"volatile", "the variable stays: it is decorated Volatile or Coherent"};

}  // namespace

LocalVariables::LocalVariables(const ir::Module& module, const Cfg& cfg)
    : module_(module), use_at_(cfg.instructions().size()) {
  uses.reserve(cfg.instructions().size() / 2);
  for (Instruction* instruction : cfg.instructions()) {
    if (instruction->Is(Op::OpVariable)) {
      Declare(*instruction);
    } else if (!instruction->Is(Op::OpPhi)) {
      Visit(*instruction);
    }
  }
  // A phi may name a pointer that is defined later.
  for (const Block* block : cfg.blocks()) {
    for (Instruction* phi : block->phis()) Visit(*phi);
  }
}

const Place* LocalVariables::PlaceOf(Id pointer) const {
  const Instruction& definition = module_.Def(pointer);
  const std::uint32_t use = definition.position < use_at_.size() ? use_at_[definition.position] : 0;
  return use != 0 ? &uses[use - 1].place : nullptr;
}

void LocalVariables::Record(Instruction& instruction, const Place& place, bool is_pointer) {
  uses.push_back({&instruction, place});
  if (is_pointer) use_at_[instruction.position] = static_cast<std::uint32_t>(uses.size());
}

void LocalVariables::Declare(Instruction& declaration) {
  LocalVariable& variable = variables.emplace_back();
  variable.declaration = &declaration;
  variable.type = module_.Def(declaration.type)[ir::kPointee];
  variable.holds_matrix = module_.Def(variable.type).holds_matrix;
  variable.obstacle =
      ir::HasAccessDecoration(module_, declaration) ? &kDecorated : Measure(variable.type, 0);
  if (variable.obstacle != nullptr) return;
  variable.first_slot = static_cast<std::uint32_t>(slot_types.size());
  variable.slot_count = SlotCount(variable.type);
  AppendSlots(variable.type);
  Record(declaration,
         {static_cast<std::uint32_t>(variables.size() - 1), variable.first_slot, variable.type},
         true);
}

const Reason* LocalVariables::Measure(Id id, int depth) {
  if (depth > kMaxNesting) return &kTooLarge;
  if (slot_counts_.contains(id)) return nullptr;
  const Instruction& type = module_.Def(id);
  std::uint64_t count = 0;
  if (type.Is(Op::OpTypeArray)) {
    const auto length = ir::MemberCount(module_, type);
    if (!length) return &kUnknownLength;
    if (const Reason* obstacle = Measure(type[ir::kElement], depth + 1)) return obstacle;
    count = std::min(*length, kMaxSlots + 1) * SlotCount(type[ir::kElement]);
  } else if (type.Is(Op::OpTypeStruct)) {
    for (const ir::Operand& member : type.operands) {
      if (const Reason* obstacle = Measure(member.word, depth + 1)) return obstacle;
      count += SlotCount(member.word);
    }
  } else if (ir::CanBePhi(type)) {
    count = 1;
  }
  if (count == 0) return &kOpaque;
  if (count > kMaxSlots) return &kTooLarge;
  slot_counts_[id] = static_cast<std::uint32_t>(count);
  return nullptr;
}

void LocalVariables::AppendSlots(Id id) {
  for (ir::SmallVector<Id, 8> pending = {id}; !pending.empty();) {
    const Instruction& type = module_.Def(pending.back());
    pending.pop_back();
    if (!ir::IsAggregate(type)) {
      slot_types.push_back(type.result);
      continue;
    }
    for (auto i = static_cast<std::uint32_t>(*ir::MemberCount(module_, type)); i-- > 0;) {
      pending.push_back(ir::MemberType(type, i));
    }
  }
}

void LocalVariables::Visit(Instruction& instruction) {
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const Place* found = instruction.operands[i].is_id ? PlaceOf(instruction[i]) : nullptr;
    if (found == nullptr) continue;
    const Place place = *found;
    if (i == ir::kPointer && (instruction.Is(Op::OpLoad) || instruction.Is(Op::OpStore))) {
      if (ViewAccess(module_, instruction)->flags != 0) Refuse(place, kHasOperands, instruction);
      Record(instruction, place, false);
    } else if (instruction.Is(Op::OpAccessChain) || instruction.Is(Op::OpInBoundsAccessChain) ||
               instruction.Is(Op::OpCopyObject)) {
      Descend(instruction, place);
    } else if (BehaviorOf(module_, instruction) == Behavior::kDebug) {
      Record(instruction, place, false);
    } else {
      Refuse(place, kEscapes, instruction);
    }
  }
}

void LocalVariables::Descend(Instruction& chain, Place place) {
  for (const ir::Operand& operand : chain.operands.subspan(ir::kFirstIndex)) {
    const Instruction& type = module_.Def(place.type);
    std::optional<std::uint64_t> index = ir::ConstantValue(module_, operand.word);
    std::uint64_t length = ir::IsMatrix(type) ? ~std::uint32_t{0} : 0;
    if (!ir::IsMatrix(type))
      length = ir::IsAggregate(type) ? *ir::MemberCount(module_, type) : type[ir::kSize];
    if (!index) {
      Refuse(place, ir::IsAggregate(type) ? kDynamicArray : kDynamicElement, chain, operand.word);
    } else if (*index >= length) {
      Refuse(place, kOutOfRange, chain);
      index.reset();
    }

    const auto member = static_cast<std::uint32_t>(index.value_or(0));
    if (type.Is(Op::OpTypeArray)) {
      place.slot += member * SlotCount(type[ir::kElement]);
    } else if (type.Is(Op::OpTypeStruct)) {
      for (std::uint32_t i = 0; i < member; ++i) place.slot += SlotCount(type[i]);
    } else {
      place.path.at(place.depth++) = member;
    }
    place.type = ir::MemberType(type, member);
  }
  Record(chain, place, true);
}

void LocalVariables::Refuse(const Place& place, const Reason& reason, const Instruction& blocker,
                            Id index) {
  LocalVariable& variable = variables[place.variable];
  if (&reason == &kEscapes || &reason == &kHasOperands) variable.is_tracked = false;
  if (variable.obstacle != nullptr && variable.dynamic_indices.empty()) return;
  // Name the obstacle that is hardest to remove.
  if (index == 0 || variable.obstacle != &kDynamicElement) {
    variable.obstacle = &reason;
    variable.blocker = &blocker;
  }
  if (index == 0) {
    variable.dynamic_indices.clear();
  } else {
    variable.dynamic_indices.push_back(index);
  }
}

}  // namespace coopt::analysis
