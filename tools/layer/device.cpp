#include "tools/layer/device.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "src/c_api/specialization.hpp"

namespace coopt::layer {
namespace {

constexpr std::string_view kKeepingOriginal = "using the original shader: ";

std::span<const std::uint32_t> WordsAt(const void* code, std::size_t bytes) {
  return {static_cast<const std::uint32_t*>(code), code ? bytes / sizeof(std::uint32_t) : 0};
}

std::map<std::uint32_t, std::uint64_t> ReadConstants(const VkSpecializationInfo* info,
                                                     std::span<const std::uint32_t> words) {
  if (info == nullptr) return {};
  std::vector<coopt_specialization_entry> entries;
  for (const auto& [id, offset, size] : std::span(info->pMapEntries, info->mapEntryCount)) {
    entries.push_back({id, offset, size});
  }
  return ReadPipelineConstants({info->mapEntryCount, entries.data(), info->dataSize, info->pData},
                               words);
}

// With binaries or an identifier, the program asks for code that the driver has already.
bool NeedsNoSource(const VkComputePipelineCreateInfo& info) {
  const auto* binaries =
      FindInChain<VkPipelineBinaryInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
  const auto* identifier = FindInChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      info.stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  return (binaries && binaries->binaryCount != 0) ||
         (identifier && identifier->identifierSize != 0);
}

}  // namespace

Device::Device(VkDevice handle, PFN_vkGetDeviceProcAddr next, const VkDeviceCreateInfo& info,
               DeviceFacts facts, std::shared_ptr<Optimizer> optimizer)
    : handle_(handle),
      next_(next),
      facts_(std::move(facts)),
      robustness_(info),
      optimizer_(std::move(optimizer)) {
  const auto load = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(Next(name));
  };
  load(create_module_, "vkCreateShaderModule");
  load(destroy_module_, "vkDestroyShaderModule");
  load(create_pipelines_, "vkCreateComputePipelines");
  load(destroy_pipeline_, "vkDestroyPipeline");
  load(create_shaders_, "vkCreateShadersEXT");
  load(destroy_shader_, "vkDestroyShaderEXT");
}

VkResult Device::CreateShaderModule(const VkShaderModuleCreateInfo* info,
                                    const VkAllocationCallbacks* allocator,
                                    VkShaderModule* module) {
  const VkResult result = create_module_(handle_, info, allocator, module);
  const auto words = WordsAt(info->pCode, info->codeSize);
  if (result != VK_SUCCESS || !DeclaresMatrices(words)) return result;
  try {
    modules_.Add(*module, std::make_shared<const Words>(words.begin(), words.end()));
  } catch (const std::exception& error) {
    optimizer_->log().Write(LogLevel::kWarnings, kKeepingOriginal, error.what());
  }
  return result;
}

void Device::DestroyShaderModule(VkShaderModule module, const VkAllocationCallbacks* allocator) {
  modules_.Remove(module);  // First, since the driver may hand the handle out again at once.
  destroy_module_(handle_, module, allocator);
}

const Words* Device::Optimize(std::span<const std::uint32_t> words, const char* entry_point,
                              const VkSpecializationInfo* constants, const void* stage_chain,
                              const void* pipeline_chain, Substitutes& substitutes) {
  if (!DeclaresMatrices(words)) return nullptr;
  const auto* subgroup = FindInChain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage_chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  const std::uint32_t subgroup_size = subgroup ? subgroup->requiredSubgroupSize : 0;
  const Request request = {.words = words,
                           .entry_point = entry_point ? entry_point : "",
                           .constants = ReadConstants(constants, words),
                           .subgroup_size = subgroup_size,
                           .device = facts_,
                           .in_bounds = optimizer_->settings().assume_in_bounds.value_or(
                               !robustness_.Applies(stage_chain, pipeline_chain))};
  return substitutes.words.emplace_back(optimizer_->Get(request)).get();
}

