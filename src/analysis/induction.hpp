// How a loop counts: what its phis start from and become, how it is left, and when.
//
//   %i    = OpPhi %zero %entry %next %latch     %i is a Recurrence from %zero to %next. With the
//   %more = OpULessThan %i %n                   test, which is the loop's only exit, it is a
//           OpBranchConditional %more ...       Counter. If %n is a constant, a TripWalker finds
//   %next = OpIAdd %i %one                      the trip in which %more fails.
#pragma once

#include <functional>

#include "src/analysis/cfg.hpp"

namespace coopt::analysis {

// The values of a phi in a loop's header: in the first trip, and in the trip after this one.
struct Recurrence {
  Id first;
  Id next;
};

// Empty for any other value, and in a loop with several entries.
inline std::optional<Recurrence> RecurrenceOf(const Loop& loop, const Instruction& value) {
  if (!value.Is(Op::OpPhi) || value.block != loop.header || loop.entry == nullptr) {
    return std::nullopt;
  }
  return Recurrence{ir::IncomingValue(value, loop.entry->label),
                    ir::IncomingValue(value, loop.latch->label)};
}

// How a loop is left.
struct LoopShape {
  // A branch that every trip passes, with one way on and one way out.
  struct Test {
    const Instruction* branch;
    bool stays_if;

    Id condition() const { return (*branch)[ir::kCondition]; }
  };

  std::vector<Test> tests;
  bool has_one_exit = false;  // Its one test is the only way to its merge.
  bool has_continue = false;  // A trip may skip to the continue target.
};

LoopShape ShapeOf(const Cfg& cfg, const Loop& loop);

bool HasLoopControl(const Loop& loop, spv::LoopControlMask control);

// for (phi = first; phi < bound; phi += step), all three being constants of some kind.
struct Counter {
  const Instruction* phi;
  Id first;
  Id bound;
  Id step;
  bool is_signed;
  const Block* body;
};

// Empty unless such a test is the only way out of the loop.
std::optional<Counter> CounterOf(const ir::Module& module, const Cfg& cfg, const Loop& loop);

// Computes those of a loop's integers that follow from constants, trip by trip. The loop must have
// one entry.
class TripWalker {
 public:
  using Value = std::optional<std::uint64_t>;

  // Starts in the first trip. `outside` gives what is known of values from outside the loop.
  TripWalker(const ir::Module& module, const Loop& loop, std::vector<Id> wanted,
             std::function<Value(Id)> outside);

  void NextTrip() { RunTrip(&Recurrence::next); }
  Value Of(Id id) const;

 private:
  void RunTrip(Id Recurrence::* source);

  const ir::Module& module_;
  const Loop& loop_;
  std::function<Value(Id)> outside_;
  std::vector<const Instruction*> steps_;  // In order, and so the recurrences first.
  std::vector<Value> values_;
  std::vector<Value> incoming_;
};

}  // namespace coopt::analysis
