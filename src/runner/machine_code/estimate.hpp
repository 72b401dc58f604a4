// What a driver's compiler says about a kernel. Nothing is run.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "coopt/result.hpp"
#include "src/runner/machine_code/main_loop.hpp"
#include "src/runner/measure/variant.hpp"
#include "src/vulkan/pipeline.hpp"

namespace coopt::runner {

// The figures that most drivers give, under one name each.
inline constexpr std::array<std::string_view, 5> kFigures = {"instructions", "registers", "spills",
                                                             "occupancy", "cycles"};

struct Estimate {
  std::string name;
  bool identical = false;  // The same words as the first variant.
  std::optional<MadeFor> made_for;
  std::optional<Counts> counts;
  std::array<std::optional<double>, kFigures.size()> figures;
  std::vector<vulkan::Statistic> statistics;  // All of them, as the driver names them.
  std::map<std::string, std::string> listings;
  std::optional<MainLoop> main_loop;

  // One of kFigures.
  std::optional<double> Figure(std::string_view which) const;
};

std::vector<Estimate> EstimateVariants(const vulkan::Device& device,
                                       const std::vector<Variant>& variants,
                                       const Workload& workload);

// Empty if the driver does not say.
std::optional<double> SpillsOf(const vulkan::Device& device, const Variant& variant,
                               const Workload& workload);

// Picks kFigures out of a driver's statistics.
std::array<std::optional<double>, kFigures.size()> CommonFigures(
    std::span<const vulkan::Statistic> statistics);

}  // namespace coopt::runner
