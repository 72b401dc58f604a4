#pragma once

#include "src/runner/compare.hpp"
#include "src/vulkan/device.hpp"
#include "tools/spirv-coopt-bench/arguments.hpp"

namespace coopt::bench {

// The exit statuses.
inline constexpr int kEqual = 0, kFailed = 1, kDifferent = 2;
int StatusOf(runner::Outcome outcome);

// Waking lavapipe's threads is noisier than a small launch is long. Call it before Vulkan starts.
void RunLavapipeOnOneThread();
void FitLavapipeTo(const runner::Workload& workload);

// The chosen device, for the length of a command.
class Session {
 public:
  // Without --device, it takes a device of the `preferred` name if there is one.
  explicit Session(const Arguments& arguments, const std::set<std::string>& robustness = {},
                   const std::string& preferred = "");
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { Finish(kFailed); }  // After an error, the layer may know more than the driver said.

  vulkan::Device& device() { return device_; }
  const vulkan::DeviceInfo& info() const { return device_.info(); }

  // Shows the validation layer's messages. Any of them turns success into failure.
  int Finish(int status);

 private:
  vulkan::Instance instance_;
  vulkan::Device device_;
};

}  // namespace coopt::bench
