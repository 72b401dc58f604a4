#include "src/layer/timing/timer.hpp"

namespace coopt::layer {

void DispatchTimer::Reserve(VkCommandBuffer commands, std::uint32_t queue_family) {
  const std::uint32_t bits = driver_.families.at(queue_family).timestampValidBits;
  stopwatches_.try_emplace(commands, driver_, pages_, commands, bits).first->second.Reserve();
}

void DispatchTimer::End(VkCommandBuffer commands) {
  if (stopwatches_.contains(commands)) stopwatches_.at(commands).Finish();
}

void DispatchTimer::Submit(VkCommandBuffer commands) {
  if (stopwatches_.contains(commands) && pending_[commands]++ == 0)
    stopwatches_.at(commands).Rewind();
}

std::vector<DispatchTimer::Finished> DispatchTimer::TakeFinished() {
  const double tick = driver_.properties.limits.timestampPeriod * 1e-9;
  std::vector<Finished> all;
  for (const auto& [commands, runs] : pending_) {
    const Stopwatch& stopwatch = stopwatches_.at(commands);
    if (!stopwatch.HasRun()) continue;
    Finished& finished = all.emplace_back(Finished{commands, runs});
    for (std::size_t i = 0; i < stopwatch.dispatches(); ++i)
      finished.seconds.push_back(tick * static_cast<double>(stopwatch.Ticks(i)));
  }
  for (const Finished& finished : all) pending_.erase(finished.commands);
  return all;
}

void DispatchTimer::Forget(VkCommandBuffer commands) {
  pending_.erase(commands);
  stopwatches_.erase(commands);
}

}  // namespace coopt::layer
