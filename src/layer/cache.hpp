#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "src/layer/request.hpp"

namespace coopt::layer {

// Optimized modules by their whole request, so that no hash collision can swap two shaders. Beyond
// its capacity it drops the least recently used. For use by many threads.
class Cache {
 public:
  using Value = std::shared_ptr<const Words>;  // Null is a value too.

  explicit Cache(std::size_t capacity_bytes) : capacity_(capacity_bytes) {}

  // Threads that want one key wait for the first of them; other keys do not wait.
  Value GetOrMake(std::string key, const std::function<Value()>& make);

 private:
  struct Entry {
    std::string key;
    std::mutex making;
    bool is_made = false;
    Value value;
    std::size_t bytes = 0;  // What `used_` counts for it.
  };
  using Order = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> Touch(std::string key);
  void Charge(Entry& entry, std::size_t bytes);

  const std::size_t capacity_;
  std::mutex mutex_;
  std::size_t used_ = 0;
  Order order_;  // The most recently used first.
  std::unordered_map<std::string_view, Order::iterator> index_;
};

}  // namespace coopt::layer
