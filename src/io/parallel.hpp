#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace coopt::io {

inline unsigned CoreCount() { return std::max(1U, std::thread::hardware_concurrency()); }

// Calls work(0) to work(count - 1) on up to `threads` threads, this one included. An exception is
// rethrown here once all threads have ended.
inline void ForEachInParallel(std::size_t count, unsigned threads,
                              const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(threads, count)) {
    // With both policies, a system that is out of threads defers the call instead of failing.
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, drain));
  }
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace coopt::io
