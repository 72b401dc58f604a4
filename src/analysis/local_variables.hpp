// How a function uses its Function variables, and what keeps each from becoming SSA values.
// Arrays and structs are seen as a row of slots, one for each matrix, scalar or vector in them.
#pragma once

#include "src/analysis/cfg.hpp"
#include "src/analysis/reason.hpp"

namespace coopt::analysis {

struct LocalVariable {
  Instruction* declaration = nullptr;
  Id type = 0;
  bool holds_matrix = false;
  bool is_tracked = true;  // All its accesses are plain ones, and among `uses`.
  std::uint32_t first_slot = 0;
  std::uint32_t slot_count = 0;

  const Reason* obstacle = nullptr;
  const Instruction* blocker = nullptr;
  // If these became constants, no obstacle would be left. Empty if one would.
  std::vector<Id> dynamic_indices;
};

// What a pointer into a variable names.
struct Place {
  std::uint32_t variable = 0;
  std::uint32_t slot = 0;  // The first.
  Id type = 0;
  // For a part of a slot, such as an element of a matrix.
  std::uint32_t depth = 0;
  std::array<std::uint32_t, 2> path{};
};

struct VariableUse {
  Instruction* instruction;  // The declaration, a chain, a load, a store or a DebugDeclare.
  Place place;
};

class LocalVariables {
 public:
  LocalVariables(const ir::Module& module, const Cfg& cfg);

  std::vector<LocalVariable> variables;
  std::vector<VariableUse> uses;  // In the order of the function.
  std::vector<Id> slot_types;

  std::uint32_t SlotCount(Id type) const { return slot_counts_.at(type); }
  const Place* PlaceOf(Id pointer) const;

 private:
  void Declare(Instruction& declaration);
  const Reason* Measure(Id id, int depth);
  void AppendSlots(Id id);
  void Visit(Instruction& instruction);
  void Descend(Instruction& chain, Place place);
  void Refuse(const Place& place, const Reason& reason, const Instruction& blocker, Id index = 0);
  void Record(Instruction& instruction, const Place& place, bool is_pointer);

  const ir::Module& module_;
  std::unordered_map<Id, std::uint32_t> slot_counts_;
  std::vector<std::uint32_t> use_at_;  // By position of a pointer: 1 + its index in `uses`.
};

}  // namespace coopt::analysis
