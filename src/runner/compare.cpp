#include "src/runner/compare.hpp"

#include <algorithm>
#include <deque>

#include "coopt/coopt.hpp"
#include "src/vulkan/kernel.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::runner {
namespace {

constexpr int kRuns = 3;

Plan PlanFor(const vulkan::DeviceInfo& device, const std::vector<Variant>& variants,
             const Workload& workload) {
  std::vector<vulkan::ModuleInfo> modules;
  for (const Variant& variant : variants) {
    if (variant.words.empty()) continue;
    const vulkan::PipelineSettings settings = ResolveSettings(workload, variant.words);
    modules.push_back(vulkan::Reflect(WithoutUnusedCapabilities(variant.words, device),
                                      settings.spec, settings.entry_point));
    RequireSupport(device, modules.back(), settings.subgroup_size);
  }
  return MakePlan(workload, modules, device.max_buffer_size);
}

class Comparer {
 public:
  Comparer(vulkan::Device& device, const std::vector<Variant>& variants, const Workload& workload,
           const CompareOptions& options, Plan plan)
      : device_(device),
        variants_(variants),
        workload_(workload),
        options_(options),
        labels_(std::move(plan.labels)),
        memory_(device, std::move(plan.launch)) {}

  Comparison Run() {
    result_.operations = workload_.operations;
    for (const Variant& variant : variants_) Check(variant);
    result_.outcome = Decide();
    if (options_.timing.seconds > 0 && IsWorthTiming()) Time();
    return std::move(result_);
  }

 private:
  void Report(const std::string& step) const {
    if (options_.progress) options_.progress(step);
  }

  vulkan::Kernel& AddKernel(const Variant& variant) {
    return kernels_.emplace_back(device_, WithoutUnusedCapabilities(variant.words, device_.info()),
                                 ResolveSettings(workload_, variant.words), memory_);
  }

  Differences From(const std::vector<Bytes>& expected, const std::vector<Bytes>& actual) const {
    return FindDifferences(labels_, expected, actual, workload_.tolerance);
  }

  void Check(const Variant& variant) {
    if (variant.words.empty()) {
      result_.variants.push_back({.name = variant.name, .ran = false});
      return;
    }
    Report("running " + variant.name);
    const bool is_first = kernels_.empty();
    vulkan::Kernel& kernel = AddKernel(variant);
    VariantResult result = {.name = variant.name,
                            .identical = !is_first && variant.words == variants_[0].words,
                            .made_for = variant.made_for,
                            .counts = Count(variant.words),
                            .creation_seconds = kernel.pipeline().creation_seconds()};
    memory_.Reset();
    result.first_run_seconds = kernel.Dispatch();
    const std::vector<Bytes> outputs = memory_.Read();
    if (is_first) expected_ = outputs;
    result.differences = From(expected_, outputs);
    for (int run = 1; run < kRuns && result.repeatable; ++run) {
      const std::vector<Bytes> again = kernel.Run();
      if (again == outputs) continue;
      result.repeatable = From(outputs, again).count == 0;
      if (result.differences.count == 0) result.differences = From(expected_, again);
    }
    if (!is_first && result.agrees()) agreeing_.push_back(&kernel);
    result_.variants.push_back(std::move(result));
  }

  Outcome Decide() {
    const std::vector<Bytes>& inputs = memory_.launch().buffers;
    const Differences written = FindDifferences(labels_, inputs, expected_, std::nullopt);
    result_.written = written.count;
    result_.nans = written.nans;
    if (!result_.variants[0].repeatable) return Outcome::kUnrepeatable;
    if (written.count != 0 && options_.reference) {
      Report("checking against the host");
      result_.reference_error = options_.reference(inputs, expected_);
    }
    if (std::ranges::any_of(result_.variants, &VariantResult::differs)) return Outcome::kDifferent;
    if (written.count == 0) return Outcome::kWroteNothing;
    return result_.reference_error.empty() ? Outcome::kEqual : Outcome::kWrong;
  }

  bool IsWorthTiming() const {
    return !agreeing_.empty() && result_.variants[0].repeatable && result_.written != 0 &&
           result_.reference_error.empty();
  }

  void Time() {
    Report("timing");
    vulkan::Kernel& control = AddKernel(variants_[0]);
    memory_.Reset();
    control.Dispatch(2);
    result_.restored_inputs = From(expected_, memory_.Read()).count != 0;
    const auto subject = [this](vulkan::Kernel& kernel) -> Subject {
      return [this, &kernel](std::uint32_t dispatches) {
        if (result_.restored_inputs) memory_.Reset();
        return kernel.Dispatch(dispatches);
      };
    };
    std::vector<Subject> candidates;
    candidates.reserve(agreeing_.size());
    for (vulkan::Kernel* kernel : agreeing_) candidates.push_back(subject(*kernel));
    result_.timing = Measure(subject(kernels_[0]), subject(control), candidates, options_.timing);
  }

  vulkan::Device& device_;
  const std::vector<Variant>& variants_;
  const Workload& workload_;
  const CompareOptions& options_;
  std::vector<BufferLabel> labels_;
  vulkan::Memory memory_;
  std::deque<vulkan::Kernel> kernels_;
  std::vector<vulkan::Kernel*> agreeing_;
  std::vector<Bytes> expected_;
  Comparison result_;
};

}  // namespace

std::string Name(Outcome outcome) {
  constexpr const char* kNames[] = {"equal", "different", "wrote-nothing", "unrepeatable", "wrong"};
  return kNames[static_cast<int>(outcome)];
}

const SubjectTiming* Comparison::TimingOf(std::size_t variant) const {
  if (!timing || variant == 0 || !variants[variant].agrees()) return nullptr;
  return &timing->candidates.at(
      std::ranges::count_if(std::span(variants).subspan(1, variant - 1), &VariantResult::agrees));
}

Comparison Compare(vulkan::Device& device, const std::vector<Variant>& variants,
                   const Workload& workload, const CompareOptions& options) {
  return Comparer(device, variants, workload, options, PlanFor(device.info(), variants, workload))
      .Run();
}

}  // namespace coopt::runner
