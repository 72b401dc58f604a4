// Follows the pipelines, buffers, descriptors and command buffers of one VkDevice, and tells an
// observer of each dispatch. It adds no command itself.
#pragma once

#include <bit>
#include <mutex>

#include "src/layer/log.hpp"
#include "src/layer/request.hpp"
#include "src/layer/tracking/dispatch.hpp"
#include "src/layer/tracking/driver.hpp"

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

struct TrackedPipeline {
  std::string name;  // For debugging. It may be empty, and may come late.
  // Whatever the observer knows of it. Null until it knows something.
  std::shared_ptr<void> observed;
};

// What a dispatch in a command buffer would use.
struct Bindings {
  std::shared_ptr<TrackedPipeline> pipeline;
  BoundSets sets;
  reflect::Bytes push;
};

// Its functions are called under the tracker's lock, and may throw.
class DispatchObserver {
 public:
  virtual ~DispatchObserver() = default;

  // Only for pipelines with matrices.
  virtual void OnPipeline(TrackedPipeline& pipeline, const Request& request) = 0;
  // These three may add commands. If the first throws, the second is not called.
  virtual void BeforeDispatch(VkCommandBuffer commands, std::uint32_t queue_family,
                              const Bindings& bindings, const DispatchCall& call) = 0;
  virtual void AfterDispatch(VkCommandBuffer commands) = 0;
  virtual void OnEnd(VkCommandBuffer commands) = 0;
  // They include the secondary ones that they execute.
  virtual void OnSubmit(std::span<const VkCommandBuffer> commands) = 0;
  virtual void OnReset(VkCommandBuffer commands) = 0;
  // Work may have finished.
  virtual void Poll() = 0;
};

// Call its other functions, and use its members, only within Do().
class Tracker {
 public:
  Tracker(Driver below, const Settings& settings) : driver(std::move(below)), log_(settings) {}
  ~Tracker();
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  // It needs one before anything else happens.
  void Tell(std::unique_ptr<DispatchObserver> observer) { observer_ = std::move(observer); }

  // Runs `work` under the lock. The program goes on whatever it throws.
  void Do(const std::function<void()>& work) noexcept;

  void AddPipeline(Object pipeline, const Request& request, Object module, const char* name);
  void SetName(Object object, const char* name);
  void Forget(Object object);

  void AddPool(VkCommandPool pool, const VkCommandPoolCreateInfo& info) { pools_[pool] = info; }
  void AddCommands(VkCommandBuffer handle, VkCommandPool pool);
  void Reset(VkCommandBuffer handle);
  void Remove(VkCommandBuffer handle);
  std::vector<VkCommandBuffer> CommandsOf(VkCommandPool pool) const;

  Bindings& BindingsOf(VkCommandBuffer handle) { return commands_.at(handle).bindings; }
  void BindPipeline(VkCommandBuffer handle, Object pipeline);
  void BeforeDispatch(VkCommandBuffer handle, const DispatchCall& call);
  void AfterDispatch(VkCommandBuffer handle);
  void Execute(VkCommandBuffer handle, std::span<const VkCommandBuffer> secondaries);
  void End(VkCommandBuffer handle) { observer_->OnEnd(handle); }

  void Submit(std::vector<VkCommandBuffer> handles);
  void Poll() { observer_->Poll(); }

  const Driver driver;
  Buffers buffers;
  Descriptors descriptors{buffers};

 private:
  struct Commands {
    VkCommandPool pool = VK_NULL_HANDLE;
    Bindings bindings;
    std::vector<VkCommandBuffer> secondaries;
    bool is_in_dispatch = false;
  };

  const Log log_;
  std::mutex mutex_;
  bool has_warned_ = false;
  std::map<Object, std::shared_ptr<TrackedPipeline>> pipelines_;
  std::map<Object, std::string> module_names_;
  std::unordered_map<VkCommandPool, VkCommandPoolCreateInfo> pools_;
  std::unordered_map<VkCommandBuffer, Commands> commands_;
  std::unique_ptr<DispatchObserver> observer_;  // Last, as it may use the rest until its end.
};

}  // namespace coopt::layer
