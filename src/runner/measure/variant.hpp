// The forms of a module that are compared.
#pragma once

#include <optional>
#include <string>

#include "coopt/facts.hpp"
#include "src/runner/measure/plan.hpp"
#include "src/vulkan/instance.hpp"

namespace coopt::runner {

inline constexpr const char* kOriginalName = "original";
inline constexpr const char* kStockName = "spirv-opt -O";
inline constexpr const char* kCooptName = "coopt";

// What our optimizer was told of the GPU.
struct MadeFor {
  std::string target;
  std::uint32_t subgroup_size = 0;
};

struct Variant {
  std::string name;
  Words words;  // Empty for one that failed earlier, and only keeps its place in the report.
  std::optional<MadeFor> made_for;
  // In place of the workload's, if set.
  std::uint32_t subgroup_size = 0;
  std::optional<std::array<std::uint32_t, 3>> groups;

  Workload Adapt(Workload workload) const {
    if (subgroup_size != 0) workload.subgroup_size = subgroup_size;
    workload.groups = groups.value_or(workload.groups);
    return workload;
  }
};

// The runner validates for Vulkan 1.3 unless told otherwise, and allows the layouts that it
// enables. The functions below apply this to their options.
Options WithRunnersRules(Options options);

// Drivers may do anything with an invalid module. Throws Error, which starts with the name.
void RequireValid(const Variant& variant, const Options& given = {});

// Our optimizer's output, with `fixed` as its --spec.
Variant OptimizeWithCoopt(const Words& words, Options options, const reflect::SpecValues& fixed,
                          const PipelineFacts& facts = {.constants_are_final = false});

Variant OptimizeWithStock(const Words& words, Options options = {});

// Which specialization constants the optimizer learns. The driver gets the workload's in any case.
enum class Constants { kNone, kGiven, kAll };

// Our optimizer's output for the pipeline that is made of this workload.
Variant OptimizeForLaunch(const Words& words, const Options& options, Constants constants,
                          const Workload& workload, std::uint32_t subgroup_size);

// The size that the runner requires of that pipeline, or else the smallest that the driver may
// choose.
std::uint32_t SubgroupSizeOfLaunch(const Words& words, const Workload& workload,
                                   const vulkan::DeviceInfo& device);

// Front ends declare capabilities in bulk, and Vulkan wants even an unused one enabled. This drops
// those that the device lacks and the module does not use.
Words WithoutUnusedCapabilities(const Words& words, const vulkan::DeviceInfo& device);

}  // namespace coopt::runner
