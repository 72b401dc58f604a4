#include "src/layer/tracking/tracker.hpp"

#include <algorithm>
#include <utility>

namespace coopt::layer {

Tracker::~Tracker() {
  if (observer_) Do([&] { Poll(); });
}

void Tracker::Do(const std::function<void()>& work) noexcept {
  const std::scoped_lock lock(mutex_);
  try {
    work();
  } catch (const std::exception& error) {
    if (std::exchange(has_warned_, true)) return;
    log_.Write(LogLevel::kWarnings, "the recording will be incomplete: ", error.what());
  }
}

void Tracker::AddPipeline(Object pipeline, const Request& request, Object module,
                          const char* name) {
  const auto added = std::make_shared<TrackedPipeline>();
  if (module_names_.contains(module)) added->name = module_names_.at(module);
  if (name != nullptr) added->name = name;
  observer_->OnPipeline(*added, request);
  pipelines_[pipeline] = added;
}

void Tracker::SetName(Object object, const char* name) {
  const std::string text = name != nullptr ? name : "";
  if (object.first == VK_OBJECT_TYPE_SHADER_MODULE) module_names_[object] = text;
  if (pipelines_.contains(object)) pipelines_.at(object)->name = text;
}

void Tracker::Forget(Object object) {
  pipelines_.erase(object);
  module_names_.erase(object);
}

void Tracker::AddCommands(VkCommandBuffer handle, VkCommandPool pool) {
  commands_[handle] = {.pool = pool};
}

void Tracker::Reset(VkCommandBuffer handle) {
  observer_->OnReset(handle);
  Commands& commands = commands_.at(handle);
  commands = {.pool = commands.pool};
}

void Tracker::Remove(VkCommandBuffer handle) {
  if (handle == VK_NULL_HANDLE) return;
  Reset(handle);
  commands_.erase(handle);
}

std::vector<VkCommandBuffer> Tracker::CommandsOf(VkCommandPool pool) const {
  std::vector<VkCommandBuffer> handles;
  for (const auto& [handle, commands] : commands_) {
    if (commands.pool == pool) handles.push_back(handle);
  }
  return handles;
}

void Tracker::BindPipeline(VkCommandBuffer handle, Object pipeline) {
  std::shared_ptr<TrackedPipeline>& known = pipelines_[pipeline];
  if (!known) known = std::make_shared<TrackedPipeline>();
  BindingsOf(handle).pipeline = known;
}

void Tracker::BeforeDispatch(VkCommandBuffer handle, const DispatchCall& call) {
  Commands& commands = commands_.at(handle);
  const Bindings& bindings = commands.bindings;
  const VkCommandPoolCreateInfo& pool = pools_.at(commands.pool);
  const bool is_empty = call.indirect == VK_NULL_HANDLE && std::ranges::count(call.groups, 0U) != 0;
  if (is_empty || !bindings.pipeline || (pool.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0)
    return;

  observer_->BeforeDispatch(handle, pool.queueFamilyIndex, bindings, call);
  commands.is_in_dispatch = true;
}

void Tracker::AfterDispatch(VkCommandBuffer handle) {
  if (std::exchange(commands_.at(handle).is_in_dispatch, false)) observer_->AfterDispatch(handle);
}

void Tracker::Execute(VkCommandBuffer handle, std::span<const VkCommandBuffer> secondaries) {
  std::vector<VkCommandBuffer>& all = commands_.at(handle).secondaries;
  all.insert(all.end(), secondaries.begin(), secondaries.end());
}

void Tracker::Submit(std::vector<VkCommandBuffer> handles) {
  for (std::size_t i = 0; i < handles.size(); ++i) {
    const std::vector<VkCommandBuffer>& more = commands_.at(handles[i]).secondaries;
    handles.insert(handles.end(), more.begin(), more.end());
  }
  observer_->OnSubmit(handles);
}

}  // namespace coopt::layer
