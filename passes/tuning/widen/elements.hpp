// How the values of a staging loop vary from element to element. An element is one invocation's
// trip, and they are numbered trip by trip. A run is so many elements in a row.
//   for (i = id; i < 2048; i += 128)       i / 32 is a table of numbers, the same within runs of 8.
//     a[(top + i / 32) * k + i % 32]       The index is top * k + (i / 32) * k + (i % 32), and
//     grows by
//                                          1 within a run.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "passes/support/context.hpp"

namespace coopt::passes {

// A number for each element, or one for all.
using Table = std::vector<std::uint32_t>;

inline std::uint32_t EntryOf(const Table& table, std::size_t element) {
  return table[table.size() == 1 ? 0 : element];
}

// A sum, modulo 2^32, of tables that are each multiplied by some values. Those are sorted, and are
// the same within a run.
using Sum = std::map<std::vector<Id>, Table>;

struct Variation {
  enum Kind { kUniform, kPerRun, kPerElement } kind = kUniform;
  std::optional<Sum> sum;               // Of a 32-bit integer, or of what is a table alone.
  std::optional<std::uint32_t> stride;  // What a 32-bit integer grows by within a run.
  bool is_given = false;                // It comes before the loop, and every invocation has it.
  bool is_rounded = false;              // A copy could have other bits.

  // Null unless constants, the trip and the invocation's id decide it.
  const Table* table() const {
    return sum && sum->size() == 1 && sum->begin()->first.empty() ? &sum->begin()->second : nullptr;
  }
};

struct ElementGrid {
  std::array<std::uint32_t, 3> workgroup;
  std::uint32_t count = 0;
  std::uint32_t run = 1;  // A power of two that divides the count and the invocations.

  std::uint32_t invocations() const { return workgroup[0] * workgroup[1] * workgroup[2]; }
  // What an invocation's index is divided by, and then reduced by, to give one of its ids.
  struct Digit {
    std::uint32_t divisor;
    std::uint32_t modulus;
  };
  // Empty unless the value reads LocalInvocationIndex, or a component of LocalInvocationId.
  std::optional<Digit> DigitOf(const ir::Module& module, const Instruction& value) const;
};

// What a recurrence adds in each trip, or 0 if it does anything else or that comes from the loop.
Id StepOf(const ir::Module& module, const Loop& loop, const Instruction& phi);

class Elements {
 public:
  // Says whether a sum is a multiple of the run at the start of each, or can be tested for that.
  using IsAligned = std::function<bool(const Elements&, const Sum&)>;

  Elements(FunctionAnalyses& analyses, const Loop& loop, const ElementGrid& grid)
      : analyses_(analyses), module_(analyses.module()), loop_(loop), grid_(grid) {}

  // Looks at the values and at all that they depend on. Returns what another invocation could not
  // compute in the place of this one. What it finds holds only if every branch in the loop goes one
  // way for a whole run, and if nothing changes what the loop loads.
  const Instruction* Examine(std::vector<Id> values, const IsAligned& is_aligned);

  const ElementGrid& grid() const { return grid_; }
  const Variation& Of(Id id) const { return variations_.at(id); }
  // Null for a value that only a given one depends on.
  const Variation* Find(Id id) const { return variations_.contains(id) ? &Of(id) : nullptr; }
  // What it is computed from. For a recurrence, that is its first value and its step.
  const std::vector<Id>& inputs(Id id) const { return inputs_.at(id); }
  // What must be computed anew for a run, in order.
  std::span<const Instruction* const> code() const { return code_; }

 private:
  bool IsGiven(const Instruction& value) const;
  bool CanRepeat(Instruction& value) const;
  std::vector<Id> InputsOf(const Instruction& value) const;
  Variation Evaluate(const Instruction& value, const IsAligned& is_aligned) const;
  std::optional<Sum> SumOf(const Instruction& value) const;
  std::optional<Sum> Tabulate(const Instruction& value) const;
  void Classify(Variation& variation) const;
  bool ComparesRunsWhole(const Instruction& value, const IsAligned& is_aligned) const;

  FunctionAnalyses& analyses_;
  const ir::Module& module_;
  const Loop& loop_;
  ElementGrid grid_;
  std::unordered_map<Id, Variation> variations_;
  std::unordered_map<Id, std::vector<Id>> inputs_;
  std::vector<const Instruction*> code_;
};

}  // namespace coopt::passes
