#include "src/layer/device.hpp"

#include <vulkan/vk_enum_string_helper.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "src/driver/c_api/specialization.hpp"
#include "src/layer/switching/winner_pipelines.hpp"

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
  const auto* binaries = vku::FindStructInPNextChain<VkPipelineBinaryInfoKHR>(info.pNext);
  const auto* identifier =
      vku::FindStructInPNextChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
          info.stage.pNext);
  return (binaries && binaries->binaryCount != 0) ||
         (identifier && identifier->identifierSize != 0);
}

const VkShaderModuleCreateInfo* InlineModuleOf(const VkPipelineShaderStageCreateInfo& stage) {
  if (stage.module != VK_NULL_HANDLE) return nullptr;
  return vku::FindStructInPNextChain<VkShaderModuleCreateInfo>(stage.pNext);
}

std::set<std::string> NamesOfSet(
    std::initializer_list<std::pair<const char*, std::uint64_t>> bits) {
  std::set<std::string> names;
  for (const auto& [name, bit] : bits) {
    if (bit != 0) names.insert(name);
  }
  return names;
}

std::set<std::string> FlagsOf(const VkComputePipelineCreateInfo& info) {
  const auto* more = vku::FindStructInPNextChain<VkPipelineCreateFlags2CreateInfoKHR>(info.pNext);
  const std::uint64_t flags = more ? more->flags : info.flags;
  return NamesOfSet(
      {{reflect::kFullSubgroups,
        info.stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT},
       {reflect::kVaryingSubgroups,
        info.stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT},
       {reflect::kNoOptimization, flags & VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT},
       {reflect::kWideIndexing, flags & reflect::kWideIndexingBit},
       {reflect::kDispatchBase, flags & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT}});
}

std::set<std::string> FlagsOf(const VkShaderCreateInfoEXT& info) {
  constexpr VkFlags kWideIndexingBit = 0x8000;  // Older headers lack its name.
  return NamesOfSet(
      {{reflect::kFullSubgroups, info.flags & VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT},
       {reflect::kVaryingSubgroups,
        info.flags & VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT},
       {reflect::kWideIndexing, info.flags & kWideIndexingBit},
       {reflect::kDispatchBase, info.flags & VK_SHADER_CREATE_DISPATCH_BASE_BIT_EXT}});
}

// The module and the chain that may have given it a debug name.
std::pair<VkShaderModule, const void*> StageOf(const VkComputePipelineCreateInfo& info) {
  return {info.stage.module, info.stage.pNext};
}
std::pair<VkShaderModule, const void*> StageOf(const VkShaderCreateInfoEXT& info) {
  return {VK_NULL_HANDLE, info.pNext};
}

}  // namespace

Device::Device(VkDevice handle, PFN_vkGetDeviceProcAddr next, const VkDeviceCreateInfo& info,
               DeviceFacts facts, std::shared_ptr<Optimizer> optimizer,
               std::shared_ptr<Tracker> tracker)
    : handle_(handle),
      next_(next),
      facts_(std::move(facts)),
      robustness_(info),
      optimizer_(std::move(optimizer)),
      tracker_(std::move(tracker)) {
  vkuInitDeviceDispatchTable(handle, &below_, next);
}

VkResult Device::CreateShaderModule(const VkShaderModuleCreateInfo* info,
                                    const VkAllocationCallbacks* allocator,
                                    VkShaderModule* module) {
  const VkResult result = below_.CreateShaderModule(handle_, info, allocator, module);
  const auto words = WordsAt(info->pCode, info->codeSize);
  if (result != VK_SUCCESS || !(DeclaresMatrices(words) || Wants(words))) return result;
  try {
    modules_.Add(*module, std::make_shared<const Words>(words.begin(), words.end()));
  } catch (const std::exception& error) {
    optimizer_->log().Write(LogLevel::kWarnings, kKeepingOriginal, error.what());
  }
  return result;
}

