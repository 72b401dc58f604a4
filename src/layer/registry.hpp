#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace coopt::layer {

// What the layer knows about Vulkan objects of one kind. For use by many threads.
template <typename Key, typename Value>
class Registry {
 public:
  void Add(Key key, std::shared_ptr<Value> value) {
    const std::unique_lock lock(mutex_);
    values_[key] = std::move(value);
  }

  void Remove(Key key) {
    const std::unique_lock lock(mutex_);
    values_.erase(key);
  }

  // Null for an unknown key.
  std::shared_ptr<Value> Find(Key key) const {
    const std::shared_lock lock(mutex_);
    const auto found = values_.find(key);
    return found != values_.end() ? found->second : nullptr;
  }

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_map<Key, std::shared_ptr<Value>> values_;
};

// The loader's table, which an instance shares with its physical devices, and a device with its
// queues and command buffers.
inline const void* KeyOf(const void* dispatchable) {
  return *static_cast<const void* const*>(dispatchable);
}

// Never destroyed, since programs call Vulkan from their own static destructors.
template <typename State>
Registry<const void*, State>& All() {
  static auto* const registry = new Registry<const void*, State>;
  return *registry;
}

}  // namespace coopt::layer
