// Work in a process of its own, which a lost device or a crashing driver may take down.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>

namespace coopt::bench {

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

// The text may hold any byte but 0. This process must not have started Vulkan or threads.
ChildReport RunInChild(const std::function<std::string(const Announce&)>& work,
                       const ChildLimits& limits = {});

// The same, again and again for 7 s, until the work announces something. A GPU takes some seconds
// to reset, and meanwhile it cannot be opened.
ChildReport RunOnceTheDeviceIsBack(const std::function<std::string(const Announce&)>& work,
                                   const ChildLimits& limits = {});

}  // namespace coopt::bench