void Device::DestroyShaderModule(VkShaderModule module, const VkAllocationCallbacks* allocator) {
  modules_.Remove(module);  // First, since the driver may hand the handle out again at once.
  if (tracker_) tracker_->Do([&] { tracker_->Forget(ObjectOf(module)); });
  below_.DestroyShaderModule(handle_, module, allocator);
}

std::optional<Request> Device::RequestFor(std::span<const std::uint32_t> words,
                                          const char* entry_point,
                                          const VkSpecializationInfo* constants,
                                          const void* stage_chain, const void* pipeline_chain,
                                          const std::set<std::string>& flags) const {
  const bool has_matrices = DeclaresMatrices(words);
  if (!has_matrices && !Wants(words)) return std::nullopt;
  const auto* subgroup =
      vku::FindStructInPNextChain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(stage_chain);
  return Request{.words = words,
                 .entry_point = entry_point ? entry_point : "",
                 .constants = ReadConstants(constants, words),
                 .subgroup_size = subgroup ? subgroup->requiredSubgroupSize : 0,
                 .device = facts_,
                 .in_bounds = optimizer_->settings().assume_in_bounds.value_or(
                     !robustness_.Applies(stage_chain, pipeline_chain)),
                 .robustness = robustness_.Features(stage_chain, pipeline_chain),
                 .dispatch_base = flags.contains(reflect::kDispatchBase),
                 .flags = flags,
                 .has_matrices = has_matrices};
}

std::optional<Request> Device::RequestFor(const VkComputePipelineCreateInfo& info) const {
  if (NeedsNoSource(info)) return std::nullopt;
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  const std::shared_ptr<const Words> kept = modules_.Find(stage.module);
  const auto* inlined = InlineModuleOf(stage);
  if (!kept && !inlined) return std::nullopt;
  return RequestFor(kept ? std::span(*kept) : WordsAt(inlined->pCode, inlined->codeSize),
                    stage.pName, stage.pSpecializationInfo, stage.pNext, info.pNext, FlagsOf(info));
}

std::optional<Request> Device::RequestFor(const VkShaderCreateInfoEXT& info) const {
  if (info.stage != VK_SHADER_STAGE_COMPUTE_BIT || info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) {
    return std::nullopt;
  }
  return RequestFor(WordsAt(info.pCode, info.codeSize), info.pName, info.pSpecializationInfo,
                    info.pNext, nullptr, FlagsOf(info));
}

const Words* Device::Optimize(const std::optional<Request>& request, Substitutes& substitutes) {
  return request && request->has_matrices
             ? substitutes.words.emplace_back(optimizer_->Get(*request)).get()
             : nullptr;
}

template <typename Info, typename Handle>
void Device::Track(std::span<const Info> infos, const Handle* handles) {
  for (std::size_t i = 0; is_recorded() && i < infos.size(); ++i) {
    tracker_->Do([&] {
      const std::optional<Request> request = handles[i] ? RequestFor(infos[i]) : std::nullopt;
      if (!request) return;
      const auto [module, chain] = StageOf(infos[i]);
      const auto* name = vku::FindStructInPNextChain<VkDebugUtilsObjectNameInfoEXT>(chain);
      tracker_->AddPipeline(ObjectOf(handles[i]), *request, ObjectOf(module),
                            name ? name->pObjectName : nullptr);
    });
  }
}

bool Device::Substitute(VkComputePipelineCreateInfo& info, Substitutes& substitutes) {
  const Words* words = Optimize(RequestFor(info), substitutes);
  if (words == nullptr) return false;

  VkPipelineShaderStageCreateInfo& stage = info.stage;
  const auto* inlined = InlineModuleOf(stage);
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
  if (const VkResult result = below_.CreateShaderModule(handle_, &optimized, nullptr, &module)) {
    substitutes.modules.pop_back();
    throw std::runtime_error(std::string("the driver refused the optimized module with ") +
                             string_VkResult(result));
  }
  stage.module = module;
  return true;
}

