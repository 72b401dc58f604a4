#include "tools/spirv-coopt-bench/session.hpp"

#include <cstdlib>

#include "tools/spirv-coopt-bench/console.hpp"

namespace coopt::bench {

int StatusOf(runner::Outcome outcome) {
  if (outcome == runner::Outcome::kEqual) return kEqual;
  return outcome == runner::Outcome::kDifferent ? kDifferent : kFailed;
}

void RunLavapipeOnOneThread() { setenv("LP_NUM_THREADS", "0", /*replace=*/0); }

// A CPU driver compiles during the first dispatch, which is slow on a busy machine.
Session::Session(const Arguments& arguments)
    : instance_(arguments.validate),
      device_(instance_, instance_.Select(arguments.device),
              arguments.timeout.value_or(instance_.Select(arguments.device).is_cpu() ? 300 : 60)) {}

int Session::Finish(int status) {
  const std::vector<std::string> messages = instance_.TakeMessages();
  for (const std::string& message : messages) Complain("error", "validation layer: " + message);
  return status == kEqual && !messages.empty() ? kFailed : status;
}

}  // namespace coopt::bench
