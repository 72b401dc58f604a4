#include "src/runner/program/replay.hpp"

#include <algorithm>

#include "src/driver/hash.hpp"
#include "src/driver/winners.hpp"
#include "src/formats/recording_files.hpp"
#include "src/io/remarks.hpp"
#include "src/io/text.hpp"
#include "src/runner/measure/rig.hpp"
#include "src/runner/program/coverage.hpp"
#include "src/runner/program/launch_winner.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/tune/findings.hpp"
#include "src/runner/tune/tuner.hpp"
#include "src/runner/worker/session.hpp"

namespace coopt::runner {
namespace {

constexpr std::size_t kMostPlaces = 5;

std::string PlaceOf(const Site& site) {
  return io::FileNameIn(site.file) + ":" + std::to_string(site.line);
}

CauseSummary Summarize(const io::RemarkGroup& cause) {
  CauseSummary summary = {cause[0]->pass + "." + cause[0]->reason, cause[0]->message, cause.size()};
  for (const Remark* remark : io::OnePerLine(cause)) {
    if (remark->site.file.empty() || summary.places.size() == kMostPlaces) continue;
    const bool knows_blocker = remark->blocker && !remark->blocker->file.empty();
    summary.places.push_back(PlaceOf(remark->site) +
                             (knows_blocker ? ", blocked by " + PlaceOf(*remark->blocker) : ""));
  }
  return summary;
}

// Thrown when the original does not write what it did in the program.
struct Unfaithful {};
struct NothingCompared {
  std::string gap;
};

class Replayer {
 public:
  Replayer(vulkan::Device& device, const std::filesystem::path& folder,
           const RecordedKernel& kernel, ReplayOptions options)
      : device_(device),
        folder_(folder),
        kernel_(kernel),
        options_(std::move(options)),
        original_(formats::ReadRecordedModule(folder, kernel)),
        result_{.device = DeviceLine(LabelOf(device.info())),
                .is_cpu = device.info().is_cpu(),
                .gpu = IdentityOf(device.info()),
                .module_hash = Hash(original_)} {}

  KernelResult Run() {
    const std::vector<Candidate> candidates = Candidates();
    result_.addresses_tensors =
        FindMatrixWork(original_, kernel_.pipeline.entry_point).addresses_tensors;
    if (options_.task == Task::kStats) {
      Compile(candidates);
      return result_;
    }
    ReadWorkloads();
    options_.comparing.is_recorded = true;
    try {
      options_.task == Task::kTune ? Tune(candidates) : CompareAll(candidates);
    } catch (const Unfaithful&) {
      result_.status = KernelStatus::kUnfaithful;
      result_.has_more_to_try = false;
      result_.note =
          "replayed, it does not write what it wrote in the program; it may race, or "
          "read memory that nothing has written";
    } catch (const NothingCompared& nothing) {
      result_.status = KernelStatus::kNothingCompared;
      result_.note = nothing.gap;
      result_.has_more_to_try = false;
    } catch (const vulkan::OutOfMemory& error) {
      result_.status = KernelStatus::kNotReplayable;
      result_.note = error.what();
      result_.has_more_to_try = false;
    }
    return result_;
  }

 private:
  std::vector<Candidate> Candidates() {
    const std::uint32_t required = kernel_.pipeline.subgroup_size;
    options_.comparing.progress({"optimizing"});
    // Comparing shows what the layer would make of that assumption. A winner must not rest on it.
    if (options_.task == Task::kTune && kernel_.bindings_alias)
      options_.candidates.shared.assume_bindings_distinct.reset();
    std::vector<Candidate> candidates = BuildRecordedCandidates(
        original_, kernel_, options_.candidates,
        required != 0 ? required : device_.info().min_subgroup_size, options_.task != Task::kTune);
    // A search keeps them in their places, by which its findings know the others.
    std::erase_if(candidates, [&](const Candidate& each) {
      return options_.task != Task::kTune && options_.left_out.contains(each.variant.name);
    });
    Explain(candidates[std::min<std::size_t>(1, candidates.size() - 1)]);
    return candidates;
  }

