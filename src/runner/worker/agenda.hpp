// Which items of an earlier run are still to be done.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace coopt::runner {

// In the order in which they are taken up again.
enum class ItemState {
  kNotReached,
  kCutOff,  // The run ended while it was on this one, which may do that again.
  kFailed,
  kUndecided,  // More time may give it an answer.
  kDone,
};

struct EarlierItem {
  std::string name;
  ItemState state;
};

// Empty if the run was finished and is to be made afresh, which `keeps_finished` rules out.
std::optional<std::vector<std::string>> WhatIsLeft(std::vector<EarlierItem> items,
                                                   bool keeps_finished);

}  // namespace coopt::runner
