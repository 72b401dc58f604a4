#include "src/layer/cache.hpp"

namespace coopt::layer {

Cache::Value Cache::GetOrMake(std::string key, const std::function<Value()>& make) {
  const std::shared_ptr<Entry> entry = Touch(std::move(key));
  const std::scoped_lock lock(entry->making);
  if (!entry->is_made) {
    entry->value = make();
    entry->is_made = true;
    const std::size_t words = entry->value ? entry->value->capacity() : 0;
    Charge(*entry, sizeof(Entry) + entry->key.capacity() + words * sizeof(std::uint32_t));
  }
  return entry->value;
}

std::shared_ptr<Cache::Entry> Cache::Touch(std::string key) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = index_.find(key); found != index_.end()) {
    order_.splice(order_.begin(), order_, found->second);
  } else {
    // Whatever can throw comes before the entry joins the order.
    Order fresh = {std::make_shared<Entry>()};
    fresh.front()->key = std::move(key);
    index_.emplace(fresh.front()->key, fresh.begin());
    order_.splice(order_.begin(), fresh);
  }
  return order_.front();
}

void Cache::Charge(Entry& entry, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto found = index_.find(entry.key);
  if (found == index_.end() || found->second->get() != &entry) return;  // Dropped meanwhile.
  entry.bytes = bytes;
  used_ += bytes;
  while (used_ > capacity_) {
    used_ -= order_.back()->bytes;
    index_.erase(order_.back()->key);
    order_.pop_back();
  }
}

}  // namespace coopt::layer
