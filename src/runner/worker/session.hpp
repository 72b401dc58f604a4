// The chosen device, for the length of a command or of a worker.
#pragma once

#include "src/runner/measure/progress.hpp"
#include "src/runner/vocabulary.hpp"
#include "src/vulkan/device.hpp"

namespace coopt::runner {

// Waking lavapipe's threads is noisier than a small launch is long. Call it before Vulkan starts.
void RunLavapipeOnOneThread();
void FitLavapipeTo(const Workload& workload);
void FitLavapipeTo(const RecordedKernel& kernel);

// The target that the layer would choose.
std::string OwnTarget(const vulkan::DeviceInfo& device);

// What reports say of a device. It outlives the process that opened that.
struct DeviceLabel {
  std::string name;
  std::string driver;
  std::string kind;

  bool is_cpu() const { return kind == "CPU"; }
  bool operator==(const DeviceLabel&) const = default;
};
DeviceLabel LabelOf(const vulkan::DeviceInfo& device);

// A worker's answer to a request with no item.
struct DeviceReport {
  DeviceLabel label;
  std::string own_target;
};
std::string FormatDeviceReport(const vulkan::DeviceInfo& device);
DeviceReport ParseDeviceReport(const std::string& text);

// Seconds to wait for a device. A CPU driver compiles during the first dispatch, which is slow on a
// busy machine.
inline constexpr double kGpuTimeout = 60, kCpuTimeout = 300;

struct DeviceChoice {
  std::string which;           // As --device.
  std::string preferred;       // Without that, the name of one to take if it is there.
  std::string preferred_uuid;  // Of several with that name. As a recording has it.
  bool validate = false;
  std::optional<double> timeout;
  std::set<std::string> robustness;
  Notify notify;  // Gets the validation layer's messages.
};

class Session {
 public:
  explicit Session(const DeviceChoice& choice);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { PassesValidation(); }  // After an error, the layer may know more than the driver.

  vulkan::Device& device() { return device_; }
  const vulkan::DeviceInfo& info() const { return device_.info(); }

  // Passes on the validation layer's messages. Returns whether there was none.
  bool PassesValidation();

 private:
  Notify notify_;
  vulkan::Instance instance_;
  vulkan::Device device_;
};

}  // namespace coopt::runner
