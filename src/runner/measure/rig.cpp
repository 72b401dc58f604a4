#include "src/runner/measure/rig.hpp"

#include <algorithm>
#include <cmath>

#include "coopt/coopt.hpp"
#include "src/vulkan/support.hpp"

namespace coopt::runner {
namespace {

// Launches are timed until they cover this share of the kernel's time, or are so many.
constexpr double kTimedShare = 0.99;
constexpr std::size_t kMostTimed = 8;
// The host keeps a copy of each, and some devices' budget is all the memory that there is.
constexpr std::uint64_t kMostResidentBytes = std::uint64_t{4} << 30;
// A cold sample of a short launch is the mean of several dispatches.
constexpr double kColdSampleSeconds = 1e-4;
constexpr double kMostColdDispatches = 4;

// A sampler has a binding and no buffer.
reflect::Slot FreeSlot(const reflect::Launch& launch, const reflect::ModuleInfo& module) {
  reflect::Slot slot;
  while (launch.bindings.contains(slot) ||
         std::ranges::count(module.resources, slot, &reflect::Resource::slot) != 0)
    ++slot.binding;
  return slot;
}

reflect::ModuleInfo ReflectSupported(const vulkan::DeviceInfo& device, const Words& words,
                                     const Workload& workload) {
  const reflect::PipelineSettings settings = formats::ResolveSettings(workload, words);
  reflect::ModuleInfo module = reflect::Reflect(WithoutUnusedCapabilities(words, device),
                                                settings.spec, settings.entry_point);
  RequireSupport(device, module, settings.subgroup_size, settings.open_subgroup_size);
  return module;
}

}  // namespace

Rig::Rig(vulkan::Device& device, std::vector<WeightedWorkload> workloads, CompareOptions options)
    : device_(device), options_(std::move(options)), scanner_(device) {
  std::ranges::stable_sort(workloads, std::greater(), &WeightedWorkload::seconds);
  for (WeightedWorkload& each : workloads) launches_.push_back({std::move(each)});
  of_original_.operations = launches_.at(0).given.workload.operations;
  options_.timing.is_one_by_one = options_.is_recorded;
}

void Rig::ForgetPipelines() {
  compiled_.clear();
  original_.reset();
  control_.reset();
  for (Launch& launch : launches_) {
    if (launch.stage) launch.stage->ForgetPipelines();
  }
}

double Rig::PipelineSeconds() const {
  constexpr double kFewestRuns = 15;
  double seconds = original_->result.creation_seconds + original_->result.first_run_seconds;
  for (const Launch& launch : launches_) seconds += kFewestRuns * launch.seconds;
  return seconds;
}

Stage::Pipeline Rig::Compile(const Variant& variant) const {
  const auto pipeline = std::make_shared<Stage::PipelineWithGrid>(
      device_, WithoutUnusedCapabilities(variant.words, device_.info()),
      formats::ResolveSettings(variant.Adapt(launches_[0].given.workload), variant.words));
  pipeline->groups = variant.groups;
  return pipeline;
}

Rig::Compiled& Rig::CompiledOf(std::size_t index) {
  const Variant& variant = variants_->at(index);
  if (index == 0 && !original_) original_.emplace();
  Compiled& compiled = index == 0 ? *original_ : compiled_[{variant.name, variant.words}];
  if (compiled.pipeline) return compiled;
  options_.progress({"running " + variant.name, index != 0 ? variant.name : ""});
  compiled.pipeline = Compile(variant);
  compiled.result = {.name = variant.name,
                     .identical = index != 0 && variant.words == variants_->front().words,
                     .made_for = variant.made_for,
                     .counts = Count(variant.words),
                     .creation_seconds = compiled.pipeline->creation_seconds()};
  return compiled;
}

void Rig::Note(const Stage::Check& check, VariantResult& result) {
  if (result.first_run_seconds == 0) result.first_run_seconds = check.first_run_seconds;
  if (result.differences.count == 0) result.differences.Take(check.differences);
  result.repeatable &= check.repeatable;
}

// The lightest goes first.
bool Rig::DropOneBeside(const Launch& launch) {
  const auto other = std::find_if(launches_.rbegin(), launches_.rend(), [&](const Launch& each) {
    return each.stage && !each.is_pinned && &each != &launch;
  });
  if (other == launches_.rend()) return false;
  other->stage.reset();
  return true;
}

std::string Rig::WithStage(Launch& launch, const std::function<void()>& work) {
  const auto resident_bytes = [&] {
    std::uint64_t bytes = 0;
    for (const Launch& each : launches_)
      bytes += each.stage && &each != &launch ? each.stage->bytes() : 0;
    return bytes;
  };
  while (true) {
    try {
      if (!launch.stage) {
        while (resident_bytes() > kMostResidentBytes) {
          if (!DropOneBeside(launch)) return "the heavier launches take too much memory";
        }
        options_.progress({"preparing the device"});
        const Workload& workload = launch.given.workload;
        Plan plan = MakePlan(workload, modules_, device_.info().max_buffer_size);
        if (launch.given.scramble) launch.given.scramble(plan);
        launch.stage =
            std::make_unique<Stage>(device_, scanner_, std::move(plan), workload.tolerance);
        Compiled& original = CompiledOf(0);
        options_.progress({"running " + original.result.name});
        Note(launch.stage->RunOriginal(original.pipeline), original.result);
        launch.seconds = launch.stage->LatestSeconds(original.pipeline);
      }
      work();
      return "";
    } catch (const vulkan::OutOfMemory& error) {
      launch.stage.reset();
      if (!DropOneBeside(launch)) return error.what();
    }
  }
}

void Rig::CheckOn(Launch& launch) {
  for (std::size_t i = 1; i < variants_->size(); ++i) {
    const Variant& variant = variants_->at(i);
    if (variant.words.empty()) continue;
    Compiled& compiled = CompiledOf(i);
    if (compiled.is_checked) continue;
    options_.progress({"running " + variant.name, variant.name});
    Note(launch.stage->Run(compiled.pipeline), compiled.result);
  }
  if (!launch.is_inspected) Inspect(launch);
}

// What the first variant's own outputs are worth.
void Rig::Inspect(Launch& launch) {
  options_.progress({"comparing the outputs"});
  Stage& stage = *launch.stage;
  Comparison& result = of_original_;
  const Differences written = stage.Written();
  // One launch that shows something is enough. Otherwise, the one that got furthest explains. A
  // scrambled one comes last, and must show something itself.
  const bool is_scrambled = launch.given.scramble != nullptr;
  if (gap_ != Gap::kNone || is_scrambled) {
    const std::uint64_t finite = written.count - written.nans - written.infinities;
    const Gap gap = written.count == 0 ? Gap::kWroteNothing
                    : finite == 0 || (is_scrambled && finite < written.nans)
                        ? Gap::kNoNumber
                        : FindGapInWork(launch);
    if (is_scrambled && gap_ == Gap::kNone && gap != Gap::kNone) {
      gap_ = gap;
      result.gap =
          "Nothing was compared: with random floats, the kernel's outputs show too little to tell "
          "other constants by.";
    } else if (gap == Gap::kNone || gap > gap_ || result.gap.empty()) {
      gap_ = gap;
      result.gap =
          Explain(gap, variants_->front().words, launch.given.workload, options_.is_recorded);
    }
  }
  if (const std::optional<bool> matches = stage.MatchesProgram())
    result.matches_program = result.matches_program.value_or(true) && *matches;
  if (CompiledOf(0).result.repeatable && written.count != 0 && options_.reference) {
    options_.progress({"checking against the host"});
    result.reference_error += options_.reference(stage.launch().buffers, stage.Expected());
  }
  result.written += written.count;
  result.nans += written.nans;
  launch.is_inspected = true;
}

Gap Rig::FindGapInWork(Launch& launch) {
  const Workload& workload = launch.given.workload;
  const auto [index, work] = FindWorker(*variants_, workload.entry_point);
  if (!work.multiplies && !work.loads) return Gap::kNone;
  const Words& words = variants_->at(index).words;
  if (!options_.is_recorded && LacksPushConstants(work, words, workload))
    return Gap::kNoPushConstants;

  options_.progress({"checking that the launch does the matrix work"});
  if (work.multiplies && !work.products_steer) {
    if (!probe_) probe_ = Compile({"", WithoutProducts(words)});
    return ProductsShow(launch.stage->ExpectedAgainst(probe_, ToleranceOfProducts(workload)))
               ? Gap::kNone
               : Gap::kNoProductInOutputs;
  }
  reflect::Launch marked = launch.stage->launch();
  const reflect::Slot slot = FreeSlot(marked, CompiledOf(index).pipeline->module());
  const std::size_t mark = marked.bindings[slot] = marked.buffers.size();
  const Bytes unmarked = marked.buffers.emplace_back(sizeof(std::uint32_t));
  vulkan::Memory memory(device_, std::move(marked));
  vulkan::Kernel kernel(device_, Compile({"", WithMarks(words, work.multiplies, slot)}), memory);
  memory.Reset();
  kernel.Dispatch();
  if (memory.Read(mark, {0, unmarked.size()}) != unmarked) return Gap::kNone;
  return work.multiplies ? Gap::kNoMultiplyAdd : Gap::kNoMatrixLoad;
}

Outcome Rig::Decide(const Comparison& comparison) const {
  if (!comparison.variants[0].repeatable) return Outcome::kUnrepeatable;
  if (std::ranges::any_of(comparison.variants, &VariantResult::differs)) return Outcome::kDifferent;
  if (comparison.written == 0) return Outcome::kWroteNothing;
  if (!comparison.reference_error.empty()) return Outcome::kWrong;
  return gap_ == Gap::kNone ? Outcome::kEqual : Outcome::kNothingCompared;
}

Comparison Rig::Compare(const std::vector<Variant>& variants, double seconds) {
  variants_ = &variants;
  const bool is_first = modules_.empty();
  for (const Variant& variant : variants) {
    if (is_first && !variant.words.empty())
      modules_.push_back(ReflectSupported(device_.info(), variant.words,
                                          variant.Adapt(launches_[0].given.workload)));
  }
  if (options_.is_recorded && options_.timing.seconds > 0) scanner_.PrepareToEvict();
  for (Launch& launch : launches_) launch.is_pinned = false;
  for (Launch& launch : launches_) {
    if (!launch.unfit.empty()) continue;
    launch.unfit = WithStage(launch, [&] { CheckOn(launch); });
    if (!launch.unfit.empty()) of_original_.unfit.push_back(launch.unfit);
  }
  options_.progress({"comparing the outputs"});
  if (of_original_.unfit.size() == launches_.size())
    throw vulkan::OutOfMemory("no launch fits: " + launches_[0].unfit);

  Comparison comparison = of_original_;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (variants[i].words.empty()) {
      comparison.variants.push_back({.name = variants[i].name, .ran = false});
      continue;
    }
    CompiledOf(i).is_checked = true;
    comparison.variants.push_back(CompiledOf(i).result);
  }
  comparison.outcome = Decide(comparison);
  const bool is_worth_timing =
      std::ranges::count_if(comparison.variants, &VariantResult::agrees) > 1 &&
      comparison.variants[0].repeatable && gap_ == Gap::kNone && comparison.reference_error.empty();
  if (seconds > 0 && is_worth_timing) Time(comparison, seconds);
  return comparison;
}

