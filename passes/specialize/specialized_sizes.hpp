#pragma once

#include <unordered_set>

#include "passes/support/context.hpp"

namespace coopt::passes {

// Refuses specialization values that make a declaration meaningless: an array with no elements,
// with more or fewer than a constant lists, or with too many for its place in a block.
class SpecializedSizes {
 public:
  explicit SpecializedSizes(const ir::Module& module) : module_(module) {}

  // For a constant that the given values decide.
  void MarkFixed(Id constant) { affected_.insert(constant); }
  bool IsAffected(Id id) const { return affected_.contains(id); }
  // Takes the globals in order. Throws BadSpecialization.
  void Check(const Instruction& global);

 private:
  void CheckElementCount(const Instruction& type, std::size_t operand) const;
  void CheckArray(const Instruction& array);
  void CheckStruct(const Instruction& type);
  std::uint64_t ExtentOf(Id type) const;

  const ir::Module& module_;
  std::unordered_set<Id> affected_;                // With the types whose size follows from them.
  std::unordered_map<Id, std::uint64_t> extents_;  // The bytes that an aggregate spans, at least.
};

}  // namespace coopt::passes
