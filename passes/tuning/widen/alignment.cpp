#include "passes/tuning/widen/alignment.hpp"

#include <bit>

#include "passes/support/total.hpp"
#include "src/ir/constants.hpp"
#include "src/ir/types.hpp"

namespace coopt::passes {
namespace {

constexpr std::size_t kMostValuesAhead = 64;

}  // namespace

bool Availability::Has(Id value, bool has_trips) {
  const ir::Module& module = analyses_.module();
  std::set<Id> seen;
  for (std::vector<Id> pending = {value}; !pending.empty();) {
    const Instruction& each = module.Def(pending.back());
    pending.pop_back();
    if (!loop_.Contains(each) || !seen.insert(each.result).second) continue;
    const bool is_safe =
        each.Is(Op::OpLoad) ? IsMadeAnyway(each, has_trips) : IsTotal(module, each);
    if (!is_safe || !first_trip_.IsInvariant(each.result) || seen.size() > kMostValuesAhead)
      return false;
    for (const ir::Operand& operand : each.operands) {
      if (operand.is_id) pending.push_back(operand.word);
    }
  }
  return true;
}

bool Availability::IsMadeAnyway(const Instruction& load, bool has_trips) {
  const analysis::Cfg& cfg = analyses_.cfg();
  const spv::StorageClass storage = ir::StorageOf(analyses_.module().TypeOf(load[ir::kPointer]));
  if (storage == spv::StorageClass::PushConstant || storage == spv::StorageClass::Input)
    return true;
  analysis::ValueNumbering& values = analyses_.values();
  const auto runs_for_sure = [&](const Block& block) {
    if (!loop_.Contains(block)) return cfg.Dominates(block, *loop_.header);
    if (has_trips) return cfg.RunsEveryTrip(block, loop_);
    const auto guard = first_trip_.GuardOf(block, Scope::kInvocation);
    return guard && guard->empty();
  };
  return std::ranges::any_of(cfg.instructions({0, loop_.span.end}), [&](const Instruction* other) {
    return other->Is(Op::OpLoad) && other->type == load.type &&
           values.Of((*other)[ir::kPointer]) == values.Of(load[ir::kPointer]) &&
           runs_for_sure(*other->block);
  });
}

bool Alignment::Require(const Elements& elements, const Sum& sum) {
  const std::uint32_t run = elements.grid().run;
  std::set<MultipleTest> needed;
  for (const auto& [factors, table] : sum) {
    std::uint32_t bits = run;
    for (std::size_t start = 0; start < table.size(); start += run) bits |= table[start];
    const std::uint32_t lacking = run >> std::countr_zero(bits);
    if (lacking == 1 ||
        std::ranges::any_of(factors, [&](Id each) { return IsMultiple(each, lacking); }))
      continue;
    MultipleTest test = {{}, lacking - 1};
    for (const Id factor : factors) {
      // Invocations that have no element make the test too.
      if (analyses_.uniformity().OfValue(factor) != Scope::kWorkgroup) continue;
      const Id tested = WithSameRemainder(factor, lacking);
      if (availability_.Has(tested, /*has_trips=*/true)) test.factors.push_back(tested);
    }
    const auto is_constant = [&](Id each) {
      return ir::ConstantValue(analyses_.module(), each).has_value();
    };
    if (std::ranges::all_of(test.factors, is_constant)) return false;
    needed.insert(std::move(test));
  }
  tests_.merge(needed);
  return true;
}

// For the counter of a loop around this one, that may be its first value, which is known sooner.
Id Alignment::WithSameRemainder(Id value, std::uint32_t modulus) {
  const ir::Module& module = analyses_.module();
  const Instruction& phi = module.Def(value);
  const Loop* outer = loop_.outer_loop;
  if (outer == nullptr || !analysis::RecurrenceOf(*outer, phi)) return value;
  const Id step = StepOf(module, *outer, phi);
  const Id first = analysis::RecurrenceOf(*outer, phi)->first;
  const bool will_do = step != 0 && IsMultiple(step, modulus) &&
                       analyses_.uniformity().OfValue(first) == Scope::kWorkgroup;
  return will_do ? first : value;
}

}  // namespace coopt::passes
