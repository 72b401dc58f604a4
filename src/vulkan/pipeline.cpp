#include "src/vulkan/pipeline.hpp"

#include <chrono>

#include "src/vulkan/error.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::vulkan {

double ValueOf(const VkPipelineExecutableStatisticKHR& statistic) {
  // NVIDIA's driver calls these 64 bits wide, but sets only the low 32 of some.
  const std::string_view name = statistic.name;
  const bool is_narrow = name.ends_with(" Size") || name == "Register Count";
  constexpr std::uint32_t kLowWord = 0xFFFFFFFF;
  switch (statistic.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
      return statistic.value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
      return static_cast<double>(is_narrow ? statistic.value.i64 & kLowWord : statistic.value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
      return static_cast<double>(is_narrow ? statistic.value.u64 & kLowWord : statistic.value.u64);
    default:
      return statistic.value.f64;
  }
}

VkDescriptorType DescriptorType(reflect::ResourceKind kind) {
  // In the order of ResourceKind.
  constexpr VkDescriptorType kTypes[] = {
      VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
      VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,   VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
      VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,          VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
      VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLER};
  return kTypes[static_cast<std::size_t>(kind)];
}

Pipeline::Pipeline(const Device& device, std::span<const std::uint32_t> words,
                   const reflect::PipelineSettings& settings, bool capture_statistics)
    : device_(device),
      module_(reflect::Reflect(words, settings.spec, settings.entry_point)),
      objects_(device) {
  RequireSupport(device.info(), module_, settings.subgroup_size, settings.open_subgroup_size);
  if (capture_statistics && !device.info().features->Has("pipelineExecutableInfo")) {
    throw Unsupported(device.info().name +
                      " gives no statistics: it lacks VK_KHR_pipeline_executable_properties");
  }
  CreateLayout();
  Compile(words, settings,
          capture_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                   VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR
                             : 0);
}

std::uint32_t Pipeline::push_constant_bytes() const {
  return static_cast<std::uint32_t>((module_.push_constants.size + 3) / 4 * 4);
}

void Pipeline::CreateLayout() {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const reflect::Resource& resource : module_.resources) {
    sets.resize(resource.slot.set + 1);  // Resources are sorted.
    sets.back().push_back({resource.slot.binding, DescriptorType(resource.kind), resource.count,
                           VK_SHADER_STAGE_COMPUTE_BIT});
  }
  for (const auto& bindings : sets) {
    set_layouts_.push_back(
        objects_.Create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                        {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                         static_cast<std::uint32_t>(bindings.size()), bindings.data()},
                        "create a descriptor set layout"));
  }
  const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes()};
  layout_ = objects_.Create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                            {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                             .setLayoutCount = static_cast<std::uint32_t>(set_layouts_.size()),
                             .pSetLayouts = set_layouts_.data(),
                             .pushConstantRangeCount = push.size != 0 ? 1U : 0U,
                             .pPushConstantRanges = &push},
                            "create a pipeline layout");
}

