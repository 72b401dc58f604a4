// Records one VkDevice: it has each dispatch timed and some copied, and writes down what came of
// them whenever the program learns that work has finished.
#pragma once

#include "src/layer/recording/copier.hpp"
#include "src/layer/timing/compile_time.hpp"
#include "src/layer/timing/timer.hpp"
#include "src/layer/tracking/tracker.hpp"

namespace coopt::layer {

class Recorder final : public DispatchObserver {
 public:
  Recorder(const Driver& driver, const Buffers& buffers, const Settings& settings);

  void OnPipeline(TrackedPipeline& pipeline, const Request& request) override;
  void BeforeDispatch(const Encoder& encoder, const Bindings& bindings,
                      const DispatchCall& call) override;
  void AfterDispatch(const Encoder& encoder) override;
  bool WantsCopiesOf(VkCommandBuffer commands) const override;
  VkCommandBuffer OnBatch(std::span<const Run> runs) override;
  void AfterSubmit(VkQueue queue, std::span<const VkCommandBuffer> added) override {
    timer_.AfterSubmit(queue, added);
  }
  void OnReset(VkCommandBuffer commands) override;
  void Poll() override;

 private:
  // What a dispatch counts towards.
  struct Account {
    const Kernel::Launch* launch = nullptr;
    std::optional<std::uint64_t> call;
  };
  struct History {
    std::shared_ptr<Kernel> kernel;  // Null if the layer did not get its code.
    CompileTime compile_time;
    std::optional<Account> first;  // To be charged.
  };
  struct Entry {
    std::shared_ptr<TrackedPipeline> pipeline;
    Kernel::Launch* launch = nullptr;
    std::shared_ptr<Kernel::Copy> copy;
    std::optional<std::uint64_t> call;
    CompileTime::Arguments arguments;
  };

  using Encoded = std::vector<Entry>;  // The dispatches of one command buffer.

  static History& HistoryOf(TrackedPipeline& pipeline);
  static bool IsWanted(const Entry& entry) {
    return entry.copy && entry.launch->Wants(*entry.copy);
  }
  void OnFinished(const Encoded& encoded, bool has_copies, const std::vector<double>& seconds);
  void AddTime(const Entry& entry, double seconds);
  formats::RecordedLaunch& NewsOf(TrackedPipeline& pipeline, const Kernel::Launch& launch);
  void Charge(TrackedPipeline& pipeline, const Account& account, const formats::Usage& usage);
  void Flush();

  const Driver& driver_;
  const Buffers& buffers_;
  RecordingFolder folder_;
  Copier copier_{driver_, buffers_, folder_};
  formats::Recording news_;  // Since the last flush.
  std::map<std::string, std::shared_ptr<Kernel>> kernels_;
  std::set<std::string> written_;  // Kernels whose module is in the folder.
  std::unordered_map<VkCommandBuffer, std::shared_ptr<Encoded>> encoded_;
  DispatchTimer timer_{driver_};  // Last, as it may hold copies until its end.
};

}  // namespace coopt::layer
