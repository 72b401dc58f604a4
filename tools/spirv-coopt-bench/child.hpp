// Work in a process of its own, which a lost device or a crashing driver may take down.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace coopt::bench {

struct ChildReport {
  std::optional<std::string> result;
  std::string failure;    // Why there is no result.
  std::string last_step;  // The last that it announced.
};

using Announce = std::function<void(const std::string& step)>;

// The text may hold any byte but 0. This process must not have started Vulkan or threads.
ChildReport RunInChild(const std::function<std::string(const Announce&)>& work);

}  // namespace coopt::bench