bool Device::Substitute(VkComputePipelineCreateInfo& info, Substitutes& substitutes) {
  if (NeedsNoSource(info)) return false;
  VkPipelineShaderStageCreateInfo& stage = info.stage;
  const std::shared_ptr<const Words> kept = modules_.Find(stage.module);
  const auto* inlined = stage.module != VK_NULL_HANDLE
                            ? nullptr
                            : FindInChain<VkShaderModuleCreateInfo>(
                                  stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  if (!kept && !inlined) return false;
  const Words* words =
      Optimize(kept ? std::span(*kept) : WordsAt(inlined->pCode, inlined->codeSize), stage.pName,
               stage.pSpecializationInfo, stage.pNext, info.pNext, substitutes);
  if (words == nullptr) return false;

  const VkShaderModuleCreateInfo optimized = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                              .pNext = inlined ? inlined->pNext : nullptr,
                                              .codeSize = std::span(*words).size_bytes(),
                                              .pCode = words->data()};
  if (inlined) {
    stage.pNext = substitutes.chains.Replace(stage.pNext, inlined, optimized);
    return true;
  }
  // Other pipelines may share the program's module, with other constants, so this one gets its own.
  VkShaderModule& module = substitutes.modules.emplace_back();
  if (const VkResult result = create_module_(handle_, &optimized, nullptr, &module)) {
    substitutes.modules.pop_back();
    throw std::runtime_error("the driver refused the optimized module with VkResult " +
                             std::to_string(result));
  }
  stage.module = module;
  return true;
}

bool Device::Substitute(VkShaderCreateInfoEXT& info, Substitutes& substitutes) {
  if (info.stage != VK_SHADER_STAGE_COMPUTE_BIT || info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) {
    return false;
  }
  const Words* words = Optimize(WordsAt(info.pCode, info.codeSize), info.pName,
                                info.pSpecializationInfo, info.pNext, nullptr, substitutes);
  if (words == nullptr) return false;
  info.codeSize = std::span(*words).size_bytes();
  info.pCode = words->data();
  return true;
}

// One call stays one call, since derivative pipelines and linked shaders refer to their neighbors.
template <typename Info, typename Handle, typename Create, typename Destroy>
VkResult Device::CreateAll(std::span<const Info> originals, Handle* handles, Create create,
                           Destroy destroy) {
  const Log& log = optimizer_->log();
  Substitutes substitutes;
  std::vector<Info> infos;
  bool substituted = false;
  for (std::size_t i = 0; i < originals.size(); ++i) {
    try {
      Info info = originals[i];
      if (!Substitute(info, substitutes)) continue;
      if (infos.empty()) infos.assign(originals.begin(), originals.end());
      infos[i] = info;
      substituted = true;
    } catch (const std::exception& error) {
      log.Write(LogLevel::kWarnings, kKeepingOriginal, error.what());
    }
  }

  if (substituted) std::fill_n(handles, originals.size(), Handle{});
  const VkResult result = create(substituted ? infos.data() : originals.data());
  for (VkShaderModule module : substitutes.modules) destroy_module_(handle_, module, nullptr);
  if (!substituted || result >= VK_SUCCESS) return result;

  char cause[64];
  std::snprintf(cause, sizeof cause, "the driver refused the optimized one with VkResult %d",
                result);
  log.Write(LogLevel::kWarnings, kKeepingOriginal, cause);
  for (Handle& handle : std::span(handles, originals.size())) {
    if (handle != Handle{}) destroy(std::exchange(handle, Handle{}));
  }
  return create(originals.data());
}

VkResult Device::CreateComputePipelines(VkPipelineCache cache, std::uint32_t count,
                                        const VkComputePipelineCreateInfo* infos,
                                        const VkAllocationCallbacks* allocator,
                                        VkPipeline* pipelines) {
  return CreateAll(
      std::span(infos, count), pipelines,
      [&](const VkComputePipelineCreateInfo* chosen) {
        return create_pipelines_(handle_, cache, count, chosen, allocator, pipelines);
      },
      [&](VkPipeline pipeline) { destroy_pipeline_(handle_, pipeline, allocator); });
}

VkResult Device::CreateShaders(std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                               const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  return CreateAll(
      std::span(infos, count), shaders,
      [&](const VkShaderCreateInfoEXT* chosen) {
        return create_shaders_(handle_, count, chosen, allocator, shaders);
      },
      [&](VkShaderEXT shader) { destroy_shader_(handle_, shader, allocator); });
}

}  // namespace coopt::layer
