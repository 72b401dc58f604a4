// Counts the machine code of a kernel's main loop, in the listings of Mesa's RADV and NVK.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace coopt::runner {

struct MachineCounts {
  std::uint32_t multiply_adds = 0;  // The hardware's. One of SPIR-V may take several.
  std::uint32_t instructions = 0;
  std::uint32_t shared_memory = 0;
  std::uint32_t global_memory = 0;  // With private memory, which lies there.
  std::uint32_t barriers = 0;

  // Each count but the first, divided by that, under its name in reports.
  std::vector<std::pair<std::string, double>> PerMultiplyAdd() const;
};

// The innermost loops that multiply matrices.
struct MainLoop {
  MachineCounts total;  // If there is no such loop, of the whole kernel.
  std::vector<MachineCounts> loops;
};

// Empty if no listing is of a kind that it knows and multiplies matrices.
std::optional<MainLoop> CountMainLoop(const std::map<std::string, std::string>& listings);

}  // namespace coopt::runner
