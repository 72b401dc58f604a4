#include "src/runner/worker/agenda.hpp"

#include <algorithm>

namespace coopt::runner {

std::optional<std::vector<std::string>> WhatIsLeft(std::vector<EarlierItem> items,
                                                   bool keeps_finished) {
  using enum ItemState;
  const auto has = [&](ItemState state) {
    return std::ranges::count(items, state, &EarlierItem::state) != 0;
  };
  const bool has_reached_all = !has(kNotReached) && !has(kCutOff);
  if (has_reached_all && !has(kUndecided) && !keeps_finished) return std::nullopt;
  std::ranges::stable_sort(items, {}, &EarlierItem::state);
  std::vector<std::string> left;
  for (const auto& [name, state] : items) {
    // None gets more time before all have had some.
    if (state != kDone && (state != kUndecided || has_reached_all)) left.push_back(name);
  }
  return left;
}

}  // namespace coopt::runner
