// Records one VkDevice. It adds timestamps and copies to the program's command buffers, and
// collects them whenever the program learns that work has finished.
#pragma once

#include <bit>
#include <mutex>

#include "tools/layer/log.hpp"
#include "tools/layer/record/kernel.hpp"
#include "tools/layer/record/stopwatch.hpp"

namespace coopt::layer {

// A pipeline, a shader object or a shader module.
using Object = std::pair<VkObjectType, std::uint64_t>;

inline Object ObjectOf(VkPipeline handle) {
  return {VK_OBJECT_TYPE_PIPELINE, std::bit_cast<std::uint64_t>(handle)};
}
inline Object ObjectOf(VkShaderEXT handle) {
  return {VK_OBJECT_TYPE_SHADER_EXT, std::bit_cast<std::uint64_t>(handle)};
}
inline Object ObjectOf(VkShaderModule handle) {
  return {VK_OBJECT_TYPE_SHADER_MODULE, std::bit_cast<std::uint64_t>(handle)};
}

struct RecordedDevice {
  VkPhysicalDeviceProperties properties = {};
  std::vector<VkQueueFamilyProperties> families;
};

// Call its other functions, and use its members, only within Do().
class Recorder {
  struct Pipeline;

 public:
  // What a dispatch in a command buffer would use.
  struct Bindings {
    std::shared_ptr<Pipeline> pipeline;
    BoundSets sets;
    vulkan::Bytes push;
  };

  Recorder(const Driver& below, RecordedDevice device, const Settings& settings);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Runs `work` under the lock. The program goes on whatever it throws.
  void Do(const std::function<void()>& work) noexcept;

  void AddKernel(Object pipeline, const Request& request, Object module, const char* name);
  void SetName(Object object, const char* name);
  void Forget(Object object);

  void AddPool(VkCommandPool pool, const VkCommandPoolCreateInfo& info) { pools_[pool] = info; }
  void AddCommands(VkCommandBuffer handle, VkCommandPool pool);
  void Reset(VkCommandBuffer handle);
  void Remove(VkCommandBuffer handle);
  std::vector<VkCommandBuffer> CommandsOf(VkCommandPool pool) const;

  Bindings& BindingsOf(VkCommandBuffer handle) { return commands_.at(handle).bindings; }
  void BindPipeline(VkCommandBuffer handle, Object pipeline);
  // If the first throws, the second does nothing.
  void BeforeDispatch(VkCommandBuffer handle, const DispatchCall& call);
  void AfterDispatch(VkCommandBuffer handle);
  void Execute(VkCommandBuffer handle, std::span<const VkCommandBuffer> secondaries);
  void End(VkCommandBuffer handle);

  void Submit(std::span<const VkCommandBuffer> handles);
  // Takes in what has finished.
  void Collect();

  const Driver driver;
  Buffers buffers;
  Descriptors descriptors{buffers};

 private:
  struct Pipeline {
    std::shared_ptr<Kernel> kernel;  // Null without matrices.
    std::string name;
    std::uint64_t samples = 0;
    const Kernel::Launch* first_launch = nullptr;
    double first_seconds = 0;
  };
  struct Entry {
    std::shared_ptr<Pipeline> pipeline;
    Kernel::Launch* launch = nullptr;
    std::shared_ptr<Kernel::Copy> copy;
  };
  struct Commands {
    VkCommandPool pool = VK_NULL_HANDLE;
    Bindings bindings;
    std::vector<Entry> entries;
    std::unique_ptr<Stopwatch> stopwatch;
    std::vector<VkCommandBuffer> secondaries;
    bool is_in_dispatch = false;
  };

  std::shared_ptr<Kernel::Copy> PlanCopy(VkCommandBuffer handle, Kernel& kernel,
                                         Kernel::Launch& launch, Dispatch dispatch);
  void Count(VkCommandBuffer handle);
  void Collect(Commands& commands, std::uint32_t runs);
  void AddTime(const Entry& entry, double seconds, std::uint32_t runs);
  void Save(const Entry& entry);
  runner::RecordedLaunch& NewsOf(const Pipeline& pipeline, const Kernel::Launch& launch);
  runner::Usage& UsageOf(const Pipeline& pipeline, const Kernel::Launch* launch);
  void Flush();

  const RecordedDevice device_;
  const Log log_;
  std::mutex mutex_;
  bool has_warned_ = false;
  RecordingFolder folder_;
  runner::Recording news_;  // Since the last flush.
  QueryPages pages_{driver};
  std::map<std::string, std::shared_ptr<Kernel>> kernels_;
  std::set<std::string> written_;  // Kernels whose module is in the folder.
  std::map<Object, std::shared_ptr<Pipeline>> pipelines_;
  std::map<Object, std::string> module_names_;
  std::unordered_map<VkCommandPool, VkCommandPoolCreateInfo> pools_;
  std::unordered_map<VkCommandBuffer, Commands> commands_;
  std::map<VkCommandBuffer, std::uint32_t> pending_;  // Submissions since each was collected.
  std::vector<std::weak_ptr<Kernel::Copy>> copies_;
};

}  // namespace coopt::layer
