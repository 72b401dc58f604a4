#include "src/layer/tracking/tracker.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "src/formats/recording.hpp"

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
    log_.Write(LogLevel::kWarnings, formats::kIncomplete, error.what());
  }
}

void Tracker::AddPipeline(Object pipeline, const Request& request, Object module,
                          const char* name) {
  const auto added = std::make_shared<TrackedPipeline>();
  added->is_shader_object = pipeline.first == VK_OBJECT_TYPE_SHADER_EXT;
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

void Tracker::AddCommands(VkCommandBuffer handle, const VkCommandBufferAllocateInfo& info) {
  commands_[handle] = {info.commandPool,
                       {.own = handle,
                        .queue_family = pools_.at(info.commandPool).queueFamilyIndex,
                        .is_primary = info.level == VK_COMMAND_BUFFER_LEVEL_PRIMARY}};
}

// The program holds the pool for us whenever it begins, resets or frees a command buffer.
void Tracker::Begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo& info) {
  Reset(handle);
  Commands& commands = commands_.at(handle);
  Encoder& encoder = commands.encoder;
  const bool runs_once =
      encoder.is_primary && (info.flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0;
  if (runs_once || !makes_twins_) return;
  VkCommandBuffer twin =
      driver.Allocate(commands.pool, encoder.is_primary ? VK_COMMAND_BUFFER_LEVEL_PRIMARY
                                                        : VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  Require(driver.BeginCommandBuffer(twin, &info), "begin a command buffer");
  encoder.twin = twin;
}

void Tracker::End(VkCommandBuffer handle) {
  Commands& commands = commands_.at(handle);
  if (commands.encoder.twin == VK_NULL_HANDLE) return;
  commands.is_twin_broken |=
      driver.EndCommandBuffer(commands.encoder.twin) != VK_SUCCESS || !makes_twins_;
}

void Tracker::Reset(VkCommandBuffer handle) {
  Commands& commands = commands_.at(handle);
  VkCommandBuffer twin = std::exchange(commands.encoder.twin, VK_NULL_HANDLE);
  if (twin != VK_NULL_HANDLE) driver.FreeCommandBuffers(driver.device, commands.pool, 1, &twin);
  commands = {commands.pool, commands.encoder};
  observer_->OnReset(handle);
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

const std::shared_ptr<TrackedPipeline>& Tracker::Known(Object pipeline) {
  std::shared_ptr<TrackedPipeline>& known = pipelines_[pipeline];
  if (!known) known = std::make_shared<TrackedPipeline>();
  return known;
}

void Tracker::BindPipeline(VkCommandBuffer handle, Object pipeline) {
  BindingsOf(handle).pipeline = Known(pipeline);
}

void Tracker::BeforeDispatch(VkCommandBuffer handle, const DispatchCall& call) {
  Commands& commands = commands_.at(handle);
  const Bindings& bindings = commands.bindings;
  const VkCommandPoolCreateInfo& pool = pools_.at(commands.pool);
  const bool is_empty = call.indirect == VK_NULL_HANDLE && std::ranges::count(call.groups, 0U) != 0;
  if (is_empty || !bindings.pipeline || (pool.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0)
    return;

  observer_->BeforeDispatch(commands.encoder, bindings, call);
  commands.is_in_dispatch = true;
}

void Tracker::AfterDispatch(VkCommandBuffer handle) {
  Commands& commands = commands_.at(handle);
  if (std::exchange(commands.is_in_dispatch, false)) observer_->AfterDispatch(commands.encoder);
}

// A secondary command buffer may belong to only one primary, so a twin executes twins alone.
std::vector<VkCommandBuffer> Tracker::Execute(VkCommandBuffer handle,
                                              std::span<const VkCommandBuffer> secondaries) {
  Commands& commands = commands_.at(handle);
  const bool has_twin = commands.encoder.twin != VK_NULL_HANDLE;
  std::vector<VkCommandBuffer> chosen;
  for (VkCommandBuffer each : secondaries) {
    const Commands& secondary = commands_.at(each);
    const bool can_swap = secondary.encoder.twin != VK_NULL_HANDLE && !secondary.is_twin_broken;
    const bool swaps = can_swap && (has_twin || WantsCopies(each));
    commands.is_twin_broken |= !can_swap;
    commands.secondaries.push_back({each, swaps});
    chosen.push_back(swaps ? secondary.encoder.twin : each);
  }
  if (!has_twin) return chosen;
  if (!commands.is_twin_broken)
    driver.CmdExecuteCommands(commands.encoder.twin, static_cast<std::uint32_t>(chosen.size()),
                              chosen.data());
  return {secondaries.begin(), secondaries.end()};
}

// `run.has_copies` comes in as whether the twin runs.
void Tracker::AddRuns(Run run, std::vector<Run>& runs) const {
  for (std::vector<Run> pending = {run}; !pending.empty();) {
    const auto [handle, is_twin] = pending.back();
    pending.pop_back();
    const Commands& commands = commands_.at(handle);
    const bool has_copies = is_twin || commands.encoder.twin == VK_NULL_HANDLE;
    runs.push_back({handle, has_copies});
    for (const auto& [secondary, swaps] : std::views::reverse(commands.secondaries))
      pending.push_back({secondary, has_copies && swaps});
  }
}

bool Tracker::WantsCopies(VkCommandBuffer handle) const {
  std::vector<Run> runs;
  AddRuns({handle, true}, runs);
  return std::ranges::any_of(
      runs, [&](const Run& run) { return observer_->WantsCopiesOf(run.commands); });
}

VkCommandBuffer Tracker::PrepareBatch(std::span<VkCommandBuffer> handles) {
  std::vector<Run> runs;
  for (VkCommandBuffer& handle : handles) {
    const Commands& commands = commands_.at(handle);
    VkCommandBuffer twin = commands.encoder.twin;
    const bool swaps = twin != VK_NULL_HANDLE && !commands.is_twin_broken &&
                       std::ranges::count(handles, twin) == 0 && WantsCopies(handle);
    AddRuns({handle, swaps}, runs);
    if (swaps) handle = twin;
  }
  return observer_->OnBatch(runs);
}

}  // namespace coopt::layer
