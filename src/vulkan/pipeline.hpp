#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "src/reflect/launch.hpp"
#include "src/vulkan/device.hpp"

namespace coopt::vulkan {

// One of the driver's figures for a compiled kernel, under the driver's own name.
struct Statistic {
  std::string name;
  double value = 0;
};

double ValueOf(const VkPipelineExecutableStatisticKHR& statistic);

VkDescriptorType DescriptorType(reflect::ResourceKind kind);

class Pipeline {
 public:
  // Throws Unsupported if the device cannot run the module, which must be valid.
  Pipeline(const Device& device, std::span<const std::uint32_t> words,
           const reflect::PipelineSettings& settings, bool capture_statistics = false);

  const reflect::ModuleInfo& module() const { return module_; }
  VkPipeline handle() const { return pipeline_; }
  VkPipelineLayout layout() const { return layout_; }
  const std::vector<VkDescriptorSetLayout>& set_layouts() const { return set_layouts_; }
  std::uint32_t push_constant_bytes() const;
  double creation_seconds() const { return creation_seconds_; }

  // These need `capture_statistics`.
  std::vector<Statistic> Statistics() const;
  // The kernel as text, at the stages of its compilation that the driver shows, by their names.
  std::map<std::string, std::string> Listings() const;

 private:
  void CreateLayout();
  void Compile(std::span<const std::uint32_t> words, const reflect::PipelineSettings& settings,
               VkPipelineCreateFlags flags);

  const Device& device_;
  reflect::ModuleInfo module_;
  Device::Objects objects_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  double creation_seconds_ = 0;
};

}  // namespace coopt::vulkan
