// Joins what a workload says with what the modules declare.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "src/runner/settings.hpp"

namespace coopt::runner {

using Words = std::vector<std::uint32_t>;

struct BufferLabel {
  std::string name;  // "binding 1 (dst)"
  std::vector<vulkan::Field> fields;
  std::optional<std::uint64_t> after;  // These two are as in its description.
  std::filesystem::path changed;
};

struct Plan {
  vulkan::Launch launch;
  std::vector<BufferLabel> labels;  // One for each of the launch's buffers.
};

// Every binding and address that the workload leaves open gets a buffer of random values.
// `max_buffer_size` keeps a mistyped size from exhausting the host's memory.
Plan MakePlan(const Workload& given, std::span<const vulkan::ModuleInfo> modules,
              std::uint64_t max_buffer_size);

// A workload that spells out the defaults for a module, as a start for editing.
Workload StartingWorkload(Workload given, const vulkan::ModuleInfo& module);

}  // namespace coopt::runner
