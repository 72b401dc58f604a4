#include "src/layer/switching/switcher.hpp"

#include <bit>

namespace coopt::layer {

Switcher::Switcher(VkDevice device, PFN_vkGetDeviceProcAddr next) : device_(device) {
  vkuInitDeviceDispatchTable(device, &driver, next);
}

void Switcher::Add(LaunchChoices choices) {
  const std::uint64_t handle = ObjectOf(choices.own).second;
  pipelines_[handle] = std::make_shared<const LaunchChoices>(std::move(choices));
}

void Switcher::Forget(Object pipeline) {
  const auto entry = pipelines_.extract(pipeline.second);
  if (!entry) return;
  for (VkPipeline made : entry.mapped()->made) driver.DestroyPipeline(device_, made, nullptr);
}

void Switcher::SetImported(VkDeviceMemory memory, bool is_imported) {
  if (is_imported) {
    imported_.insert(memory);
  } else {
    imported_.erase(memory);
  }
}

void Switcher::Reset(VkCommandBuffer commands) {
  states_.erase(commands);
  latest_ = {};
}

void Switcher::BindPipeline(VkCommandBuffer commands, Object pipeline) {
  const auto found = pipeline.first == VK_OBJECT_TYPE_PIPELINE ? pipelines_.find(pipeline.second)
                                                               : pipelines_.end();
  BindingsOf(commands).pipeline = found != pipelines_.end() ? found->second : nullptr;
}

bool Switcher::Place(const BoundSets& sets, std::span<const Profile::Binding> bindings) {
  placements_.clear();
  const Buffer* buffer = nullptr;
  VkDeviceMemory foreign = VK_NULL_HANDLE;
  for (const Profile::Binding& binding : bindings) {
    const auto [handle, offset, range] = sets.At({binding.set, binding.binding, binding.element});
    if (buffer == nullptr || buffer->handle != handle) buffer = buffers.Peek(handle);
    if (buffer == nullptr || buffer->memory_handle == VK_NULL_HANDLE || offset >= buffer->size ||
        sets.MayChange(binding.set))
      return false;
    if (!imported_.empty() && imported_.contains(buffer->memory_handle)) {
      if (foreign != VK_NULL_HANDLE && foreign != buffer->memory_handle) return false;
      foreign = buffer->memory_handle;
    }
    placements_.push_back({std::bit_cast<std::uint64_t>(buffer->memory_handle),
                           buffer->memory_offset + offset, std::min(range, buffer->size - offset)});
  }
  return true;
}

const LaunchChoices::Choice* Switcher::Choose(const State& state,
                                              const std::array<std::uint32_t, 3>& groups) {
  if (!state.pipeline || has_given_up_) return nullptr;
  const std::uint64_t call = state.pipeline->hash_call(groups, state.push);
  for (const LaunchChoices::Choice& choice : state.pipeline->choices) {
    const Profile::LaunchWinner& launch = choice.launch;
    if (launch.call == call && Place(state.sets, launch.bindings) &&
        formats::HashMemory(choice.seal, launch.bindings, placements_) == launch.memory)
      return &choice;
  }
  return nullptr;
}

}  // namespace coopt::layer
