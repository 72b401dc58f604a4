#include "tools/layer/record/recorder.hpp"

#include <algorithm>
#include <utility>

#include "src/io/module.hpp"

namespace coopt::layer {

Recorder::Recorder(const Driver& below, RecordedDevice device, const Settings& settings)
    : driver(below),
      device_(std::move(device)),
      log_(settings),
      folder_(settings.record_folder, settings.record_bytes) {}

Recorder::~Recorder() {
  Do([&] { Collect(); });
}

void Recorder::Do(const std::function<void()>& work) noexcept {
  const std::scoped_lock lock(mutex_);
  try {
    work();
  } catch (const std::exception& error) {
    if (std::exchange(has_warned_, true)) return;
    log_.Write(LogLevel::kWarnings, "the recording will be incomplete: ", error.what());
  }
}

void Recorder::AddKernel(Object pipeline, const Request& request, Object module, const char* name) {
  const auto made = std::make_shared<Kernel>(request);
  Pipeline added = {kernels_.try_emplace(made->description().name, made).first->second};
  if (module_names_.contains(module)) added.name = module_names_.at(module);
  if (name != nullptr) added.name = name;
  pipelines_[pipeline] = std::make_shared<Pipeline>(std::move(added));
}

void Recorder::SetName(Object object, const char* name) {
  const std::string text = name != nullptr ? name : "";
  if (object.first == VK_OBJECT_TYPE_SHADER_MODULE) module_names_[object] = text;
  if (pipelines_.contains(object)) pipelines_.at(object)->name = text;
}

void Recorder::Forget(Object object) {
  pipelines_.erase(object);
  module_names_.erase(object);
}

void Recorder::AddCommands(VkCommandBuffer handle, VkCommandPool pool) {
  commands_[handle] = {.pool = pool};
}

void Recorder::Reset(VkCommandBuffer handle) {
  if (pending_.contains(handle)) Collect();
  pending_.erase(handle);
  Commands& commands = commands_.at(handle);
  commands = {.pool = commands.pool};
}

void Recorder::Remove(VkCommandBuffer handle) {
  if (handle == VK_NULL_HANDLE) return;
  Reset(handle);
  commands_.erase(handle);
}

std::vector<VkCommandBuffer> Recorder::CommandsOf(VkCommandPool pool) const {
  std::vector<VkCommandBuffer> handles;
  for (const auto& [handle, commands] : commands_) {
    if (commands.pool == pool) handles.push_back(handle);
  }
  return handles;
}

void Recorder::BindPipeline(VkCommandBuffer handle, Object pipeline) {
  std::shared_ptr<Pipeline>& known = pipelines_[pipeline];
  if (!known) known = std::make_shared<Pipeline>();
  BindingsOf(handle).pipeline = known;
}

void Recorder::BeforeDispatch(VkCommandBuffer handle, const DispatchCall& call) {
  Commands& commands = commands_.at(handle);
  const Bindings& bindings = commands.bindings;
  const VkCommandPoolCreateInfo& pool = pools_.at(commands.pool);
  const bool is_empty = call.indirect == VK_NULL_HANDLE && std::ranges::count(call.groups, 0U) != 0;
  if (is_empty || !bindings.pipeline || (pool.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0)
    return;

  Entry entry = {bindings.pipeline};
  if (Kernel* kernel = entry.pipeline->kernel.get()) {
    Dispatch dispatch = kernel->Resolve(call, bindings.sets, bindings.push, buffers);
    entry.launch = &kernel->LaunchOf(dispatch);
    if (entry.launch->WantsCopyIn(handle)) {
      entry.copy = PlanCopy(handle, *kernel, *entry.launch, std::move(dispatch));
    }
  }
  if (!commands.stopwatch) {
    commands.stopwatch = std::make_unique<Stopwatch>(
        driver, pages_, handle, device_.families.at(pool.queueFamilyIndex).timestampValidBits);
  }
  commands.stopwatch->Reserve();
  const Entry& added = commands.entries.emplace_back(std::move(entry));
  if (added.copy) added.copy->snapshot.CopyBefore(driver, handle);
  commands.stopwatch->Stamp();
  commands.is_in_dispatch = true;
}

void Recorder::AfterDispatch(VkCommandBuffer handle) {
  Commands& commands = commands_.at(handle);
  if (!std::exchange(commands.is_in_dispatch, false)) return;
  commands.stopwatch->Stamp();
  if (const auto& copy = commands.entries.back().copy) copy->snapshot.CopyAfter(driver, handle);
}

// Null if there is no room for it now. A later dispatch may find some.
std::shared_ptr<Kernel::Copy> Recorder::PlanCopy(VkCommandBuffer handle, Kernel& kernel,
                                                 Kernel::Launch& launch, Dispatch dispatch) {
  auto copy = std::make_shared<Kernel::Copy>(Kernel::Copy{
      {kernel.module(), std::move(dispatch), BindingsOf(handle).sets, buffers, folder_.limit()},
      handle});
  if (copy->snapshot.bytes() > folder_.limit()) {
    launch.obstacle = folder_.LimitMessage();
    return nullptr;
  }
  // A copy's memory lasts as long as its command buffer, which may be submitted again.
  std::erase_if(copies_, [](const auto& each) { return each.expired(); });
  std::uint64_t held = copy->snapshot.HostBytes();
  for (const auto& other : copies_) held += other.lock()->snapshot.HostBytes();
  if (!copies_.empty() && held > driver.RoomForCopies()) {
    launch.obstacle = "the copies of other dispatches took half of the host's memory at the time";
    return nullptr;
  }
  ++launch.attempts;
  try {
    copy->snapshot.Allocate(driver);
  } catch (const std::runtime_error& error) {
    launch.obstacle = error.what();
    return nullptr;
  }
  launch.copies.push_back(copy);
  copies_.push_back(copy);
  return copy;
}

void Recorder::Execute(VkCommandBuffer handle, std::span<const VkCommandBuffer> secondaries) {
  std::vector<VkCommandBuffer>& all = commands_.at(handle).secondaries;
  all.insert(all.end(), secondaries.begin(), secondaries.end());
}

void Recorder::End(VkCommandBuffer handle) {
  if (const auto& stopwatch = commands_.at(handle).stopwatch) stopwatch->Finish();
}

void Recorder::Submit(std::span<const VkCommandBuffer> handles) {
  Collect();
  for (VkCommandBuffer handle : handles) Count(handle);
  Flush();
}

// Dispatches count from their submission, so that one which takes the device down is listed too.
void Recorder::Count(VkCommandBuffer handle) {
  Commands& commands = commands_.at(handle);
  for (VkCommandBuffer secondary : commands.secondaries) Count(secondary);
  if (!commands.stopwatch) return;
  if (pending_[handle]++ == 0) commands.stopwatch->Rewind();
  for (const auto& [pipeline, launch, copy] : commands.entries) {
    ++UsageOf(*pipeline, launch).dispatches;
    if (!copy) continue;
    copy->is_submitted = true;
    copy->snapshot.CheckDescriptors();
  }
}

void Recorder::Collect() {
  for (auto at = pending_.begin(); at != pending_.end();) {
    const auto [handle, runs] = *at;
    Commands& commands = commands_.at(handle);
    const bool has_run = commands.stopwatch->HasRun();
    at = has_run ? pending_.erase(at) : std::next(at);
    if (has_run) Collect(commands, runs);
  }
  Flush();
}

void Recorder::Collect(Commands& commands, std::uint32_t runs) {
  const double tick = device_.properties.limits.timestampPeriod * 1e-9;
  for (std::size_t i = 0; i < commands.entries.size(); ++i) {
    const Entry& entry = commands.entries[i];
    AddTime(entry, tick * static_cast<double>(commands.stopwatch->Ticks(i)), runs);
    if (entry.copy && !entry.launch->is_settled) Save(entry);
  }
}

void Recorder::AddTime(const Entry& entry, double seconds, std::uint32_t runs) {
  Pipeline& pipeline = *entry.pipeline;
  UsageOf(pipeline, entry.launch).seconds += seconds * runs;
  // A CPU driver compiles during the first dispatch, which then counts as no longer than the
  // second.
  if (device_.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return;
  if (++pipeline.samples == 1) {
    pipeline.first_launch = entry.launch;
    pipeline.first_seconds = seconds;
  } else if (pipeline.samples == 2) {
    UsageOf(pipeline, pipeline.first_launch).seconds -=
        std::max(0.0, pipeline.first_seconds - seconds);
  }
}

void Recorder::Save(const Entry& entry) {
  const Kernel& kernel = *entry.pipeline->kernel;
  Kernel::Launch& launch = *entry.launch;
  const std::string file = launch.name + ".json";
  entry.copy->is_submitted = false;
  try {
    if (!folder_.Has(file)) {
      const auto workload = entry.copy->snapshot.Describe(
          WorkloadOf(kernel.words(), kernel.description()), buffers, folder_);
      if (workload) folder_.Write(file, FormatWorkload(*workload));
    }
    launch.is_settled = folder_.Has(file);
    launch.obstacle = launch.is_settled ? "" : "its indirect group counts were 0";
  } catch (const std::runtime_error& error) {
    launch.is_settled = true;
    launch.obstacle = error.what();
  }
  NewsOf(*entry.pipeline, launch);
}

runner::RecordedLaunch& Recorder::NewsOf(const Pipeline& pipeline, const Kernel::Launch& launch) {
  const runner::RecordedKernel& description = pipeline.kernel->description();
  runner::RecordedKernel& kernel =
      news_.kernels.try_emplace(description.name, description).first->second;
  if (!pipeline.name.empty()) kernel.label = pipeline.name;
  runner::RecordedLaunch& news = kernel.launches[launch.name];
  news.has_workload = launch.is_settled && launch.obstacle.empty();
  news.obstacle = launch.obstacle;
  return news;
}

runner::Usage& Recorder::UsageOf(const Pipeline& pipeline, const Kernel::Launch* launch) {
  return launch != nullptr ? NewsOf(pipeline, *launch).usage : news_.others;
}

void Recorder::Flush() {
  if (news_.kernels.empty() && news_.others.dispatches == 0 && news_.others.seconds == 0) return;
  for (const auto& [name, news] : news_.kernels) {
    if (written_.contains(name)) continue;
    folder_.Write(name + ".spv", io::AsBytes(kernels_.at(name)->words()));
    written_.insert(name);
  }
  folder_.Append(std::exchange(news_, {}));
}

}  // namespace coopt::layer
