// Compares batch after batch of variants with one original, on a kernel's launches. Those stay on
// the device as far as it has room, and so do the pipelines.
#pragma once

#include "src/runner/measure/compare.hpp"
#include "src/runner/measure/gap.hpp"
#include "src/runner/measure/stage.hpp"
#include "src/runner/measure/stopwatch.hpp"

namespace coopt::runner {

class Rig {
 public:
  Rig(vulkan::Device& device, std::vector<WeightedWorkload> workloads, CompareOptions options);

  // The first variant is the same in each call, and no later batch needs other buffers than the
  // first. Outputs are compared on all launches that fit. The heaviest are timed for so many
  // seconds, and each counts by its share.
  Comparison Compare(const std::vector<Variant>& variants, double seconds);

  // The next comparison compiles and checks each variant again.
  void ForgetPipelines();

  // About what it took to compile the original, and what checking and timing it takes at least.
  double PipelineSeconds() const;

 private:
  struct Launch {
    WeightedWorkload given;
    std::unique_ptr<Stage> stage;
    bool is_inspected = false;
    bool is_pinned = false;  // It must stay on the device.
    std::string unfit;
    // For timing.
    double seconds = 0;  // Of a dispatch of the original.
    double weight = 0;
    std::uint32_t repeats = 1;
  };

  struct Compiled {
    Stage::Pipeline pipeline;
    VariantResult result;
    bool is_checked = false;
  };

  Stage::Pipeline Compile(const Variant& variant) const;
  Compiled& CompiledOf(std::size_t index);
  static void Note(const Stage::Check& check, VariantResult& result);

  // Calls `work` with the launch on the device, taking others off until it fits. Returns why it
  // does not, or nothing.
  std::string WithStage(Launch& launch, const std::function<void()>& work);
  bool DropOneBeside(const Launch& launch);
  void CheckOn(Launch& launch);
  void Inspect(Launch& launch);
  Gap FindGapInWork(Launch& launch);
  Outcome Decide(const Comparison& comparison) const;

  std::vector<Launch*> PinHeaviest(Comparison& comparison);
  void Time(Comparison& comparison, double seconds);

  vulkan::Device& device_;
  CompareOptions options_;
  vulkan::Scanner scanner_;
  std::vector<Launch> launches_;                                // The heaviest first.
  const std::vector<Variant>* variants_ = nullptr;              // Of the comparison under way.
  std::vector<reflect::ModuleInfo> modules_;                    // Of the first batch.
  std::map<std::pair<std::string, Words>, Compiled> compiled_;  // By name and code.
  std::optional<Compiled> original_;
  Stage::Pipeline control_, probe_;
  Gap gap_ = Gap::kWroteNothing;
  Comparison of_original_;  // What does not depend on the other variants.
  Stopwatch since_report_;
};

}  // namespace coopt::runner
