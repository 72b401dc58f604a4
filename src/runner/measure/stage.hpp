// One launch on the device. It is restored and compared there, and the host reads only what
// differs.
#pragma once

#include "src/runner/measure/outputs.hpp"
#include "src/vulkan/kernel.hpp"

namespace coopt::runner {

class Stage {
 public:
  struct PipelineWithGrid : vulkan::Pipeline {
    using vulkan::Pipeline::Pipeline;
    std::optional<std::array<std::uint32_t, 3>> groups;  // In place of the launch's.
  };
  using Pipeline = std::shared_ptr<const PipelineWithGrid>;

  struct Check {
    Differences differences;  // From the expected outputs.
    bool repeatable = true;
    double first_run_seconds = 0;
  };

  // It and its functions throw OutOfMemory if the device has no room.
  Stage(vulkan::Device& device, vulkan::Scanner& scanner, Plan plan,
        std::optional<Tolerance> tolerance);

  const reflect::Launch& launch() const { return memory_.launch(); }
  std::uint64_t bytes() const;

  // Its first run gives the expected outputs. This comes before the rest.
  Check RunOriginal(const Pipeline& pipeline);
  Check Run(const Pipeline& pipeline);

  // Of the expected outputs.
  Differences Written();
  std::vector<Bytes> Expected();  // Without the margins.
  // Empty if the workload does not say what the program wrote.
  std::optional<bool> MatchesProgram();
  // How they differ from those of one run of `pipeline`.
  Differences ExpectedAgainst(const Pipeline& pipeline, const Tolerance& tolerance);

  // Returns whether the kernel feeds on its own output, which each sample then restores.
  bool PrepareSamples(const Pipeline& original);
  // The seconds of so many dispatches, one after another or each with cold caches.
  double Sample(const Pipeline& pipeline, std::uint32_t dispatches, bool is_cold);

  double LatestSeconds(const Pipeline& pipeline) const { return *bound_.at(pipeline).seconds; }

  // Drops all that it holds of pipelines.
  void ForgetPipelines() { bound_.clear(); }

 private:
  using Outputs = vulkan::Memory::Outputs;

  struct Bound {
    Bound(vulkan::Device& device, const Pipeline& pipeline, vulkan::Memory& memory)
        : kernel(device, pipeline, memory, pipeline->groups) {}

    vulkan::Kernel kernel;
    std::optional<double> seconds;  // Of its latest dispatch.
  };

  Bound& Bind(const Pipeline& pipeline);
  double RunOnce(const Pipeline& pipeline);
  Check Repeat(const Pipeline& pipeline, Check check, const Outputs& first);
  vulkan::Memory::Ranges Scan(const Outputs& outputs, bool margins);
  Differences Weigh(const Outputs& outputs, const vulkan::Memory::Ranges& ranges);
  void MarkChanged(const vulkan::Memory::Ranges& ranges);
  reflect::ByteRange AroundElements(std::size_t buffer, reflect::ByteRange range) const;

  vulkan::Device& device_;
  vulkan::Scanner& scanner_;
  const std::vector<BufferLabel> labels_;
  const std::optional<Tolerance> tolerance_;
  const vulkan::Memory::Ranges given_;  // Each buffer without its margins.
  vulkan::Memory memory_;
  std::map<Pipeline, Bound> bound_;
  Outputs expected_;
  vulkan::Memory::Ranges changed_;   // Since the last restore.
  vulkan::Memory::Ranges feedback_;  // Empty unless the kernel feeds on its own output.
};

}  // namespace coopt::runner
