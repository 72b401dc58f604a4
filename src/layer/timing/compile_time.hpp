// A CPU driver compiles during a pipeline's first dispatch, which then counts as no longer than the
// next one with the same arguments.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "src/formats/digest.hpp"
#include "src/layer/tracking/dispatch.hpp"

namespace coopt::layer {

class CompileTime {
 public:
  // Empty for an indirect dispatch, which is like no other, and on a device that is no CPU.
  using Arguments = std::optional<std::uint64_t>;

  static Arguments ArgumentsOf(VkPhysicalDeviceType device, const DispatchCall& call,
                               std::span<const std::uint8_t> push) {
    if (device != VK_PHYSICAL_DEVICE_TYPE_CPU || call.indirect != VK_NULL_HANDLE)
      return std::nullopt;
    return formats::HashQuickly(std::as_bytes(push),
                                formats::HashQuickly(std::as_bytes(std::span(call.groups)), 0));
  }

  // Takes each dispatch's time in turn. Returns how much of the first's to take back now.
  double Refund(Arguments arguments, double seconds) {
    if (!first_seconds_) {
      first_seconds_ = seconds;
      awaited_ = arguments;
      return 0;
    }
    if (!awaited_ || arguments != awaited_) return 0;
    awaited_.reset();
    return std::max(0.0, *first_seconds_ - seconds);
  }

 private:
  std::optional<double> first_seconds_;
  Arguments awaited_;
};

}  // namespace coopt::layer
