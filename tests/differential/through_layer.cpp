#include "tests/differential/through_layer.hpp"

#include <cstdlib>
#include <stdexcept>

#include "src/io/file.hpp"
#include "tests/layer/mock_driver.hpp"
#include "tests/support/scratch.hpp"

namespace coopt::differential {

test::Words ThroughLayer(const test::Words& words, const Options& options) {
  const test::ScratchFolder folder;
  const std::string log = folder / "log";
  const auto set = [](const char* name, bool on) { setenv(name, on ? "1" : "0", 1); };
  setenv("COOPT_TARGET", options.target.name.c_str(), 1);
  setenv("COOPT_LOG", "warnings", 1);
  setenv("COOPT_LOG_FILE", log.c_str(), 1);
  set("COOPT_ASSUME_IN_BOUNDS", options.assume_in_bounds);
  set("COOPT_ASSUME_BINDINGS_DISTINCT", options.assume_bindings_distinct);
  set("COOPT_FAST_MATH", options.fast_math);
  set("COOPT_VALIDATE", options.validate);

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<std::uint32_t> values;
  for (const auto& [id, value] : options.specializations) {
    entries.push_back({id, static_cast<std::uint32_t>(4 * values.size()), 4});
    values.push_back(static_cast<std::uint32_t>(std::get<std::uint64_t>(value)));
  }
  const VkSpecializationInfo constants = {static_cast<std::uint32_t>(entries.size()),
                                          entries.data(), 4 * values.size(), values.data()};

  test::MockInstance instance;
  test::MockDevice device(instance);
  const VkComputePipelineCreateInfo pipeline = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, device.CreateModule(words), "main", &constants}};
  test::Words received = device.CreatePipelines({pipeline})[0].words;
  device.DestroyModule(pipeline.stage.module);
  // It passes the original on when anything fails, which would hide the failure from us.
  if (std::filesystem::exists(log) && !std::filesystem::is_empty(log)) {
    throw std::runtime_error("the layer warns: " + io::ReadFile(log));
  }
  return received;
}

}  // namespace coopt::differential
