// Tells the runner how long a device's dispatches take in all. It adds no barrier between them.
#pragma once

#include <unordered_map>

#include "src/layer/timing/compile_time.hpp"
#include "src/layer/timing/timer.hpp"

namespace coopt::layer {

class Totals final : public DispatchObserver {
 public:
  Totals(const Driver& driver, const Settings& settings) : driver_(driver), log_(settings) {}

  void BeforeDispatch(const Encoder& encoder, const Bindings& bindings,
                      const DispatchCall& call) override;
  void AfterDispatch(const Encoder& encoder) override { timer_.Stamp(encoder); }
  VkCommandBuffer OnBatch(std::span<const Run> runs) override;
  void AfterSubmit(VkQueue queue, std::span<const VkCommandBuffer> added) override {
    timer_.AfterSubmit(queue, added);
  }
  void OnReset(VkCommandBuffer commands) override;
  void Poll() override;

 private:
  using Dispatches =
      std::vector<std::pair<std::shared_ptr<TrackedPipeline>, CompileTime::Arguments>>;

  const Driver& driver_;
  const Log log_;
  formats::LayerEvent news_ = {formats::LayerEvent::Kind::kDispatches};
  DispatchTimer timer_{driver_};
  std::unordered_map<VkCommandBuffer, std::shared_ptr<Dispatches>> dispatches_;
};

}  // namespace coopt::layer