  void ReadWorkloads() {
    const bool has_times = kernel_.Total().seconds > 0;
    for (const auto& [name, launch] : kernel_.launches) {
      if (!launch.has_workload) continue;
      Workload workload = formats::ReadRecordedWorkload(folder_, name);
      workload.dispatch_base = kernel_.dispatch_base;
      if (options_.tolerance) workload.tolerance = options_.tolerance;
      // Another GPU may round differently.
      if (result_.gpu != kernel_.pipeline.gpu) {
        for (BufferDescription& buffer : workload.buffers) buffer.after.reset();
      }
      const double count = static_cast<double>(launch.usage.dispatches);
      workloads_.push_back(
          {std::move(workload), std::max(has_times ? launch.usage.seconds : count, 1e-12)});
    }
  }

  void Explain(const Candidate& candidate) {
    const Result built =
        BuildForLaunch(original_, kernel_.pipeline, candidate.recipe, /*with_remarks=*/true);
    result_.variant = candidate.variant.name;
    result_.flags = candidate.Flags();
    result_.rewrites.clear();
    result_.obstacles.clear();
    for (const io::RemarkGroup& cause : io::GroupByCause(built.remarks)) {
      if (cause[0]->pass == "specialize") continue;
      const bool is_applied = cause[0]->kind == Remark::Kind::kApplied;
      (is_applied ? result_.rewrites : result_.obstacles).push_back(Summarize(cause));
    }
    const auto& [before, after, rewrites] = built.statistics;
    if (!kernel_.has_matrices) return;
    result_.figures = {
        {"matrix loads", 1.0 * before.matrix_loads, 1.0 * after.matrix_loads},
        {"of those in loops", 1.0 * before.loop_matrix_loads, 1.0 * after.loop_matrix_loads}};
    if (before.multiply_adds == 0 || after.multiply_adds == 0) return;
    result_.figures.push_back({"loads per multiply-add",
                               1.0 * before.matrix_loads / before.multiply_adds,
                               1.0 * after.matrix_loads / after.multiply_adds});
  }

  void Compile(const std::vector<Candidate>& candidates) {
    options_.comparing.progress({"compiling"});
    const auto estimates =
        EstimateVariants(device_, {candidates.front().variant, candidates.back().variant},
                         formats::WorkloadOf(original_, kernel_));
    if (estimates[0].statistics.empty()) {
      throw Error(device_.info().name +
                  " gives no statistics; tools/mesa runs GPUs' compilers here");
    }
    for (std::size_t i = 0; i < kFigures.size(); ++i) {
      if (!estimates[0].figures[i] || !estimates[1].figures[i]) continue;
      result_.figures.push_back(
          {std::string(kFigures[i]), *estimates[0].figures[i], *estimates[1].figures[i]});
    }
    if (estimates[0].main_loop && estimates[1].main_loop) {
      const auto after = estimates[1].main_loop->total.PerMultiplyAdd();
      for (std::size_t i = 0;
           const auto& [name, before] : estimates[0].main_loop->total.PerMultiplyAdd()) {
        result_.figures.push_back(
            {"main loop's " + name + " per multiply-add", before, after[i++].second});
      }
    }
    result_.status = candidates.size() > 1 ? KernelStatus::kCompiled : KernelStatus::kUnchanged;
  }

  void Inspect(const Comparison& comparison) {
    // A tolerance says that the kernel is not expected to repeat itself bit for bit.
    if (comparison.matches_program == false && !options_.tolerance) throw Unfaithful();
    result_.matches_program = comparison.matches_program.value_or(false);
    const bool shows_a_fault =
        comparison.outcome == Outcome::kUnrepeatable ||
        (comparison.outcome == Outcome::kDifferent && options_.task == Task::kCompare);
    if (!comparison.gap.empty() && !shows_a_fault) throw NothingCompared{comparison.gap};
    result_.written = comparison.written;
    result_.nans = comparison.nans;
    result_.unfit = comparison.unfit;
    if (comparison.timing) timed_share_ = comparison.timed_share;
  }

