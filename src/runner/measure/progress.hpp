// How long work says what it is doing.
#pragma once

#include <functional>
#include <string>

namespace coopt::runner {

struct Step {
  std::string text;     // For people.
  std::string variant;  // The one that is to blame if this step fails, if any.
  std::string tally;    // How far a search has come.
};

using Progress = std::function<void(const Step&)>;

// For the user. `severity` is "error", "warning" or "note".
using Notify = std::function<void(const std::string& severity, const std::string& message)>;

}  // namespace coopt::runner
