#include "src/layer/timing/totals.hpp"

#include <utility>

namespace coopt::layer {

void Totals::BeforeDispatch(const Encoder& encoder, const Bindings& bindings,
                            const DispatchCall& call) {
  std::shared_ptr<void>& compile_time = bindings.pipeline->observed;
  if (!compile_time) compile_time = std::make_shared<CompileTime>();
  timer_.Reserve(encoder);
  if (!dispatches_.contains(encoder.own)) dispatches_[encoder.own] = std::make_shared<Dispatches>();
  dispatches_.at(encoder.own)
      ->emplace_back(bindings.pipeline,
                     CompileTime::ArgumentsOf(driver_.properties.deviceType, call, bindings.push));
  timer_.Stamp(encoder);
}

VkCommandBuffer Totals::OnBatch(std::span<const Run> runs) {
  Poll();
  std::vector<std::pair<VkCommandBuffer, DispatchTimer::Listener>> timed;
  for (const Run& run : runs) {
    if (!dispatches_.contains(run.commands)) continue;
    timed.emplace_back(
        run.commands, [this, dispatches = dispatches_.at(run.commands)](const auto& seconds) {
          for (std::size_t i = 0; i < seconds.size(); ++i) {
            const auto& [pipeline, arguments] = dispatches->at(i);
            const double taken =
                seconds[i] -
                static_cast<CompileTime*>(pipeline->observed.get())->Refund(arguments, seconds[i]);
            news_.seconds += taken;
            if (pipeline->is_changed) news_.changed_seconds += taken;
          }
          news_.dispatches += seconds.size();
        });
  }
  return timer_.Submit(timed);
}

void Totals::OnReset(VkCommandBuffer commands) {
  timer_.Forget(commands);
  if (dispatches_.erase(commands) != 0) Poll();
}

void Totals::Poll() {
  timer_.Poll();
  if (news_.dispatches != 0) log_.Note(std::exchange(news_, {news_.kind}));
}

}  // namespace coopt::layer