void Pipeline::Compile(std::span<const std::uint32_t> words,
                       const reflect::PipelineSettings& settings, VkPipelineCreateFlags flags) {
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<std::uint64_t> values;
  for (const auto& [id, constant] : module_.spec_constants) {
    if (!settings.spec.contains(id)) continue;
    entries.push_back({id, static_cast<std::uint32_t>(8 * values.size()), SizeOf(constant.type)});
    values.push_back(constant.bits);
  }
  const VkSpecializationInfo specialization = {static_cast<std::uint32_t>(entries.size()),
                                               entries.data(), 8 * values.size(), values.data()};
  // A fixed size keeps the driver from choosing differently for the modules under comparison.
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      ChooseSubgroupSize(device_.info(), module_, settings.subgroup_size)};
  const bool is_open = settings.open_subgroup_size && settings.subgroup_size == 0;
  const bool requires_size = device_.info().can_require_subgroup_size && !is_open;
  std::set<std::string> wanted = settings.flags.value_or(std::set<std::string>());
  if (!settings.flags && !module_.matrix_types.empty() && !is_open)
    wanted.insert(reflect::kFullSubgroups);
  if (requires_size) wanted.erase(reflect::kVaryingSubgroups);
  const auto flag = [&](const char* name, VkFlags bit) { return wanted.contains(name) ? bit : 0; };
  const VkPipelineShaderStageCreateFlags stage_flags =
      flag(reflect::kFullSubgroups, VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) |
      flag(reflect::kVaryingSubgroups,
           VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT);
  flags |= flag(reflect::kNoOptimization, VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT) |
           flag(reflect::kDispatchBase, VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
  const bool is_wide = wanted.contains(reflect::kWideIndexing);
  if (is_wide && !device_.info().features->Has("shader64BitIndexing"))
    throw Unsupported(device_.info().name + " lacks the feature shader64BitIndexing");
  const VkPipelineCreateFlags2CreateInfo wide = {
      VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
      flags | reflect::kWideIndexingBit};
  // Without a cache of its own, RADV gives equal pipelines one copy of their code, and a control
  // could not show what the code's place in memory does.
  VkPipelineCache cache =
      objects_.Create(vkCreatePipelineCache, vkDestroyPipelineCache,
                      {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO}, "create a pipeline cache");

  const auto start = std::chrono::steady_clock::now();
  VkShaderModule shader = objects_.Create(
      vkCreateShaderModule, vkDestroyShaderModule,
      {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size_bytes(), words.data()},
      "create a shader module");
  const VkComputePipelineCreateInfo create = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .pNext = is_wide ? &wide : nullptr,
      .flags = flags,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                requires_size ? &subgroup : nullptr, stage_flags, VK_SHADER_STAGE_COMPUTE_BIT,
                shader, module_.entry_point.c_str(), &specialization},
      .layout = layout_};
  Check(vkCreateComputePipelines(device_.handle(), cache, 1, &create, nullptr, &pipeline_),
        "compile the module");
  creation_seconds_ =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  objects_.Adopt(pipeline_, vkDestroyPipeline);
}

std::vector<Statistic> Pipeline::Statistics() const {
  const VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                  nullptr, pipeline_, 0};
  std::vector<Statistic> statistics;
  for (const auto& statistic : Enumerate<VkPipelineExecutableStatisticKHR>(
           [&](auto... out) {
             Check(vkGetPipelineExecutableStatisticsKHR(device_.handle(), &executable, out...),
                   "read the driver's statistics");
           },
           {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR})) {
    const std::string name = statistic.name;
    const bool is_figure = !name.ends_with("hash") && !name.ends_with("Hash");
    if (is_figure) statistics.push_back({name, ValueOf(statistic)});
  }
  return statistics;
}

std::map<std::string, std::string> Pipeline::Listings() const {
  const VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                  nullptr, pipeline_, 0};
  const auto read = [&](auto... out) {
    Check(vkGetPipelineExecutableInternalRepresentationsKHR(device_.handle(), &executable, out...),
          "read the driver's listings");
  };
  auto forms = Enumerate<VkPipelineExecutableInternalRepresentationKHR>(
      read, {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR});
  std::vector<std::string> texts(forms.size());
  for (std::size_t i = 0; i < forms.size(); ++i) {
    texts[i].resize(forms[i].dataSize);
    forms[i].pData = texts[i].data();
  }
  auto count = static_cast<std::uint32_t>(forms.size());
  if (count != 0) read(&count, forms.data());
  std::map<std::string, std::string> listings;
  for (std::size_t i = 0; i < count; ++i) {
    if (forms[i].isText == VK_TRUE)
      listings[forms[i].name] = texts[i].substr(0, texts[i].find('\0'));
  }
  return listings;
}

}  // namespace coopt::vulkan
