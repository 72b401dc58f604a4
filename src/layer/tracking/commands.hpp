// The hooks that encode and submit commands, and so must know about twins.
#pragma once

#include <string_view>

#include "src/layer/tracking/hooks.hpp"

namespace coopt::layer {

// Adds the command to the command buffer, and to its twin if it has one.
template <auto kFunction>
void Encode(Tracker& tracker, VkCommandBuffer commands, auto... arguments) {
  VkCommandBuffer twin = VK_NULL_HANDLE;
  if (tracker.follows_data()) tracker.Do([&] { twin = tracker.TwinOf(commands); });
  (tracker.driver.*kFunction)(commands, arguments...);
  if (twin != VK_NULL_HANDLE) (tracker.driver.*kFunction)(twin, arguments...);
}

// One that does only that, for any vkCmd function of this build's headers. Empty for another name.
// It is null for the few that leave no command.
std::optional<PFN_vkVoidFunction> EncodingHook(std::string_view name);

VKAPI_ATTR void VKAPI_CALL CmdExecuteCommands(VkCommandBuffer commands, std::uint32_t count,
                                              const VkCommandBuffer* secondaries);
VKAPI_ATTR VkResult VKAPI_CALL QueueSubmit(VkQueue queue, std::uint32_t count,
                                           const VkSubmitInfo* given, VkFence fence);
VKAPI_ATTR VkResult VKAPI_CALL QueueSubmit2(VkQueue queue, std::uint32_t count,
                                            const VkSubmitInfo2* batches, VkFence fence);
VKAPI_ATTR VkResult VKAPI_CALL QueueSubmit2KHR(VkQueue queue, std::uint32_t count,
                                               const VkSubmitInfo2* batches, VkFence fence);

}  // namespace coopt::layer
