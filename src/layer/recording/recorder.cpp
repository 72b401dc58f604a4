#include "src/layer/recording/recorder.hpp"

#include <algorithm>
#include <utility>

#include "src/io/module.hpp"

namespace coopt::layer {

Recorder::Recorder(const Driver& driver, const Buffers& buffers, const Settings& settings)
    : driver_(driver), buffers_(buffers), folder_(settings.record_folder, settings.record_bytes) {}

Recorder::History& Recorder::HistoryOf(TrackedPipeline& pipeline) {
  if (!pipeline.observed) pipeline.observed = std::make_shared<History>();
  return *static_cast<History*>(pipeline.observed.get());
}

void Recorder::OnPipeline(TrackedPipeline& pipeline, const Request& request) {
  const auto made = std::make_shared<Kernel>(request);
  HistoryOf(pipeline).kernel = kernels_.try_emplace(made->description().name, made).first->second;
}

void Recorder::BeforeDispatch(VkCommandBuffer commands, std::uint32_t queue_family,
                              const Bindings& bindings, const DispatchCall& call) {
  Entry entry = {bindings.pipeline};
  if (Kernel* kernel = HistoryOf(*entry.pipeline).kernel.get()) {
    Dispatch dispatch = kernel->Resolve(call, bindings.sets, bindings.push, buffers_);
    entry.launch = &kernel->LaunchOf(dispatch);
    if (entry.launch->WantsCopyIn(commands))
      entry.copy =
          copier_.Plan(commands, *kernel, *entry.launch, std::move(dispatch), bindings.sets);
  }
  timer_.Reserve(commands, queue_family);
  const Entry& added = dispatches_[commands].emplace_back(std::move(entry));
  if (added.copy) added.copy->snapshot.CopyBefore(driver_, commands);
  timer_.Stamp(commands);
}

void Recorder::AfterDispatch(VkCommandBuffer commands) {
  timer_.Stamp(commands);
  if (const auto& copy = dispatches_.at(commands).back().copy)
    copy->snapshot.CopyAfter(driver_, commands);
}

// Dispatches count from their submission, so that one which takes the device down is listed too.
void Recorder::OnSubmit(std::span<const VkCommandBuffer> all) {
  Poll();
  for (VkCommandBuffer commands : all) {
    timer_.Submit(commands);
    for (const auto& [pipeline, launch, copy] : dispatches_[commands]) {
      ++UsageOf(*pipeline, launch).dispatches;
      if (!copy) continue;
      copy->is_submitted = true;
      copy->snapshot.CheckDescriptors();
    }
  }
  Flush();
}

void Recorder::OnReset(VkCommandBuffer commands) {
  if (timer_.IsPending(commands)) Poll();
  timer_.Forget(commands);
  dispatches_.erase(commands);
}

void Recorder::Poll() {
  for (const auto& [commands, runs, seconds] : timer_.TakeFinished()) {
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      const Entry& entry = dispatches_.at(commands).at(i);
      AddTime(entry, seconds[i], runs);
      if (!entry.copy || entry.launch->is_settled) continue;
      copier_.Save(*HistoryOf(*entry.pipeline).kernel, *entry.launch, *entry.copy);
      NewsOf(*entry.pipeline, *entry.launch);
    }
  }
  Flush();
}

void Recorder::AddTime(const Entry& entry, double seconds, std::uint32_t runs) {
  TrackedPipeline& pipeline = *entry.pipeline;
  History& history = HistoryOf(pipeline);
  UsageOf(pipeline, entry.launch).seconds += seconds * runs;
  // A CPU driver compiles during the first dispatch, which then counts as no longer than the
  // second.
  if (driver_.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return;
  if (++history.samples == 1) {
    history.first_launch = entry.launch;
    history.first_seconds = seconds;
  } else if (history.samples == 2) {
    UsageOf(pipeline, history.first_launch).seconds -=
        std::max(0.0, history.first_seconds - seconds);
  }
}

formats::RecordedLaunch& Recorder::NewsOf(TrackedPipeline& pipeline, const Kernel::Launch& launch) {
  const formats::RecordedKernel& description = HistoryOf(pipeline).kernel->description();
  formats::RecordedKernel& kernel =
      news_.kernels.try_emplace(description.name, description).first->second;
  if (!pipeline.name.empty()) kernel.label = pipeline.name;
  formats::RecordedLaunch& news = kernel.launches[launch.name];
  news.has_workload = launch.is_settled && launch.obstacle.empty();
  news.obstacle = launch.obstacle;
  return news;
}

formats::Usage& Recorder::UsageOf(TrackedPipeline& pipeline, const Kernel::Launch* launch) {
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
