// Times dispatches inside the program's own command buffers, and tells when those have run. It
// never waits: the program may be holding its queue back.
#pragma once

#include <deque>
#include <vector>

#include "src/layer/tracking/driver.hpp"

namespace coopt::layer {

// Queries, and memory for their results, a page at a time. Allocations are few and dear.
class QueryPages {
 public:
  static constexpr std::uint32_t kQueries = 256;

  struct Page {
    VkQueryPool pool;
    const HostBuffer* results;
    std::uint32_t first;  // In both.
  };

  explicit QueryPages(const Driver& driver) : driver_(driver) {}
  ~QueryPages();
  QueryPages(const QueryPages&) = delete;
  QueryPages& operator=(const QueryPages&) = delete;

  Page Take();
  void GiveBack(const Page& page) { free_.push_back(page); }

 private:
  const Driver& driver_;
  std::vector<VkQueryPool> pools_;
  std::deque<HostBuffer> results_;
  std::vector<Page> free_;
};

// For one command buffer, from its first dispatch until it is reset.
class Stopwatch {
 public:
  // With 0 bits, its queue family keeps no time.
  Stopwatch(const Driver& driver, QueryPages& pages, VkCommandBuffer commands,
            std::uint32_t timestamp_bits);
  ~Stopwatch();
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  // These add commands. Only the first can throw: it makes room for the two stamps of a dispatch.
  void Reserve();
  void Stamp();
  void Finish();

  // Call it before a submission, while no earlier one is pending.
  void Rewind() { driver_.ResetEvent(driver_.device, done_); }
  bool HasRun() const { return driver_.GetEventStatus(driver_.device, done_) == VK_EVENT_SET; }
  std::size_t dispatches() const { return stamps_ / 2; }
  std::uint64_t Ticks(std::size_t dispatch) const;

 private:
  const Driver& driver_;
  QueryPages& source_;
  VkCommandBuffer commands_;
  const std::uint32_t bits_;
  VkEvent done_ = VK_NULL_HANDLE;
  std::vector<QueryPages::Page> pages_;
  std::uint32_t stamps_ = 0;
};

}  // namespace coopt::layer
