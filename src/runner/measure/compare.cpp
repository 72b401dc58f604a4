#include "src/runner/measure/compare.hpp"

#include <algorithm>
#include <chrono>
#include <deque>

#include "coopt/coopt.hpp"
#include "src/runner/measure/gap.hpp"
#include "src/vulkan/kernel.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::runner {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kRuns = 3;
// Launches are timed until they cover this share of the kernel's time, or reach these limits.
constexpr double kTimedShare = 0.99;
constexpr std::size_t kMostTimed = 8;
constexpr std::uint64_t kMostTimedBytes = std::uint64_t{2} << 30;

Plan PlanFor(const vulkan::DeviceInfo& device, const std::vector<Variant>& variants,
             const Workload& workload) {
  std::vector<reflect::ModuleInfo> modules;
  for (const Variant& variant : variants) {
    if (variant.words.empty()) continue;
    const reflect::PipelineSettings settings = formats::ResolveSettings(workload, variant.words);
    modules.push_back(reflect::Reflect(WithoutUnusedCapabilities(variant.words, device),
                                       settings.spec, settings.entry_point));
    RequireSupport(device, modules.back(), settings.subgroup_size);
  }
  return MakePlan(workload, modules, device.max_buffer_size);
}

// A launch on the device.
struct Stage {
  Stage(vulkan::Device& device, Plan plan, const WeightedWorkload& given)
      : labels(std::move(plan.labels)),
        tolerance(given.workload.tolerance),
        weight(given.seconds),
        memory(device, std::move(plan.launch)) {}

  Differences From(const std::vector<Bytes>& wanted, const std::vector<Bytes>& actual) const {
    return FindDifferences(labels, wanted, actual, tolerance);
  }

  std::uint64_t bytes() const {
    std::uint64_t total = 0;
    for (const Bytes& buffer : memory.launch().buffers) total += buffer.size();
    return total;
  }

  std::vector<BufferLabel> labels;
  std::optional<Tolerance> tolerance;
  double weight;
  vulkan::Memory memory;
  std::deque<vulkan::Kernel> kernels;
  std::vector<Bytes> expected;
  std::vector<std::size_t> to_restore;  // Buffers, before each sample.
};

// Empty if the workload does not say what the program wrote.
std::optional<bool> MatchesProgram(Stage& stage) {
  std::optional<bool> matches;
  for (std::size_t i = 0; i < stage.labels.size(); ++i) {
    const std::optional<formats::Digest>& after = stage.labels[i].after;
    if (!after) continue;
    Bytes bytes = stage.expected[i];
    for (const reflect::AddressPatch& patch : stage.memory.launch().addresses) {
      if (patch.into == i) WriteBits(Scalar::kU64, 0, &bytes[patch.offset]);
    }
    matches = matches.value_or(true) && after->Matches(bytes);
  }
  return matches;
}

class Comparer {
 public:
  Comparer(vulkan::Device& device, const std::vector<Variant>& variants,
           std::vector<WeightedWorkload> workloads, const CompareOptions& options)
      : device_(device), variants_(variants), workloads_(std::move(workloads)), options_(options) {
    std::ranges::stable_sort(workloads_, std::greater(), &WeightedWorkload::seconds);
    result_.operations = workloads_.at(0).workload.operations;
    for (const Variant& variant : variants) {
      result_.variants.push_back({.name = variant.name, .ran = !variant.words.empty()});
    }
  }

  Comparison Run() {
    for (const WeightedWorkload& each : workloads_) {
      Stage& stage =
          stages_.emplace_back(device_, PlanFor(device_.info(), variants_, each.workload), each);
      for (std::size_t i = 0; i < variants_.size(); ++i) {
        if (result_.variants[i].ran) Check(stage, i);
      }
      Report("comparing the outputs");
      Inspect(stage, each.workload);
      if (!IsLastStageWorthKeeping()) stages_.pop_back();
    }
    result_.outcome = Decide();
    if (options_.timing.seconds > 0 && IsWorthTiming()) Time();
    return std::move(result_);
  }

 private:
  void Report(const std::string& text) const { options_.progress({text}); }

  std::shared_ptr<const vulkan::Pipeline> Compile(const Variant& variant) const {
    return std::make_shared<vulkan::Pipeline>(
        device_, WithoutUnusedCapabilities(variant.words, device_.info()),
        formats::ResolveSettings(workloads_[0].workload, variant.words));
  }

