#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/vulkan/memory.hpp"
#include "src/vulkan/pipeline.hpp"

namespace coopt::vulkan {

// A compiled module bound to a launch's memory.
class Kernel {
 public:
  Kernel(Device& device, std::span<const std::uint32_t> words,
         const reflect::PipelineSettings& settings, Memory& memory);
  // One pipeline may serve many launches. `groups` replace the launch's.
  Kernel(Device& device, std::shared_ptr<const Pipeline> pipeline, Memory& memory,
         std::optional<std::array<std::uint32_t, 3>> groups = {});

  const Pipeline& pipeline() const { return *pipeline_; }

  // Runs `count` dispatches one after another, on whatever the memory holds. Returns seconds.
  double Dispatch(std::uint32_t count = 1);

  // The same with the caches emptied before each, which does not count in the time.
  double DispatchCold(std::uint32_t count, const Scanner& scanner);

  // Resets the memory, dispatches once, and returns every buffer.
  std::vector<reflect::Bytes> Run();

 private:
  void BindDescriptors();
  void Bind(VkCommandBuffer commands) const;

  Device& device_;
  Memory& memory_;
  std::shared_ptr<const Pipeline> pipeline_;
  Device::Objects objects_;
  std::vector<VkDescriptorSet> sets_;
  reflect::Bytes push_constants_;
  std::array<std::uint32_t, 3> groups_;
};

}  // namespace coopt::vulkan
