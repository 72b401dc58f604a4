#include "src/runner/settings.hpp"

#include "src/runner/literal.hpp"

namespace coopt::runner {

vulkan::PipelineSettings ResolveSettings(const Workload& workload,
                                         std::span<const std::uint32_t> module) {
  vulkan::PipelineSettings settings = {{}, workload.subgroup_size, workload.entry_point};
  const auto constants = vulkan::ReflectSpecConstants(module);
  for (const auto& [id, setting] : workload.spec) {
    if (!constants.contains(id)) continue;
    const std::string subject =
        (setting.place.empty() ? "" : setting.place + ": ") + "constant " + std::to_string(id);
    if (!constants.at(id).has_one_size) {
      throw Error(subject + " is declared with several sizes, so no pipeline can give it a value");
    }
    const Scalar type = constants.at(id).type;
    const auto bits = ParseLiteral(type, setting.text);
    if (!bits) {
      throw Error(subject + " is " + Name(type) + " and cannot hold '" + setting.text + "'");
    }
    settings.spec[id] = *bits;
  }
  return settings;
}

}  // namespace coopt::runner
