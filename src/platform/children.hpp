// Other programs, and work that is kept apart from this process.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "src/platform/environment.hpp"

namespace coopt::platform {

// Returns its exit status as a shell gives it. With a `log`, it reads nothing and writes there. It
// gets our interrupts. Throws std::system_error if it cannot be started.
int RunCommand(const std::vector<std::string>& command, const Variables& environment,
               const std::string& log);

struct ChildReport {
  std::optional<std::string> result;
  std::string failure;    // Why there is no result.
  std::string last_step;  // The last that it announced.
  bool is_out_of_time = false;
};

// In seconds. Past either, the child is killed.
struct ChildLimits {
  double in_all = std::numeric_limits<double>::infinity();
  double for_a_step = std::numeric_limits<double>::infinity();
};

using Announce = std::function<void(const std::string& step)>;
using ChildWork = std::function<std::string(const Announce&)>;

// Runs the work in a copy of this process, which must not have started Vulkan or threads. An
// interrupt ends it. The text may hold any byte but 0.
//
// Windows cannot copy a process. There the work runs in this one, which a crash takes along, and
// can only be ended when it announces a step.
ChildReport RunApart(const ChildWork& work, const ChildLimits& limits);

}  // namespace coopt::platform
