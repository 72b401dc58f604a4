#include "coopt/facts.hpp"

#include <algorithm>

#include "src/driver/spec_defaults.hpp"

namespace coopt {

Options OptionsForPipeline(std::span<const std::uint32_t> words, const PipelineFacts& facts,
                           Options options) {
  if (facts.subgroup_size != 0) {
    Target& target = options.target;
    if (target.gpus.empty()) target = FindTarget(target.name).value_or(target);
    for (GpuModel& gpu : target.gpus) {
      // Where lanes hold copies of an operand, more lanes hold more copies, not smaller parts.
      if (gpu.operand_copies > 1 && gpu.subgroup_size != 0)
        gpu.operand_copies *= std::max(facts.subgroup_size / gpu.subgroup_size, 1U);
      gpu.subgroup_size = facts.subgroup_size;
    }
  }
  if (facts.constants_are_final) {
    for (const auto& [id, bits] : SpecDefaults(words)) {
      if (bits) options.specializations.try_emplace(id, *bits);
    }
  }
  return options;
}

}  // namespace coopt
