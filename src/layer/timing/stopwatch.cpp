#include "src/layer/timing/stopwatch.hpp"

#include <algorithm>
#include <cstring>

namespace coopt::layer {
namespace {

constexpr std::uint32_t kPagesInPool = 64;
constexpr VkDeviceSize kResultBytes = sizeof(std::uint64_t);

}  // namespace

QueryPages::~QueryPages() {
  for (VkQueryPool pool : pools_) driver_.DestroyQueryPool(driver_.device, pool, nullptr);
}

QueryPages::Page QueryPages::Take() {
  if (free_.empty()) {
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                        VK_QUERY_TYPE_TIMESTAMP, kPagesInPool * kQueries};
    const HostBuffer& results = results_.emplace_back(driver_, info.queryCount * kResultBytes);
    VkQueryPool pool = VK_NULL_HANDLE;
    Require(driver_.CreateQueryPool(driver_.device, &info, nullptr, &pool), "create queries");
    pools_.push_back(pool);
    for (std::uint32_t i = 0; i < kPagesInPool; ++i)
      free_.push_back({pool, &results, i * kQueries});
  }
  const Page page = free_.back();
  free_.pop_back();
  return page;
}

Stopwatch::Stopwatch(const Driver& driver, QueryPages& pages, VkCommandBuffer commands,
                     std::uint32_t timestamp_bits)
    : driver_(driver), source_(pages), commands_(commands), bits_(timestamp_bits) {
  const VkEventCreateInfo info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  Require(driver.CreateEvent(driver.device, &info, nullptr, &done_), "create an event");
}

Stopwatch::~Stopwatch() {
  driver_.DestroyEvent(driver_.device, done_, nullptr);
  for (const QueryPages::Page& page : pages_) source_.GiveBack(page);
}

void Stopwatch::Reserve() {
  if (bits_ == 0 || stamps_ < pages_.size() * QueryPages::kQueries) return;
  const QueryPages::Page& page = pages_.emplace_back(source_.Take());
  driver_.CmdResetQueryPool(commands_, page.pool, page.first, QueryPages::kQueries);
}

// Both stamps wait for all earlier work, so dispatches that overlap are not counted twice.
void Stopwatch::Stamp() {
  if (bits_ == 0) return;
  driver_.CmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pages_.back().pool,
                            pages_.back().first + stamps_++ % QueryPages::kQueries);
}

void Stopwatch::Finish() {
  driver_.Barrier(commands_);
  std::uint32_t left = stamps_;
  for (const auto& [pool, results, first] : pages_) {
    const std::uint32_t count = std::min(left, QueryPages::kQueries);
    driver_.CmdCopyQueryPoolResults(commands_, pool, first, count, results->handle(),
                                    first * kResultBytes, kResultBytes,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    left -= count;
  }
  driver_.Barrier(commands_);
  driver_.CmdSetEvent(commands_, done_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

std::uint64_t Stopwatch::Ticks(std::size_t dispatch) const {
  if (bits_ == 0) return 0;
  const QueryPages::Page& page = pages_[2 * dispatch / QueryPages::kQueries];
  const std::size_t query = page.first + 2 * dispatch % QueryPages::kQueries;
  std::uint64_t stamps[2];
  std::memcpy(stamps, &page.results->bytes()[query * kResultBytes], sizeof stamps);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits_);
  const std::uint64_t ticks = (stamps[1] - stamps[0]) & mask;
  return ticks <= mask / 2 ? ticks : 0;  // Stamps may come out of order.
}

}  // namespace coopt::layer