bool Device::Substitute(VkShaderCreateInfoEXT& info, Substitutes& substitutes) {
  const Words* words = Optimize(RequestFor(info), substitutes);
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
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < originals.size(); ++i) {
    try {
      Info info = originals[i];
      if (!Substitute(info, substitutes)) continue;
      if (infos.empty()) infos.assign(originals.begin(), originals.end());
      changed.push_back(i);
      infos[i] = info;
    } catch (const std::exception& error) {
      log.Write(LogLevel::kWarnings, kKeepingOriginal, error.what());
    }
  }

  const bool substituted = !changed.empty();
  if (substituted) std::fill_n(handles, originals.size(), Handle{});
  const VkResult result = create(substituted ? infos.data() : originals.data());
  for (VkShaderModule module : substitutes.modules)
    below_.DestroyShaderModule(handle_, module, nullptr);
  if (result >= VK_SUCCESS) Track(originals, handles);
  for (const std::size_t i : changed) {
    if (result >= VK_SUCCESS && handles[i]) MarkAsChanged(ObjectOf(handles[i]));
  }
  if (!substituted || result >= VK_SUCCESS) return result;

  char cause[128];
  std::snprintf(cause, sizeof cause, "the driver refused the optimized one with %s",
                string_VkResult(result));
  log.Write(LogLevel::kWarnings, kKeepingOriginal, cause);
  for (Handle& handle : std::span(handles, originals.size())) {
    if (handle != Handle{}) destroy(std::exchange(handle, Handle{}));
  }
  return create(originals.data());
}

void Device::MarkAsChanged(Object pipeline) {
  if (tracker_) tracker_->Do([&] { tracker_->MarkAsChanged(pipeline); });
}

void Device::AddWinners(VkPipelineCache cache, const VkComputePipelineCreateInfo& info,
                        VkPipeline made) try {
  const std::optional<Request> request = RequestFor(info);
  const auto variants =
      request ? optimizer_->profile()->ApplyToLaunches(*request) : std::vector<LaunchVariant>();
  if (variants.empty()) return;
  LaunchChoices choices =
      MakeChoices({below_, handle_, cache, info, made}, *request, variants, optimizer_->log());
  if (choices.made.empty()) return;
  for (VkPipeline pipeline : choices.made) MarkAsChanged(ObjectOf(pipeline));
  switcher_->Do([&] { switcher_->Add(std::move(choices)); });
  optimizer_->log().Note({formats::LayerEvent::Kind::kSwitchedPipeline});
} catch (const std::exception& error) {
  optimizer_->log().Write(LogLevel::kWarnings, kKeepingOriginal, error.what());
}

VkResult Device::CreateComputePipelines(VkPipelineCache cache, std::uint32_t count,
                                        const VkComputePipelineCreateInfo* infos,
                                        const VkAllocationCallbacks* allocator,
                                        VkPipeline* pipelines) {
  const VkResult result = CreateAll(
      std::span(infos, count), pipelines,
      [&](const VkComputePipelineCreateInfo* chosen) {
        return below_.CreateComputePipelines(handle_, cache, count, chosen, allocator, pipelines);
      },
      [&](VkPipeline pipeline) { below_.DestroyPipeline(handle_, pipeline, allocator); });
  for (std::uint32_t i = 0; switcher_ && result >= VK_SUCCESS && i < count; ++i) {
    if (pipelines[i] != VK_NULL_HANDLE) AddWinners(cache, infos[i], pipelines[i]);
  }
  return result;
}

VkResult Device::CreateShaders(std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                               const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  return CreateAll(
      std::span(infos, count), shaders,
      [&](const VkShaderCreateInfoEXT* chosen) {
        return below_.CreateShadersEXT(handle_, count, chosen, allocator, shaders);
      },
      [&](VkShaderEXT shader) { below_.DestroyShaderEXT(handle_, shader, allocator); });
}

}  // namespace coopt::layer
