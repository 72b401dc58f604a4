// The layer's settings, which docs/layer.md lists.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "coopt/options.hpp"
#include "src/formats/recording.hpp"

namespace coopt::layer {

enum class LogLevel { kOff, kWarnings, kInfo, kRemarks };

struct Settings {
  std::optional<Target> target;          // Empty: by the device.
  std::optional<bool> assume_in_bounds;  // Empty: by the enabled robustness.
  Allowances allowed;
  std::vector<std::string> passes;  // Empty: the default pipeline.
  std::optional<std::uint32_t> rewrite_limit;
  bool validate = true;
  bool optimize = true;
  std::size_t cache_bytes = std::size_t{64} << 20;
  std::string capture_folder;
  std::string profile;
  std::string record_folder;
  std::size_t record_bytes = std::size_t{formats::kDefaultRecordingMebibytes} << 20;
  LogLevel log_level = LogLevel::kWarnings;
  std::string log_file;
  // These two are for the runner.
  std::string events_file;
  bool times_dispatches = false;

  // A mistake turns `optimize` off, since the variable may have been meant to forbid something.
  std::vector<std::string> mistakes;
};

Settings ReadSettings(const VkInstanceCreateInfo& instance);

}  // namespace coopt::layer