  void Keep(const SubjectTiming& timing, double baseline_seconds) {
    result_.seconds = baseline_seconds;
    result_.ratio = timing.ratio;
    result_.verdict = timing.verdict;
  }

  void CompareAll(const std::vector<Candidate>& candidates) {
    std::vector<Variant> variants;
    variants.reserve(candidates.size());
    for (const Candidate& candidate : candidates) variants.push_back(candidate.variant);
    const Comparison comparison = Rig(device_, workloads_, options_.comparing)
                                      .Compare(variants, options_.comparing.timing.seconds);
    Inspect(comparison);
    if (comparison.outcome == Outcome::kDifferent) {
      result_.status = KernelStatus::kDifferent;
      result_.note = OutcomeSentence(comparison);
      return;
    }
    if (comparison.outcome != Outcome::kEqual) throw Error(OutcomeSentence(comparison));
    result_.status = variants.size() > 1 ? KernelStatus::kEqual : KernelStatus::kUnchanged;
    if (!comparison.timing) return;
    Keep(comparison.timing->candidates.at(0), comparison.timing->baseline_seconds);
    result_.note = NoteOnTiming(comparison.timing->doubt);
  }

  std::string NoteOnTiming(const std::string& doubt) const {
    constexpr double kMost = 0.9;
    if (!doubt.empty() || timed_share_ >= kMost) return doubt;
    return "the launches that were timed have " + Fixed(100 * timed_share_, 0) + "% of its time";
  }

  void Tune(const std::vector<Candidate>& plain) {
    const auto checkpoint = [&](const Tuning& so_far) {
      Conclude(so_far);
      options_.checkpoint(result_);
    };
    SearchBase base = {plain, kernel_.pipeline, options_.candidates};
    if (options_.space)
      base.constants.emplace(*options_.space, original_, workloads_.at(0).workload,
                             SubgroupSizesOf(kernel_));
    AddSeeds(base);
    Conclude(TuneOnDevice(
        device_, {base, workloads_, options_.comparing, options_.budget, options_.left_out,
                  std::bind_front(&Replayer::Inspect, this), options_.findings, checkpoint}));
  }

  std::uint64_t NameOfLaunch() const { return Hash(kernel_.launches.begin()->first); }

  void AddSeeds(SearchBase& base) const {
    for (const auto& [key, winner] : options_.seeds.winners) base.seeds.push_back(winner.recipe);
    for (const auto& [key, launches] : options_.seeds.launches) {
      for (const auto& [name, launch] : launches) {
        if (name == NameOfLaunch() && key.pipeline.gpu == result_.gpu) {
          base.incumbent = launch;
        } else {
          base.seeds.push_back(launch.winner.recipe);
        }
      }
    }
  }

  bool HasWonHere(const Variant& variant) const {
    return std::ranges::any_of(options_.seeds.launches, [&](const auto& entry) {
      return entry.second.contains(NameOfLaunch()) &&
             entry.second.at(NameOfLaunch()).winner.result_hash == Hash(variant.words);
    });
  }

