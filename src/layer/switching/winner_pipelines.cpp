#include "src/layer/switching/winner_pipelines.hpp"

#include <algorithm>
#include <utility>
#include <vulkan/utility/vk_struct_helper.hpp>

namespace coopt::layer {
namespace {

// With any other flag, the layer may not see what a dispatch uses.
constexpr std::uint64_t kKeptFlags =
    VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT | VK_PIPELINE_CREATE_DISPATCH_BASE_BIT |
    VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |
    VK_PIPELINE_CREATE_NO_PROTECTED_ACCESS_BIT_EXT | reflect::kWideIndexingBit;
constexpr std::uint64_t kDroppedFlags =
    VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT | VK_PIPELINE_CREATE_DERIVATIVE_BIT |
    VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
    VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;

// Puts a copy of the link in front of `chain`, if there is one.
template <typename Link>
void CopyLink(const void* from, Link& copy, const void*& chain) {
  const Link* found = vku::FindStructInPNextChain<Link>(from);
  if (found == nullptr) return;
  copy = *found;
  copy.pNext = const_cast<void*>(std::exchange(chain, &copy));
}

// Of the program's chains, it takes what the replay had too. The rest may point to its own results.
VkPipeline CreateWinner(const PipelineCall& call, std::span<const std::uint32_t> words,
                        std::uint32_t subgroup_size) {
  VkComputePipelineCreateInfo info = call.info;
  VkPipelineShaderStageCreateInfo& stage = info.stage;
  info.pNext = stage.pNext = nullptr;
  VkPipelineRobustnessCreateInfoEXT robustness, stage_robustness;
  CopyLink(call.info.pNext, robustness, info.pNext);
  CopyLink(call.info.stage.pNext, stage_robustness, stage.pNext);
  VkPipelineCreateFlags2CreateInfoKHR wide = {.flags = info.flags};
  CopyLink(call.info.pNext, wide, info.pNext);
  if ((wide.flags & ~kKeptFlags & ~kDroppedFlags) != 0)
    throw std::runtime_error("its pipeline has flags that hide what a dispatch uses");
  wide.flags &= kKeptFlags;
  info.flags &= kKeptFlags;
  info.basePipelineHandle = VK_NULL_HANDLE;
  info.basePipelineIndex = -1;
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      const_cast<void*>(stage.pNext), subgroup_size};
  if (subgroup_size != 0) {
    stage.pNext = &subgroup;
    stage.flags &= ~VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
  }
  const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                         words.size_bytes(), words.data()};
  Require(call.driver.CreateShaderModule(call.device, &code, nullptr, &stage.module),
          "create its module");
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkResult result =
      call.driver.CreateComputePipelines(call.device, call.cache, 1, &info, nullptr, &pipeline);
  call.driver.DestroyShaderModule(call.device, stage.module, nullptr);
  Require(result, "create its pipeline");
  if (pipeline == VK_NULL_HANDLE)
    throw std::runtime_error("the program allows no compiling for this pipeline");
  return pipeline;
}

void RequireFit(const Profile::LaunchWinner& launch, const reflect::ModuleInfo& module,
                const formats::DeviceTraits& device) {
  if (const std::string why = formats::WhyOpaque(module); !why.empty())
    throw std::runtime_error(why);
  const auto slot_of = [](const Profile::Binding& each) {
    return reflect::Slot{each.set, each.binding, each.element};
  };
  if (!std::ranges::equal(launch.bindings, formats::UsedSlots(module), {}, slot_of))
    throw std::runtime_error("it lists other bindings than the shader has");
  const std::uint32_t size = launch.subgroup_size;
  if (size != 0 && (!device.can_require_subgroup_size || size < device.min_subgroup_size ||
                    size > device.max_subgroup_size || !std::has_single_bit(size)))
    throw std::runtime_error("this device cannot require subgroups of " + std::to_string(size));
}

}  // namespace

LaunchChoices MakeChoices(const PipelineCall& call, const Request& request,
                          std::span<const LaunchVariant> variants, const Log& log) {
  const reflect::ModuleInfo module =
      reflect::Reflect(request.words, request.constants, request.entry_point);
  LaunchChoices all = {call.made, {module, request.robustness, request.flags}};
  std::map<std::pair<Words, std::uint32_t>, VkPipeline> made;
  for (const auto& [launch, result] : variants) {
    try {
      RequireFit(*launch, module, request.device.traits);
      const std::uint32_t size =
          launch->subgroup_size != 0 ? launch->subgroup_size : request.subgroup_size;
      VkPipeline& pipeline = made[{result.words, size}];
      if (pipeline == VK_NULL_HANDLE)
        all.made.push_back(pipeline = CreateWinner(call, result.words, size));
      all.choices.push_back({*launch, formats::SealOf(*launch), pipeline});
    } catch (const std::runtime_error& error) {
      log.Write(LogLevel::kWarnings,
                request.Name() + ": a launch's winner is not used: ", error.what());
    }
  }
  return all;
}

}  // namespace coopt::layer