// Each gets a weight such that it takes the share of the time here that it took in the program.
std::vector<Rig::Launch*> Rig::PinHeaviest(Comparison& comparison) {
  const bool is_cold = options_.is_recorded;
  double all = 0, pinned = 0, weights = 0;
  for (const Launch& launch : launches_) all += launch.given.seconds;
  std::vector<Launch*> timed;
  for (Launch& launch : launches_) {
    if (timed.size() == kMostTimed || (!timed.empty() && pinned >= kTimedShare * all)) break;
    const auto prepare = [&] {
      options_.progress({"timing"});
      comparison.restored_inputs |= launch.stage->PrepareSamples(control_);
      if (launch.weight != 0) return;
      const auto sample = [&] {
        return std::max(launch.stage->Sample(control_, 1, is_cold), 1e-9);
      };
      launch.seconds = std::min({sample(), sample(), sample()});
    };
    if (launch.given.scramble || !launch.unfit.empty() || !WithStage(launch, prepare).empty())
      continue;
    launch.is_pinned = true;
    launch.weight = launch.given.seconds / launch.seconds;
    if (is_cold)
      launch.repeats = static_cast<std::uint32_t>(
          std::clamp(kColdSampleSeconds / launch.seconds, 1.0, kMostColdDispatches));
    pinned += launch.given.seconds;
    weights += launch.weight;
    timed.push_back(&launch);
  }
  if (timed.empty()) throw vulkan::OutOfMemory("no launch fits on the device any more");
  for (Launch* launch : timed) launch->weight /= weights;
  comparison.timed_share = pinned / all;
  return timed;
}

