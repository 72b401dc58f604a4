#include "src/analysis/trip_bounds.hpp"

#include "src/ir/constants.hpp"

namespace coopt::analysis {
namespace {

// For a phi that grows by a constant on each trip, and never wraps.
std::optional<std::uint64_t> ValuesOfCounter(FunctionAnalyses& analyses, const Loop& loop,
                                             const Instruction& phi, const Block& block) {
  if (ir::IntegerWidth(analyses.module().Def(phi.type)) != 32) return std::nullopt;
  ValueNumbering& values = analyses.values();
  Ranges& ranges = analyses.ranges();
  const Recurrence recurrence = *RecurrenceOf(loop, phi);
  const Number counter = values.Of(phi.result);
  const Polynomial next = values.SumOf(values.Of(recurrence.next));
  if (next.terms != values.SumOf(counter).terms || next.constant == 0 ||
      !ranges.NeverFalls(counter, loop, block, Range::kMax)) {
    return std::nullopt;
  }
  const std::uint64_t first = ranges.Of(values.Of(recurrence.first), *loop.entry).low;
  return (std::max(ranges.Of(counter, block).high, first) - first) / next.constant + 1;
}

}  // namespace

std::optional<KnownEnd> KnownEndOf(const ir::Module& module, const Cfg& cfg, const Loop& loop,
                                   std::uint32_t limit) {
  if (loop.entry == nullptr) return std::nullopt;
  const LoopShape shape = ShapeOf(cfg, loop);
  std::vector<Id> conditions;
  conditions.reserve(shape.tests.size());
  for (const LoopShape::Test& test : shape.tests) conditions.push_back(test.condition());
  TripWalker walker(module, loop, conditions, [&](Id id) { return ir::ConstantValue(module, id); });
  const auto is_known = [&](Id condition) { return walker.Of(condition).has_value(); };
  for (std::uint32_t trip = 0; trip <= limit && std::ranges::any_of(conditions, is_known); ++trip) {
    for (const LoopShape::Test& test : shape.tests) {
      if (walker.Of(test.condition()) == !test.stays_if) return KnownEnd{trip, test};
    }
    walker.NextTrip();
  }
  return std::nullopt;
}

std::optional<std::uint32_t> MostTripsTo(FunctionAnalyses& analyses, const Loop& loop,
                                         const Block& block, std::uint32_t limit) {
  if (loop.entry == nullptr) return std::nullopt;
  const ir::Module& module = analyses.module();
  std::uint64_t trips = std::uint64_t{limit} + 1;
  if (const auto end = KnownEndOf(module, analyses.cfg(), loop, limit)) {
    const Block& onward = module.BlockOf((*end->test.branch)[ir::Arm(end->test.stays_if)]);
    const bool is_behind_test = &onward != loop.header && analyses.cfg().Dominates(onward, block);
    trips = end->whole_trips + (is_behind_test ? 0 : 1);
  }
  for (const Instruction* phi : loop.header->phis()) {
    trips = std::min(trips, ValuesOfCounter(analyses, loop, *phi, block).value_or(trips));
  }
  return trips <= limit ? std::optional(static_cast<std::uint32_t>(trips)) : std::nullopt;
}

}  // namespace coopt::analysis
