// Timestamps around the dispatches in the program's own command buffers.
#pragma once

#include <deque>
#include <vector>

#include "src/layer/tracking/tracker.hpp"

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

// For one command buffer and its twin, from the first dispatch until they are reset.
class Stopwatch {
 public:
  Stopwatch(const Driver& driver, QueryPages& pages, const Encoder& encoder);
  ~Stopwatch();
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  // These add commands. Only the first can throw: it makes room for the two stamps of a dispatch.
  void Reserve();
  void Stamp();

  std::uint32_t queue_family() const { return encoder_.queue_family; }
  std::size_t page_count() const { return pages_.size(); }
  // Adds commands that copy the stamps into the memory of so many other pages.
  void CopyResults(VkCommandBuffer commands, std::span<const QueryPages::Page> to) const;
  // Of each dispatch. They are 0 if the queue keeps no time.
  std::vector<double> Seconds(std::span<const QueryPages::Page> results) const;

 private:
  const Driver& driver_;
  QueryPages& source_;
  const Encoder encoder_;
  const std::uint32_t bits_;
  std::vector<QueryPages::Page> pages_;
  std::uint32_t stamps_ = 0;
};

}  // namespace coopt::layer
