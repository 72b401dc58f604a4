#include "src/runner/worker/session.hpp"

#include <ranges>

#include "coopt/options.hpp"
#include "src/driver/hash.hpp"
#include "src/formats/json_writer.hpp"
#include "src/platform/environment.hpp"

namespace coopt::runner {
namespace {

vulkan::Device Open(vulkan::Instance& instance, const DeviceChoice& choice) {
  const vulkan::DeviceInfo* info = &instance.Select(choice.which);
  for (const vulkan::DeviceInfo& other : std::views::reverse(instance.devices())) {
    if (!choice.which.empty() || choice.preferred != other.properties.deviceName) continue;
    info = &other;
    if (FormatHash(Hash(other.uuid)) == choice.preferred_uuid) break;
  }
  return {instance, *info, choice.timeout.value_or(info->is_cpu() ? kCpuTimeout : kGpuTimeout),
          choice.robustness};
}

}  // namespace

void RunLavapipeOnOneThread() { platform::SetVariableIfUnset("LP_NUM_THREADS", "0"); }

void FitLavapipeTo(const Workload& workload) {
  constexpr double kFewGroups = 64;
  const auto [x, y, z] = workload.groups;
  if (1.0 * x * y * z <= kFewGroups) RunLavapipeOnOneThread();
}

void FitLavapipeTo(const RecordedKernel& kernel) {
  constexpr double kShortSeconds = 0.1;
  const Usage usage = kernel.Total();
  if (usage.seconds < kShortSeconds * static_cast<double>(usage.dispatches))
    RunLavapipeOnOneThread();
}

std::string OwnTarget(const vulkan::DeviceInfo& device) {
  return TargetForDevice(device.properties.vendorID, device.properties.deviceID, device.name,
                         device.driver_id)
      .name;
}

DeviceLabel LabelOf(const vulkan::DeviceInfo& device) {
  return {device.name, device.driver, device.kind};
}

std::string FormatDeviceReport(const vulkan::DeviceInfo& device) {
  return formats::Dump({{"name", device.name},
                        {"driver", device.driver},
                        {"kind", device.kind},
                        {"target", OwnTarget(device)}},
                       -1);
}

DeviceReport ParseDeviceReport(const std::string& text) {
  const formats::Json json = formats::Json::parse(text);
  return {{json.at("name"), json.at("driver"), json.at("kind")}, json.at("target")};
}

Session::Session(const DeviceChoice& choice)
    : notify_(choice.notify), instance_(choice.validate), device_(Open(instance_, choice)) {}

bool Session::PassesValidation() {
  const std::vector<std::string> messages = instance_.TakeMessages();
  for (const std::string& message : messages) notify_("error", "validation layer: " + message);
  return messages.empty();
}

}  // namespace coopt::runner