  void Check(Stage& stage, std::size_t index) {
    const Variant& variant = variants_[index];
    VariantResult& result = result_.variants[index];
    options_.progress({"running " + variant.name, index != 0 ? variant.name : ""});
    const bool is_new = !pipelines_.contains(index);
    if (is_new) pipelines_[index] = Compile(variant);
    vulkan::Kernel& kernel = stage.kernels.emplace_back(device_, pipelines_[index], stage.memory);
    stage.memory.Reset();
    const double seconds = kernel.Dispatch();
    if (is_new) {
      result.identical = index != 0 && variant.words == variants_[0].words;
      result.made_for = variant.made_for;
      result.counts = Count(variant.words);
      result.creation_seconds = kernel.pipeline().creation_seconds();
      result.first_run_seconds = seconds;
    }
    const std::vector<Bytes> outputs = stage.memory.Read();
    if (index == 0) stage.expected = outputs;
    if (result.differences.count == 0) result.differences = stage.From(stage.expected, outputs);
    for (int run = 1; run < kRuns && result.repeatable; ++run) {
      const std::vector<Bytes> again = kernel.Run();
      if (again == outputs) continue;
      result.repeatable = stage.From(outputs, again).count == 0;
      if (result.differences.count == 0) result.differences = stage.From(stage.expected, again);
    }
  }

  // What the first variant's own outputs are worth.
  void Inspect(Stage& stage, const Workload& workload) {
    const std::vector<Bytes>& inputs = stage.memory.launch().buffers;
    const Differences written = FindDifferences(stage.labels, inputs, stage.expected, std::nullopt);
    result_.written += written.count;
    result_.nans += written.nans;
    // One launch that shows something is enough. Otherwise, the one that got furthest explains.
    if (gap_ != Gap::kNone) {
      const Gap gap = written.count == 0 ? Gap::kWroteNothing
                      : written.count == written.nans + written.infinities
                          ? Gap::kNoNumber
                          : FindGapInWork(stage, workload);
      if (gap == Gap::kNone || gap > gap_ || result_.gap.empty()) {
        gap_ = gap;
        result_.gap = Explain(gap, variants_[0].words, workload, options_.is_recorded);
      }
    }
    if (const std::optional<bool> matches = MatchesProgram(stage)) {
      result_.matches_program = result_.matches_program.value_or(true) && *matches;
    }
    if (result_.variants[0].repeatable && written.count != 0 && options_.reference) {
      Report("checking against the host");
      result_.reference_error += options_.reference(inputs, stage.expected);
    }
  }

  Gap FindGapInWork(Stage& stage, const Workload& workload) {
    if (options_.is_known_to_work) return Gap::kNone;
    const auto [index, work] = FindWorker(variants_, workloads_[0].workload.entry_point);
    if (!work.multiplies && !work.loads) return Gap::kNone;
    const Words& words = variants_[index].words;
    if (!options_.is_recorded && LacksPushConstants(work, words, workload))
      return Gap::kNoPushConstants;
    Report("checking that the launch does the matrix work");
    if (work.multiplies && !work.products_steer) {
      if (!probe_) probe_ = Compile({.words = WithoutProducts(words)});
      const std::vector<Bytes> without = vulkan::Kernel(device_, probe_, stage.memory).Run();
      return ProductsShow(stage.labels, without, stage.expected, stage.tolerance)
                 ? Gap::kNone
                 : Gap::kNoProductInOutputs;
    }
    reflect::Launch launch = stage.memory.launch();
    reflect::Slot slot;
    while (launch.bindings.contains(slot) || IsDeclared(words, slot)) ++slot.binding;
    launch.bindings[slot] = launch.buffers.size();
    const Bytes unmarked = launch.buffers.emplace_back(sizeof(std::uint32_t));
    vulkan::Memory memory(device_, std::move(launch));
    const auto marked = Compile({.words = WithMarks(words, work.multiplies, slot)});
    if (vulkan::Kernel(device_, marked, memory).Run().back() != unmarked) return Gap::kNone;
    return work.multiplies ? Gap::kNoMultiplyAdd : Gap::kNoMatrixLoad;
  }

  // A sampler has a binding and no buffer.
  bool IsDeclared(const Words& words, reflect::Slot slot) const {
    const reflect::PipelineSettings settings =
        formats::ResolveSettings(workloads_[0].workload, words);
    const reflect::ModuleInfo module = reflect::Reflect(words, settings.spec, settings.entry_point);
    return std::ranges::count(module.resources, slot, &reflect::Resource::slot) != 0;
  }

  // All that are timed have to be on the device at once.
  bool IsLastStageWorthKeeping() const {
    double kept = 0, total = 0;
    std::uint64_t bytes = 0;
    for (const WeightedWorkload& each : workloads_) total += each.seconds;
    for (const Stage& stage : stages_) {
      kept += stage.weight;
      bytes += stage.bytes();
    }
    return stages_.size() == 1 || (stages_.size() <= kMostTimed && bytes <= kMostTimedBytes &&
                                   kept - stages_.back().weight < kTimedShare * total);
  }

