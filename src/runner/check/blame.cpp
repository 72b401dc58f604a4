#include "src/runner/check/blame.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace coopt::runner {
namespace {

using simulator::FaultKind;

// Promoting a variable that was never written turns the one kind into the other.
FaultKind FamilyOf(FaultKind kind) {
  return kind == FaultKind::kUnwrittenRead ? FaultKind::kUndefinedValue : kind;
}

void Unite(simulator::Fault& into, const simulator::Fault& other) {
  into.places.insert(other.places.begin(), other.places.end());
  into.arrays.insert(other.arrays.begin(), other.arrays.end());
  into.culprits.insert(other.culprits.begin(), other.culprits.end());
}

}  // namespace

void MergeFaults(std::vector<simulator::Fault> faults, std::uint32_t subgroup_size,
                 std::vector<CheckedFault>& all) {
  const auto key = [](const simulator::Fault& fault) {
    return Name(fault.kind) + simulator::Describe(fault.site);
  };
  std::map<std::string, std::size_t> known;
  for (std::size_t i = 0; i < all.size(); ++i) known[key(all[i].fault)] = i;
  for (simulator::Fault& fault : faults) {
    const auto [entry, is_new] = known.try_emplace(key(fault), all.size());
    if (is_new) {
      all.push_back({std::move(fault), false, subgroup_size});
    } else {
      Unite(all[entry->second].fault, fault);
    }
  }
}

void MarkAddedFaults(const std::vector<CheckedFault>& own, std::vector<CheckedFault>& others) {
  std::map<FaultKind, simulator::Fault> families;
  for (const CheckedFault& each : own) Unite(families[FamilyOf(each.fault.kind)], each.fault);
  for (CheckedFault& each : others) {
    const simulator::Fault &fault = each.fault, &family = families[FamilyOf(fault.kind)];
    const auto count_new = [&](auto member) {
      return std::ranges::count_if(fault.*member,
                                   [&](auto hash) { return !(family.*member).contains(hash); });
    };
    // The words of an array that has another size are other words, so there the invocations tell.
    const bool is_padded =
        !fault.arrays.empty() && count_new(&simulator::Fault::arrays) == std::ssize(fault.arrays);
    each.is_added =
        count_new(is_padded ? &simulator::Fault::culprits : &simulator::Fault::places) != 0;
  }
}

}  // namespace coopt::runner
