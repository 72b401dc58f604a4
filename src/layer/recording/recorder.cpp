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

void Recorder::BeforeDispatch(const Encoder& encoder, const Bindings& bindings,
                              const DispatchCall& call) {
  Entry entry = {
      .pipeline = bindings.pipeline,
      .arguments = CompileTime::ArgumentsOf(driver_.properties.deviceType, call, bindings.push)};
  if (Kernel* kernel = HistoryOf(*entry.pipeline).kernel.get()) {
    Dispatch dispatch = kernel->Resolve(call, bindings.sets, bindings.push, buffers_);
    entry.launch = &kernel->LaunchOf(dispatch);
    if (!entry.pipeline->is_shader_object)
      entry.call = kernel->CallOf(dispatch, bindings.sets, *entry.launch);
    if (entry.launch->WantsCopyIn(encoder.own))
      entry.copy =
          copier_.Plan(encoder.own, *kernel, *entry.launch, std::move(dispatch), bindings.sets);
  }
  timer_.Reserve(encoder);
  if (!encoded_.contains(encoder.own)) encoded_[encoder.own] = std::make_shared<Encoded>();
  const Entry& added = encoded_.at(encoder.own)->emplace_back(std::move(entry));
  if (added.copy) added.copy->snapshot.CopyBefore(driver_, encoder.for_copies());
  // Otherwise a dispatch would be charged only for what outlasts the one before it.
  encoder.ForBoth([&](VkCommandBuffer commands) {
    driver_.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0,
                               nullptr);
  });
  timer_.Stamp(encoder);
}

void Recorder::AfterDispatch(const Encoder& encoder) {
  timer_.Stamp(encoder);
  if (const auto& copy = encoded_.at(encoder.own)->back().copy)
    copy->snapshot.CopyAfter(driver_, encoder.for_copies());
}

bool Recorder::WantsCopiesOf(VkCommandBuffer commands) const {
  const auto is_due = [](const Entry& entry) {
    return IsWanted(entry) && entry.copy->under_way == 0;
  };
  return encoded_.contains(commands) && std::ranges::any_of(*encoded_.at(commands), is_due);
}

// Dispatches count from their submission, so that one which takes the device down is listed too.
VkCommandBuffer Recorder::OnBatch(std::span<const Run> runs) {
  std::vector<std::pair<VkCommandBuffer, DispatchTimer::Listener>> timed;
  for (const Run& run : runs) {
    if (!encoded_.contains(run.commands)) continue;
    const std::shared_ptr<Encoded> encoded = encoded_.at(run.commands);
    for (const auto& [pipeline, launch, copy, call, arguments] : *encoded) {
      Charge(*pipeline, {launch, call}, {.dispatches = 1});
      if (!copy || !run.has_copies) continue;
      ++copy->under_way;
      copy->snapshot.CheckDescriptors();
    }
    timed.emplace_back(run.commands, [=, this](const auto& seconds) {
      OnFinished(*encoded, run.has_copies, seconds);
    });
  }
  Poll();
  return timer_.Submit(timed);
}

void Recorder::OnReset(VkCommandBuffer commands) {
  timer_.Forget(commands);
  if (encoded_.erase(commands) != 0) Poll();
}

void Recorder::Poll() {
  timer_.Poll();
  Flush();
}

void Recorder::OnFinished(const Encoded& encoded, bool has_copies,
                          const std::vector<double>& seconds) {
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    const Entry& entry = encoded.at(i);
    AddTime(entry, seconds[i]);
    // While another run is under way, it may be overwriting the copy.
    if (!entry.copy || !has_copies || --entry.copy->under_way != 0 || !IsWanted(entry)) continue;
    copier_.Save(*HistoryOf(*entry.pipeline).kernel, *entry.launch, *entry.copy);
    NewsOf(*entry.pipeline, *entry.launch);
  }
}

void Recorder::AddTime(const Entry& entry, double seconds) {
  TrackedPipeline& pipeline = *entry.pipeline;
  History& history = HistoryOf(pipeline);
  Charge(pipeline, {entry.launch, entry.call}, {.seconds = seconds});
  if (!history.first) history.first = {entry.launch, entry.call};
  if (const double refund = history.compile_time.Refund(entry.arguments, seconds); refund > 0)
    Charge(pipeline, *history.first, {.seconds = -refund});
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

void Recorder::Charge(TrackedPipeline& pipeline, const Account& account,
                      const formats::Usage& usage) {
  if (account.launch == nullptr) {
    news_.others += usage;
    return;
  }
  formats::RecordedLaunch& news = NewsOf(pipeline, *account.launch);
  news.usage += usage;
  if (account.call) news.calls[*account.call] += usage;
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
