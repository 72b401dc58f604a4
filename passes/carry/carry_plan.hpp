// Which tiles a loop can keep in a value, and what must be added around it for that.
#pragma once

#include "passes/support/context.hpp"
#include "src/analysis/first_trip.hpp"

namespace coopt::passes {

struct CarriedTile {
  std::vector<Instruction*> accesses;  // In the loop, in order.
  Access store;
  std::optional<Access> load;           // The first that may see what was there before the loop.
  std::optional<Access> stored_before;  // A store whose value is still there on entry.
  analysis::Guard guard;                // For the load ahead of the loop.
  bool always_store = false;            // Else only if the loop did.
  bool barrier_before = false;
  bool barrier_after = false;
};

struct CarryPlan {
  std::vector<Instruction*> exits;  // The final stores go before these.
  std::vector<CarriedTile> tiles;
  analysis::Grounds grounds;
};

// The subgroup barrier that an earlier plan puts after its final stores, and the spaces that it
// orders.
struct PlannedBarrier {
  Point point;
  std::vector<analysis::Space> spaces;
};

// Each of `places` lists all of the function's accesses to a tile that the loop stores.
CarryPlan PlanCarrying(Context& context, FunctionAnalyses& analyses, const Loop& loop,
                       std::span<const std::vector<Instruction*>* const> places,
                       const PlannedBarrier& planned);

}  // namespace coopt::passes