void Rig::Time(Comparison& comparison, double seconds) {
  options_.progress({"timing"});
  const Stage::Pipeline original = CompiledOf(0).pipeline;
  if (!control_) control_ = Compile(variants_->front());
  const std::vector<Launch*> timed = PinHeaviest(comparison);
  const auto subject_of = [&](const Stage::Pipeline& pipeline) -> Subject {
    return [this, &timed, pipeline](std::uint32_t dispatches) {
      // A sign of life, for whoever watches over a long measurement.
      if (since_report_.seconds() > 1) {
        since_report_ = {};
        options_.progress({"timing"});
      }
      double sum = 0;
      for (Launch* launch : timed)
        sum += launch->weight *
               launch->stage->Sample(pipeline, dispatches * launch->repeats, options_.is_recorded) /
               launch->repeats;
      return sum;
    };
  };
  std::vector<Subject> candidates;
  for (std::size_t i = 1; i < variants_->size(); ++i) {
    if (comparison.variants[i].agrees()) candidates.push_back(subject_of(CompiledOf(i).pipeline));
  }
  TimingOptions timing = options_.timing;
  timing.seconds = seconds;
  ++options_.timing.seed;
  comparison.timing = Measure(subject_of(original), subject_of(control_), candidates, timing);
}

}  // namespace coopt::runner
