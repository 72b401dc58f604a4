#include "tools/spirv-coopt-bench/session.hpp"

#include "src/platform/environment.hpp"
#include "tools/spirv-coopt-bench/console.hpp"

namespace coopt::bench {
namespace {

vulkan::Device Open(vulkan::Instance& instance, const Arguments& arguments,
                    const std::set<std::string>& robustness, const std::string& preferred) {
  const vulkan::DeviceInfo* info = &instance.Select(arguments.device);
  for (const vulkan::DeviceInfo& other : instance.devices()) {
    if (arguments.device.empty() && preferred == other.properties.deviceName) info = &other;
  }
  // A CPU driver compiles during the first dispatch, which is slow on a busy machine.
  return {instance, *info, arguments.timeout.value_or(info->is_cpu() ? 300 : 60), robustness};
}

}  // namespace

int StatusOf(runner::Outcome outcome) {
  if (outcome == runner::Outcome::kEqual) return kEqual;
  return outcome == runner::Outcome::kDifferent ? kDifferent : kFailed;
}

void RunLavapipeOnOneThread() { platform::SetVariableIfUnset("LP_NUM_THREADS", "0"); }

void FitLavapipeTo(const runner::Workload& workload) {
  constexpr double kFewGroups = 64;
  const auto [x, y, z] = workload.groups;
  if (1.0 * x * y * z <= kFewGroups) RunLavapipeOnOneThread();
}

Session::Session(const Arguments& arguments, const std::set<std::string>& robustness,
                 const std::string& preferred)
    : instance_(arguments.validate), device_(Open(instance_, arguments, robustness, preferred)) {}

int Session::Finish(int status) {
  const std::vector<std::string> messages = instance_.TakeMessages();
  for (const std::string& message : messages) Complain("error", "validation layer: " + message);
  return status == kEqual && !messages.empty() ? kFailed : status;
}

}  // namespace coopt::bench
