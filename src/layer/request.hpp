#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "coopt/options.hpp"
#include "coopt/profile.hpp"
#include "src/formats/recording.hpp"

namespace coopt::layer {

using Words = std::vector<std::uint32_t>;

struct DeviceFacts {
  Target target;
  GpuIdentity gpu;
  formats::DeviceTraits traits;
};

// One compute shader, with all that is known once its pipeline is created.
struct Request {
  std::span<const std::uint32_t> words;
  std::string entry_point;
  std::map<std::uint32_t, std::uint64_t> constants;  // The bits that the program gave, by SpecId.
  std::uint32_t subgroup_size = 0;                   // 0: the driver chooses.
  DeviceFacts device;
  bool in_bounds = false;
  std::set<std::string> robustness;
  bool dispatch_base = false;  // Its workgroups' ids may start from a base.

  std::set<std::string> flags;  // As a workload names them.
  bool has_matrices = true;

  PipelineIdentity Identity() const {
    return {device.gpu,
            entry_point,
            constants,
            subgroup_size,
            flags.contains(reflect::kVaryingSubgroups),
            flags.contains(reflect::kWideIndexing)};
  }

  // Of the sizes that the driver may choose, the smallest, where a tile takes the most registers.
  std::uint32_t PlannedSubgroupSize() const {
    return subgroup_size != 0 ? subgroup_size : device.traits.min_subgroup_size;
  }

  // Equal for equal requests.
  std::string Key() const;
  // Sixteen hexadecimal digits for logs and captures. They depend on what the program gave alone,
  // and are the same in every run.
  std::string Name() const;
};

}  // namespace coopt::layer
