// Follows the pipelines, buffers, descriptors and command buffers of one VkDevice, and tells an
// observer of each dispatch.
//
// Copies are dear, so a command buffer that may run again must not hold them. While recording, it
// gets a twin with the same commands and the copies. The twin is submitted in its place once.
#pragma once

#include <atomic>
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
  bool is_changed = false;  // Its code is the layer's.
  bool is_shader_object = false;
};

// What a dispatch in a command buffer would use.
struct Bindings {
  std::shared_ptr<TrackedPipeline> pipeline;
  BoundSets sets;
  reflect::Bytes push;
};

// A command buffer that is being encoded.
struct Encoder {
  VkCommandBuffer own = VK_NULL_HANDLE;
  VkCommandBuffer twin = VK_NULL_HANDLE;
  std::uint32_t queue_family = 0;
  bool is_primary = true;

  VkCommandBuffer for_copies() const { return twin != VK_NULL_HANDLE ? twin : own; }
  void ForBoth(const auto& encode) const {
    encode(own);
    if (twin != VK_NULL_HANDLE) encode(twin);
  }
};

// One run of a command buffer, or of its twin.
struct Run {
  VkCommandBuffer commands;  // The program's.
  bool has_copies;
};

// Its functions are called under the tracker's lock, and may throw.
class DispatchObserver {
 public:
  virtual ~DispatchObserver() = default;

  virtual void OnPipeline(TrackedPipeline& /*pipeline*/, const Request& /*request*/) {}

  // These two may add commands. If the first throws, the second is not called.
  virtual void BeforeDispatch(const Encoder& encoder, const Bindings& bindings,
                              const DispatchCall& call) = 0;
  virtual void AfterDispatch(const Encoder& encoder) = 0;

  // Whether it has copies that should run.
  virtual bool WantsCopiesOf(VkCommandBuffer /*commands*/) const { return false; }
  // The runs include secondary command buffers. Returns one to add to the batch, or null.
  virtual VkCommandBuffer OnBatch(std::span<const Run> runs) = 0;
  // The queue has taken the batches, and is still ours to use.
  virtual void AfterSubmit(VkQueue queue, std::span<const VkCommandBuffer> added) = 0;
  virtual void OnReset(VkCommandBuffer commands) = 0;

  // Work may have finished.
  virtual void Poll() = 0;
};

// Call its other functions, and use its members, only within Do().
class Tracker {
 public:
  Tracker(Driver below, const Settings& settings)
      : driver(std::move(below)), log_(settings), follows_data_(!settings.record_folder.empty()) {}
  ~Tracker();
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  // It needs one before anything else happens.
  void Tell(std::unique_ptr<DispatchObserver> observer) { observer_ = std::move(observer); }

  // These two need no lock. Without data, it follows neither buffers nor descriptors.
  bool follows_data() const { return follows_data_; }
  // The program may use a command that the layer cannot repeat in a twin.
  void ForgoTwins() { makes_twins_ = false; }

  // Runs `work` under the lock. The program goes on whatever it throws.
  void Do(const std::function<void()>& work) noexcept;

  void AddPipeline(Object pipeline, const Request& request, Object module, const char* name);
  void SetName(Object object, const char* name);
  void Forget(Object object);
  void MarkAsChanged(Object pipeline) { Known(pipeline)->is_changed = true; }

  void AddPool(VkCommandPool pool, const VkCommandPoolCreateInfo& info) { pools_[pool] = info; }
  void AddCommands(VkCommandBuffer handle, const VkCommandBufferAllocateInfo& info);
  void Begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo& info);
  void Reset(VkCommandBuffer handle);
  void Remove(VkCommandBuffer handle);
  std::vector<VkCommandBuffer> CommandsOf(VkCommandPool pool) const;

  VkCommandBuffer TwinOf(VkCommandBuffer handle) const { return commands_.at(handle).encoder.twin; }
  Bindings& BindingsOf(VkCommandBuffer handle) { return commands_.at(handle).bindings; }
  void BindPipeline(VkCommandBuffer handle, Object pipeline);
  void BeforeDispatch(VkCommandBuffer handle, const DispatchCall& call);
  void AfterDispatch(VkCommandBuffer handle);
  // Returns those to execute in the command buffer itself, having seen to its twin.
  std::vector<VkCommandBuffer> Execute(VkCommandBuffer handle,
                                       std::span<const VkCommandBuffer> secondaries);
  void End(VkCommandBuffer handle);
  // Puts twins in, and returns a command buffer to run after them all, or null.
  VkCommandBuffer PrepareBatch(std::span<VkCommandBuffer> handles);
  void AfterSubmit(VkQueue queue, std::span<const VkCommandBuffer> added) {
    observer_->AfterSubmit(queue, added);
  }
  void Poll() { observer_->Poll(); }

  const Driver driver;
  Buffers buffers;
  Descriptors descriptors;

 private:
  struct Commands {
    VkCommandPool pool = VK_NULL_HANDLE;
    Encoder encoder;
    Bindings bindings;
    std::vector<Run> secondaries;  // As the one with the copies runs them.
    bool is_in_dispatch = false;
    bool is_twin_broken = false;
  };

  const std::shared_ptr<TrackedPipeline>& Known(Object pipeline);
  void AddRuns(Run run, std::vector<Run>& runs) const;
  bool WantsCopies(VkCommandBuffer handle) const;

  const Log log_;
  const bool follows_data_;
  std::atomic<bool> makes_twins_ = follows_data_;
  std::mutex mutex_;
  bool has_warned_ = false;
  std::map<Object, std::shared_ptr<TrackedPipeline>> pipelines_;
  std::map<Object, std::string> module_names_;
  std::unordered_map<VkCommandPool, VkCommandPoolCreateInfo> pools_;
  std::unordered_map<VkCommandBuffer, Commands> commands_;
  std::unique_ptr<DispatchObserver> observer_;  // Last, as it may use the rest until its end.
};

}  // namespace coopt::layer
