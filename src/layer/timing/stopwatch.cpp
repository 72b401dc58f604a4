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

Stopwatch::Stopwatch(const Driver& driver, QueryPages& pages, const Encoder& encoder)
    : driver_(driver),
      source_(pages),
      encoder_(encoder),
      bits_(driver.families.at(encoder.queue_family).timestampValidBits) {}

Stopwatch::~Stopwatch() {
  for (const QueryPages::Page& page : pages_) source_.GiveBack(page);
}

void Stopwatch::Reserve() {
  if (bits_ == 0 || stamps_ < pages_.size() * QueryPages::kQueries) return;
  const QueryPages::Page& page = pages_.emplace_back(source_.Take());
  encoder_.ForBoth([&](VkCommandBuffer commands) {
    driver_.CmdResetQueryPool(commands, page.pool, page.first, QueryPages::kQueries);
  });
}

// Both stamps wait for all earlier work, so dispatches that overlap are not counted twice.
void Stopwatch::Stamp() {
  const std::uint32_t query = stamps_++ % QueryPages::kQueries;
  if (bits_ == 0) return;
  encoder_.ForBoth([&](VkCommandBuffer commands) {
    driver_.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pages_.back().pool,
                              pages_.back().first + query);
  });
}

void Stopwatch::CopyResults(VkCommandBuffer commands, std::span<const QueryPages::Page> to) const {
  for (std::uint32_t i = 0; i < pages_.size() && i * QueryPages::kQueries < stamps_; ++i) {
    driver_.CmdCopyQueryPoolResults(
        commands, pages_[i].pool, pages_[i].first,
        std::min(stamps_ - i * QueryPages::kQueries, QueryPages::kQueries), to[i].results->handle(),
        to[i].first * kResultBytes, kResultBytes,
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  }
}

std::vector<double> Stopwatch::Seconds(std::span<const QueryPages::Page> results) const {
  std::vector<double> seconds(stamps_ / 2);
  for (std::size_t dispatch = 0; bits_ != 0 && dispatch < seconds.size(); ++dispatch) {
    const QueryPages::Page& page = results[2 * dispatch / QueryPages::kQueries];
    const std::size_t query = page.first + 2 * dispatch % QueryPages::kQueries;
    std::uint64_t stamps[2];
    std::memcpy(stamps, &page.results->bytes()[query * kResultBytes], sizeof stamps);
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits_);
    const std::uint64_t ticks = (stamps[1] - stamps[0]) & mask;
    if (ticks <= mask / 2)  // Stamps may come out of order.
      seconds[dispatch] =
          static_cast<double>(ticks) * driver_.properties.limits.timestampPeriod * 1e-9;
  }
  return seconds;
}

}  // namespace coopt::layer
