// Stands in for the loader above the built layer and for a driver below it, and keeps what that
// driver is given.
#pragma once

#include <volk.h>

#include <atomic>
#include <functional>
#include <memory>

#include "tests/support/compile.hpp"

namespace coopt::test {

// What a pipeline, shader or module handle points to.
struct MockObject {
  Words words;
  std::vector<VkStructureType> stage_chain;
  VkPipelineCache cache = VK_NULL_HANDLE;
};

class MockInstance {
 public:
  // The layer reads its settings here.
  explicit MockInstance(std::uint32_t vendor_id = 0, VkDriverId driver_id = {});
  ~MockInstance();
  MockInstance(const MockInstance&) = delete;
  MockInstance& operator=(const MockInstance&) = delete;

  VkInstance handle() { return reinterpret_cast<VkInstance>(this); }

  // Dispatchable handles start with the loader's table, which the layer takes for their identity.
  const void* const table = this;
  const std::uint32_t vendor;
  const VkDriverId driver;
  // Of its subgroups. A device that is made later reports the largest as its default.
  std::uint32_t smallest_subgroup = 0, largest_subgroup = 0;
};

class MockDevice {
 public:
  explicit MockDevice(MockInstance& instance, const void* features = nullptr);
  ~MockDevice();
  MockDevice(const MockDevice&) = delete;
  MockDevice& operator=(const MockDevice&) = delete;

  VkDevice handle() { return reinterpret_cast<VkDevice>(this); }
  PFN_vkVoidFunction Function(const char* name);

  // These go through the layer. They return what reached the driver, and throw on an error.
  VkShaderModule CreateModule(const Words& words);
  void DestroyModule(VkShaderModule module);
  std::vector<MockObject> CreatePipelines(const std::vector<VkComputePipelineCreateInfo>& infos,
                                          VkPipelineCache cache = VK_NULL_HANDLE);
  MockObject CreateShader(const VkShaderCreateInfoEXT& info);

  const void* const table = this;
  std::atomic<int> live_objects = 0;
  bool has_shader_objects = true;
  // Which code the driver refuses, as a module and as a pipeline or shader.
  std::function<bool(const Words&)> refuses_module;
  std::function<bool(const Words&)> refuses_code;
};

}  // namespace coopt::test