  void Conclude(const Tuning& tuning) {
    result_.status = tuning.trials.size() > 1 ? KernelStatus::kNoGain : KernelStatus::kUnchanged;
    if (tuning.is_too_noisy()) result_.status = KernelStatus::kTooNoisy;
    if (tuning.is_out_of_budget) result_.status = KernelStatus::kUnfinished;
    result_.note = NoteOnTiming(tuning.doubt);
    result_.tried = tuning.trials.size() - 1;
    result_.has_more_to_try = tuning.is_out_of_budget;
    result_.findings = FormatFindings(tuning);
    result_.pipeline_seconds = tuning.pipeline_seconds;
    result_.wrong_variants.clear();
    result_.rejected = 0;
    result_.profile.clear();

    const Trial* best = nullptr;
    const auto timing_of = [](const Trial& trial) {
      return trial.confirmation.value_or(*trial.timing);
    };
    for (const Trial& trial : tuning.trials) {
      if (trial.standing == Standing::kNotSimulated) {
        result_.note = "'" + trial.candidate.variant.name +
                       "' was faster, but cannot be simulated: " + trial.objection;
        if (!tuning.is_out_of_budget) result_.status = KernelStatus::kNothingCompared;
      } else if (trial.is_rejected() && trial.candidate.point &&
                 !HasWonHere(trial.candidate.variant)) {
        ++result_.rejected;
      } else if (trial.is_rejected()) {
        result_.wrong_variants.push_back(trial.candidate.variant.name);
      } else if (trial.timing &&
                 (!best || timing_of(trial).ratio.estimate < timing_of(*best).ratio.estimate)) {
        best = &trial;
      }
    }
    if (tuning.chosen != 0) best = &tuning.trials[tuning.chosen];
    if (best != nullptr) {
      Explain(best->candidate);
      Keep(timing_of(*best), tuning.original_seconds);
    }
    for (const Remark& refusal : tuning.refusals) {
      const CauseSummary cause = Summarize({&refusal});
      if (std::ranges::count(result_.obstacles, cause.code, &CauseSummary::code) == 0)
        result_.obstacles.push_back(cause);
    }
    if (tuning.chosen == 0) return;
    if (!options_.space || tuning.choice().point) return KeepAsWinner(tuning.trials[tuning.chosen]);
    result_.note = "no other constants beat the winner of its whole pipeline";
  }

  void KeepAsWinner(const Trial& trial) {
    const Candidate& chosen = trial.candidate;
    Profile::Key key = {kernel_.pipeline, result_.module_hash};
    key.pipeline.gpu = result_.gpu;
    Profile::Winner winner = {chosen.recipe, Hash(chosen.variant.words),
                              kernel_.Title() + (chosen.point ? " " + chosen.point->Name() : "") +
                                  ": time " + Interval(result_.ratio)};
    if (trial.needs_tolerance) winner.tolerance = workloads_[0].workload.tolerance;
    Profile profile;
    if (chosen.point) {
      profile.launches[key][NameOfLaunch()] =
          DescribeLaunch(winner, original_, chosen.variant, workloads_[0].workload);
    } else {
      profile.winners[key] = winner;
    }
    result_.profile = FormatProfile(profile);
    result_.status = KernelStatus::kWinner;
  }

  vulkan::Device& device_;
  const std::filesystem::path folder_;
  const RecordedKernel& kernel_;
  ReplayOptions options_;
  const Words original_;
  std::vector<WeightedWorkload> workloads_;
  double timed_share_ = 1;
  KernelResult result_;
};

}  // namespace

std::vector<Candidate> BuildRecordedCandidates(const Words& original, const RecordedKernel& kernel,
                                               CandidateOptions& options,
                                               std::uint32_t subgroup_size, bool first_only) {
  options.shared.subgroup_size = subgroup_size;
  options.shared.final_spec = true;
  options.shared.assume_in_bounds = kernel.in_bounds;
  // As the layer validates: real programs' modules often break a rule that drivers do not mind.
  Options& rules = options.validation;
  if (rules.target_env.empty()) rules.target_env = "spv1.6";
  rules.validator.skip_block_layout = true;

  RequireValid({"the program's module", original}, rules);
  std::vector<Candidate> candidates =
      BuildCandidates(original, kernel.pipeline, options, first_only);
  for (const Candidate& candidate : std::span(candidates).subspan(1))
    RequireValid(candidate.variant, rules);
  return candidates;
}

GpuIdentity IdentityOf(const vulkan::DeviceInfo& device) {
  const VkPhysicalDeviceProperties& properties = device.properties;
  return {properties.deviceName, properties.vendorID, properties.deviceID,
          properties.driverVersion};
}

KernelResult Replay(vulkan::Device& device, const std::filesystem::path& folder,
                    const RecordedKernel& kernel, ReplayOptions options) {
  return Replayer(device, folder, kernel, std::move(options)).Run();
}

}  // namespace coopt::runner
