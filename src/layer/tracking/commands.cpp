#include "src/layer/tracking/commands.hpp"

#include <algorithm>
#include <deque>

#include "src/layer/chain.hpp"

namespace coopt::layer {
namespace {

template <auto kFunction>
struct Repeated {
  static PFN_vkVoidFunction Hook() { return nullptr; }
};

template <typename... Arguments,
          void (*VkuDeviceDispatchTable::*kFunction)(VkCommandBuffer, Arguments...)>
struct Repeated<kFunction> {
  static VKAPI_ATTR void VKAPI_CALL Call(VkCommandBuffer commands, Arguments... arguments) {
    Encode<kFunction>(*Trackers().Find(KeyOf(commands)), commands, arguments...);
  }
  static PFN_vkVoidFunction Hook() { return reinterpret_cast<PFN_vkVoidFunction>(Call); }
};

// Our command buffer goes into the program's own batch, so that it has run by the time that the
// program learns of that batch's end.
VkResult SubmitVersion2(PFN_vkQueueSubmit2 Driver::* next, VkQueue queue,
                        std::span<const VkSubmitInfo2> given, VkFence fence) {
  const auto tracker = Trackers().Find(KeyOf(queue));
  std::vector<VkSubmitInfo2> batches(given.begin(), given.end());
  std::deque<std::vector<VkCommandBufferSubmitInfo>> lists;
  std::vector<VkCommandBuffer> added;
  for (VkSubmitInfo2& batch : batches) {
    tracker->Do([&] {
      auto& list = lists.emplace_back(batch.pCommandBufferInfos,
                                      batch.pCommandBufferInfos + batch.commandBufferInfoCount);
      std::vector<VkCommandBuffer> handles;
      handles.reserve(list.size());
      for (const auto& info : list) handles.push_back(info.commandBuffer);
      VkCommandBuffer last = tracker->PrepareBatch(handles);
      if (last == VK_NULL_HANDLE) return;
      added.push_back(last);
      for (std::size_t i = 0; i < list.size(); ++i) list[i].commandBuffer = handles[i];
      list.push_back(
          {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, last, list.back().deviceMask});
      batch.pCommandBufferInfos = list.data();
      ++batch.commandBufferInfoCount;
    });
  }
  const VkResult result = (tracker->driver.*next)(queue, static_cast<std::uint32_t>(batches.size()),
                                                  batches.data(), fence);
  if (result == VK_SUCCESS) tracker->Do([&] { tracker->AfterSubmit(queue, added); });
  return result;
}

}  // namespace

std::optional<PFN_vkVoidFunction> EncodingHook(std::string_view name) {
#define COMMAND(member) {"vk" #member, Repeated<&VkuDeviceDispatchTable::member>::Hook()},
  static const std::pair<std::string_view, PFN_vkVoidFunction> kCommands[] = {
#include "commands.inc"
  };
  const auto* found =
      std::ranges::find(kCommands, name, [](const auto& each) { return each.first; });
  return found != std::end(kCommands) ? std::optional(found->second) : std::nullopt;
}

void CmdExecuteCommands(VkCommandBuffer commands, std::uint32_t count,
                        const VkCommandBuffer* secondaries) {
  const auto tracker = Trackers().Find(KeyOf(commands));
  std::vector<VkCommandBuffer> chosen;
  tracker->Do([&] { chosen = tracker->Execute(commands, {secondaries, count}); });
  tracker->driver.CmdExecuteCommands(commands, count, chosen.empty() ? secondaries : chosen.data());
}

VkResult QueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* given, VkFence fence) {
  const auto tracker = Trackers().Find(KeyOf(queue));
  std::vector<VkSubmitInfo> batches;
  std::deque<std::vector<VkCommandBuffer>> lists;
  std::vector<VkCommandBuffer> added;
  for (const VkSubmitInfo& batch : std::span(given, count)) {
    batches.push_back(batch);
    tracker->Do([&] {
      auto& list = lists.emplace_back(batch.pCommandBuffers,
                                      batch.pCommandBuffers + batch.commandBufferCount);
      VkCommandBuffer last = tracker->PrepareBatch(list);
      if (last == VK_NULL_HANDLE) return;
      added.push_back(last);
      list.push_back(last);
      batches.back().pCommandBuffers = list.data();
      // That structure has a mask for each command buffer, so ours needs a batch of its own.
      if (vku::FindStructInPNextChain<VkDeviceGroupSubmitInfo>(batch.pNext))
        batches.push_back(
            {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .pCommandBuffers = &list.back()});
      ++batches.back().commandBufferCount;
    });
  }
  const VkResult result = tracker->driver.QueueSubmit(
      queue, static_cast<std::uint32_t>(batches.size()), batches.data(), fence);
  if (result == VK_SUCCESS) tracker->Do([&] { tracker->AfterSubmit(queue, added); });
  return result;
}

VkResult QueueSubmit2(VkQueue queue, std::uint32_t count, const VkSubmitInfo2* batches,
                      VkFence fence) {
  return SubmitVersion2(&Driver::QueueSubmit2, queue, {batches, count}, fence);
}

VkResult QueueSubmit2KHR(VkQueue queue, std::uint32_t count, const VkSubmitInfo2* batches,
                         VkFence fence) {
  return SubmitVersion2(&Driver::QueueSubmit2KHR, queue, {batches, count}, fence);
}

}  // namespace coopt::layer