  Outcome Decide() const {
    if (!result_.variants[0].repeatable) return Outcome::kUnrepeatable;
    if (std::ranges::any_of(result_.variants, &VariantResult::differs)) return Outcome::kDifferent;
    if (result_.written == 0) return Outcome::kWroteNothing;
    if (!result_.reference_error.empty()) return Outcome::kWrong;
    return gap_ == Gap::kNone ? Outcome::kEqual : Outcome::kNothingCompared;
  }

  bool IsWorthTiming() const {
    return std::ranges::count_if(result_.variants, &VariantResult::agrees) > 1 &&
           result_.variants[0].repeatable && gap_ == Gap::kNone && result_.reference_error.empty();
  }

  // Turns the weights into shares of the dispatches, such that each launch takes the share of the
  // time here that it took in the program.
  void Prepare(const std::shared_ptr<const vulkan::Pipeline>& control) {
    double total = 0;
    for (Stage& stage : stages_) {
      vulkan::Kernel& kernel = stage.kernels.emplace_back(device_, control, stage.memory);
      stage.memory.Reset();
      kernel.Dispatch(2);
      const std::vector<Bytes> twice = stage.memory.Read();
      const bool feeds_on_itself = stage.From(stage.expected, twice).count != 0;
      for (std::size_t i = 0; feeds_on_itself && i < twice.size(); ++i) {
        const Bytes& input = stage.memory.launch().buffers[i];
        if (twice[i] != input || stage.expected[i] != input) stage.to_restore.push_back(i);
      }
      result_.restored_inputs |= feeds_on_itself;
      stage.expected.clear();
      const auto sample = [&] { return std::max(Sample(stage, kernel, 1), 1e-9); };
      stage.weight =
          stages_.size() == 1 ? 1 : stage.weight / std::min({sample(), sample(), sample()});
      total += stage.weight;
    }
    for (Stage& stage : stages_) stage.weight /= total;
  }

  static double Sample(Stage& stage, vulkan::Kernel& kernel, std::uint32_t dispatches) {
    for (const std::size_t buffer : stage.to_restore) stage.memory.Reset(buffer);
    return kernel.Dispatch(dispatches);
  }

  Subject SubjectOf(std::size_t kernel) {
    return [this, kernel](std::uint32_t dispatches) {
      // A sign of life, for whoever watches over a long measurement.
      if (const auto now = Clock::now(); now - last_report_ > std::chrono::seconds(1)) {
        last_report_ = now;
        Report("timing");
      }
      double seconds = 0;
      for (Stage& stage : stages_)
        seconds += stage.weight * Sample(stage, stage.kernels[kernel], dispatches);
      return seconds;
    };
  }

  void Time() {
    Report("timing");
    Prepare(Compile(variants_[0]));
    std::vector<Subject> candidates;
    std::size_t kernel = 0;  // Each stage has one for each pipeline, and then the control's.
    for (const auto& [index, pipeline] : pipelines_) {
      if (index != 0 && result_.variants[index].agrees()) candidates.push_back(SubjectOf(kernel));
      ++kernel;
    }
    result_.timing = Measure(SubjectOf(0), SubjectOf(kernel), candidates, options_.timing);
  }

  vulkan::Device& device_;
  const std::vector<Variant>& variants_;
  std::vector<WeightedWorkload> workloads_;
  const CompareOptions& options_;
  std::map<std::size_t, std::shared_ptr<const vulkan::Pipeline>> pipelines_;  // By variant.
  std::shared_ptr<const vulkan::Pipeline> probe_;
  Gap gap_ = Gap::kWroteNothing;
  std::deque<Stage> stages_;
  Clock::time_point last_report_;
  Comparison result_;
};

}  // namespace

std::string Name(Outcome outcome) {
  constexpr const char* kNames[] = {"equal",        "different", "wrote-nothing",
                                    "unrepeatable", "wrong",     "nothing-compared"};
  return kNames[static_cast<int>(outcome)];
}

const SubjectTiming* Comparison::TimingOf(std::size_t variant) const {
  if (!timing || variant == 0 || !variants[variant].agrees()) return nullptr;
  return &timing->candidates.at(
      std::ranges::count_if(std::span(variants).subspan(1, variant - 1), &VariantResult::agrees));
}

Comparison Compare(vulkan::Device& device, const std::vector<Variant>& variants,
                   const Workload& workload, const CompareOptions& options) {
  return Comparer(device, variants, {{workload, 1}}, options).Run();
}

Comparison Compare(vulkan::Device& device, const std::vector<Variant>& variants,
                   std::vector<WeightedWorkload> workloads, const CompareOptions& options) {
  return Comparer(device, variants, std::move(workloads), options).Run();
}

}  // namespace coopt::runner
