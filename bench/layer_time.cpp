// coopt-layer-time LIBRARY [EVERY]: the CPU time of creating pipelines of ggml's matmuls, without
// the layer and with it. tools/dev/measure/layer-time runs it on Mesa's compilers.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <numeric>

#include "bench/ggml.hpp"
#include "src/io/file.hpp"
#include "src/vulkan/device.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::bench {
namespace {

using Times = std::vector<double>;

double ProcessMilliseconds() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// One that fits every matmul.
VkPipelineLayout CreateLayout(vulkan::Device::Objects& objects) {
  std::array<VkDescriptorSetLayoutBinding, 12> bindings;
  for (std::uint32_t i = 0; i < bindings.size(); ++i) {
    bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  VkDescriptorSetLayout set =
      objects.Create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                     {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                      bindings.size(), bindings.data()},
                     "create a descriptor set layout");
  const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  return objects.Create(
      vkCreatePipelineLayout, vkDestroyPipelineLayout,
      {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &push},
      "create a pipeline layout");
}

double TimeCreation(const vulkan::Device& device, const Words& words) {
  std::vector<VkSpecializationMapEntry> entries;
  Words values;
  for (const auto& [id, value] : kLargeTile.ById()) {
    entries.push_back({id, static_cast<std::uint32_t>(sizeof value * values.size()), sizeof value});
    values.push_back(value);
  }
  const VkSpecializationInfo constants = {static_cast<std::uint32_t>(entries.size()),
                                          entries.data(), std::span(values).size_bytes(),
                                          values.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      kLargeTile.subgroup_size};
  vulkan::Device::Objects objects(device);
  VkPipelineLayout layout = CreateLayout(objects);

  const double start = ProcessMilliseconds();
  VkShaderModule module = objects.Create(vkCreateShaderModule, vkDestroyShaderModule,
                                         {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                          std::span(words).size_bytes(), words.data()},
                                         "create a shader module");
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &subgroup,
                VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &constants},
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  vulkan::Check(vkCreateComputePipelines(device.handle(), {}, 1, &info, nullptr, &pipeline),
                "compile the module");
  const double elapsed = ProcessMilliseconds() - start;
  objects.Adopt(pipeline, vkDestroyPipeline);
  return elapsed;
}

bool IsSupported(const vulkan::DeviceInfo& device, const Words& words) {
  const Specializations constants = kLargeTile.ById();
  try {
    vulkan::RequireSupport(device, reflect::Reflect(words, {constants.begin(), constants.end()}),
                           kLargeTile.subgroup_size);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

// A new instance each time, so that no cache of the layer's or the driver's answers.
Times TimeAll(const std::vector<Module>& modules, const char* layers) {
  setenv("VK_INSTANCE_LAYERS", layers, 1);
  vulkan::Instance instance(/*validate=*/false);
  const vulkan::Device device(instance, instance.Select(""));
  Times times;
  for (const Module& module : modules) {
    if (IsSupported(device.info(), module.words))
      times.push_back(TimeCreation(device, module.words));
  }
  if (times.empty()) throw std::runtime_error(device.info().name + " supports none of the matmuls");
  return times;
}

// The layer's own share, which it logs.
Times TimesInLog(const std::string& log) {
  Times times;
  const std::string unit = " ms of CPU time";
  for (auto at = log.find(unit); at != std::string::npos; at = log.find(unit, at + 1)) {
    times.push_back(std::strtod(&log[log.rfind(' ', at - 1)], nullptr));
  }
  return times;
}

void PrintRow(const char* name, const Times& times, const Times& driver) {
  if (times.size() != driver.size()) throw std::runtime_error("the layer did not see every module");
  const auto sum = [](const Times& each) { return std::reduce(each.begin(), each.end()); };
  double worst = 0;
  for (std::size_t i = 0; i < times.size(); ++i) worst = std::max(worst, times[i] / driver[i]);
  std::printf("| %s | %.1f ms | %.2f | %.2f |\n", name,
              sum(times) / static_cast<double>(times.size()), sum(times) / sum(driver), worst);
}

void Run(const std::string& library, std::size_t every) {
  std::vector<Module> modules = ReadModules(library);
  std::size_t seen = 0;
  std::erase_if(modules,
                [&](const Module& each) { return !each.is_matmul || seen++ % every != 0; });
  const char* log = std::getenv("COOPT_LOG_FILE");
  if (log == nullptr) throw std::runtime_error("COOPT_LOG_FILE must name an empty file");
  setenv("COOPT_LOG", "info", 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);

  const Times driver = TimeAll(modules, "");
  const Times both = TimeAll(modules, "VK_LAYER_COOPT_optimizer");
  std::printf(
      "| %zu matmuls | CPU time, mean | Of the driver's alone | Worst |\n|---|--:|--:|--:|\n",
      driver.size());
  PrintRow("The driver alone", driver, driver);
  PrintRow("The layer's own work", TimesInLog(io::ReadFile(log)), driver);
  PrintRow("The layer and the driver", both, driver);
}

}  // namespace
}  // namespace coopt::bench

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("usage: coopt-layer-time LIBRARY [EVERY]");
    coopt::bench::Run(argv[1], argc > 2 ? std::max(1UL, std::stoul(argv[2])) : 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
