#include "src/layer/timing/timer.hpp"

#include <algorithm>
#include <utility>

namespace coopt::layer {

DispatchTimer::~DispatchTimer() {
  // The program has waited for its own work, but not for our fences.
  if (!busy_.empty()) driver_.DeviceWaitIdle(driver_.device);
  free_.splice(free_.end(), busy_);
  for (const auto& [family, pool] : pools_)
    driver_.DestroyCommandPool(driver_.device, pool, nullptr);
  for (const Ending& ending : free_) {
    driver_.DestroyEvent(driver_.device, ending.event, nullptr);
    driver_.DestroyFence(driver_.device, ending.fence, nullptr);
  }
}

void DispatchTimer::Reserve(const Encoder& encoder) {
  if (!stopwatches_.contains(encoder.own))
    stopwatches_[encoder.own] = std::make_shared<Stopwatch>(driver_, pages_, encoder);
  stopwatches_.at(encoder.own)->Reserve();
}

void DispatchTimer::AddFreeEnding(std::uint32_t queue_family) {
  VkCommandPool& pool = pools_[queue_family];
  const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                             VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                             queue_family};
  const VkEventCreateInfo event_info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
  const VkFenceCreateInfo fence_info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  if (pool == VK_NULL_HANDLE)
    Require(driver_.CreateCommandPool(driver_.device, &pool_info, nullptr, &pool),
            "create a command pool");
  // It has no family, and so no use, until it is whole.
  Ending& ending = free_.emplace_front(
      Ending{VK_QUEUE_FAMILY_IGNORED, driver_.Allocate(pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY)});
  Require(driver_.CreateEvent(driver_.device, &event_info, nullptr, &ending.event),
          "create an event");
  Require(driver_.CreateFence(driver_.device, &fence_info, nullptr, &ending.fence),
          "create a fence");
  ending.queue_family = queue_family;
}

VkCommandBuffer DispatchTimer::Submit(
    const std::vector<std::pair<VkCommandBuffer, Listener>>& runs) {
  if (runs.empty()) return VK_NULL_HANDLE;
  const std::uint32_t family = stopwatches_.at(runs[0].first)->queue_family();
  const auto find_free = [&] { return std::ranges::find(free_, family, &Ending::queue_family); };
  if (find_free() == free_.end()) AddFreeEnding(family);
  busy_.splice(busy_.end(), free_, find_free());
  Ending& ending = busy_.back();

  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  Require(driver_.BeginCommandBuffer(ending.commands, &begin), "begin a command buffer");
  driver_.Barrier(ending.commands);
  for (const auto& [commands, listener] : runs) {
    TimedRun& run = ending.runs.emplace_back(TimedRun{stopwatches_.at(commands), listener});
    while (run.results.size() < run.stopwatch->page_count())
      run.results.push_back(ending.pages.emplace_back(pages_.Take()));
    run.stopwatch->CopyResults(ending.commands, run.results);
  }
  driver_.Barrier(ending.commands);
  driver_.CmdSetEvent(ending.commands, ending.event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  Require(driver_.EndCommandBuffer(ending.commands), "end a command buffer");
  return ending.commands;
}

void DispatchTimer::AfterSubmit(VkQueue queue, std::span<const VkCommandBuffer> endings) {
  for (VkCommandBuffer commands : endings) {
    Ending& ending = *std::ranges::find(busy_.rbegin(), busy_.rend(), commands, &Ending::commands);
    Require(driver_.QueueSubmit(queue, 0, nullptr, ending.fence), "submit a fence");
    ending.is_submitted = true;
  }
}

void DispatchTimer::Poll() {
  for (auto next = busy_.begin(); next != busy_.end();) {
    const auto ending = next++;
    if (!ending->runs.empty()) {
      if (driver_.GetEventStatus(driver_.device, ending->event) != VK_EVENT_SET) continue;
      for (const TimedRun& run : std::exchange(ending->runs, {}))
        run.listener(run.stopwatch->Seconds(run.results));
    }
    if (!ending->is_submitted ||
        driver_.GetFenceStatus(driver_.device, ending->fence) != VK_SUCCESS)
      continue;
    driver_.ResetFences(driver_.device, 1, &ending->fence);
    driver_.ResetEvent(driver_.device, ending->event);
    for (const QueryPages::Page& page : std::exchange(ending->pages, {})) pages_.GiveBack(page);
    ending->is_submitted = false;
    free_.splice(free_.begin(), busy_, ending);
  }
}

}  // namespace coopt::layer
