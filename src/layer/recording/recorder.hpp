// Records one VkDevice: it has each dispatch timed and some copied, and writes down what came of
// them whenever the program learns that work has finished.
#pragma once

#include "src/layer/recording/copier.hpp"
#include "src/layer/timing/timer.hpp"
#include "src/layer/tracking/tracker.hpp"

namespace coopt::layer {

class Recorder final : public DispatchObserver {
 public:
  Recorder(const Driver& driver, const Buffers& buffers, const Settings& settings);

  void OnPipeline(TrackedPipeline& pipeline, const Request& request) override;
  void BeforeDispatch(VkCommandBuffer commands, std::uint32_t queue_family,
                      const Bindings& bindings, const DispatchCall& call) override;
  void AfterDispatch(VkCommandBuffer commands) override;
  void OnEnd(VkCommandBuffer commands) override { timer_.End(commands); }
  void OnSubmit(std::span<const VkCommandBuffer> all) override;
  void OnReset(VkCommandBuffer commands) override;
  void Poll() override;

 private:
  struct History {
    std::shared_ptr<Kernel> kernel;  // Null without matrices.
    std::uint64_t samples = 0;
    const Kernel::Launch* first_launch = nullptr;
    double first_seconds = 0;
  };
  struct Entry {
    std::shared_ptr<TrackedPipeline> pipeline;
    Kernel::Launch* launch = nullptr;
    std::shared_ptr<Kernel::Copy> copy;
  };

  static History& HistoryOf(TrackedPipeline& pipeline);
  void AddTime(const Entry& entry, double seconds, std::uint32_t runs);
  formats::RecordedLaunch& NewsOf(TrackedPipeline& pipeline, const Kernel::Launch& launch);
  formats::Usage& UsageOf(TrackedPipeline& pipeline, const Kernel::Launch* launch);
  void Flush();

  const Driver& driver_;
  const Buffers& buffers_;
  RecordingFolder folder_;
  DispatchTimer timer_{driver_};
  Copier copier_{driver_, buffers_, folder_};
  formats::Recording news_;  // Since the last flush.
  std::map<std::string, std::shared_ptr<Kernel>> kernels_;
  std::set<std::string> written_;  // Kernels whose module is in the folder.
  std::unordered_map<VkCommandBuffer, std::vector<Entry>> dispatches_;
};

}  // namespace coopt::layer
