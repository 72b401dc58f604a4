#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "src/runner/program/known_programs.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"

namespace coopt::runner {
namespace {

std::string Counted(std::uint64_t count, const std::string& one, const std::string& many) {
  return std::to_string(count) + " " + (count == 1 ? one : many);
}

std::string Kernels(const ProgramReport& report, std::size_t count) {
  const std::string kernel =
      std::ranges::all_of(report.KernelsWithJobs(), &RecordedKernel::has_matrices) ? "matrix kernel"
                                                                                   : "kernel";
  return Counted(count, kernel, kernel + "s");
}

std::string Evidence(const ProgramTiming& timing) {
  const Quantity& decisive = timing.decisive();
  return ": its " + decisive.name + " is " + Interval(decisive.ratio) + " of " +
         Duration(decisive.before) + " (99% interval, " + std::to_string(timing.pairs) +
         " pairs of runs).";
}

std::string TimingSentence(const ProgramReport& report, const ProgramTiming& timing) {
  const std::string where = timing.gpu ? " on the GPU" : "";
  switch (report.Answer()) {
    case ProgramAnswer::kFaster:
      return "The program is " + Fixed(1 / timing.decisive().ratio.estimate, 2) + " times faster" +
             where +
             (timing.wall.verdict == Verdict::kSlower ? ", but SLOWER from start to end" : "") +
             Evidence(timing);
    case ProgramAnswer::kSlower:
      return "The program is SLOWER" + where + ", so run it without the layer" + Evidence(timing);
    case ProgramAnswer::kTooNoisy:
      return "Too noisy to tell whether the program can be faster" + Evidence(timing);
    case ProgramAnswer::kUnfinished:
      return "Unfinished: the winners so far do not show in the whole program" + Evidence(timing);
    case ProgramAnswer::kNoGain:
      break;
  }
  const bool is_unchanged = timing.changed_pipelines == 0 && !timing.has_own_variables;
  return (is_unchanged ? "Nothing was changed in the program"
                       : "No gain could be measured in the whole program") +
         Evidence(timing);
}

std::string QuantitySentence(const std::string& subject, const Quantity& quantity,
                             const std::string& before) {
  constexpr const char* kWords[] = {"lower", "higher", "the same", "too noisy to tell"};
  return subject + " is " + Interval(quantity.ratio) + " of " + before + ": " +
         kWords[static_cast<int>(quantity.verdict)] + ".";
}

std::string WinnersSentence(const ProgramReport& report) {
  const auto [covered, saved] = report.CoveredAndSavedShares();
  // Dispatches that look alike in a recording may still differ in their bindings.
  const std::string bound = report.launches.empty() ? "" : "up to ";
  return std::to_string(report.Count(KernelStatus::kWinner)) + " of " +
         Kernels(report, report.KernelsWithJobs().size()) +
         " got faster in replay. The winners cover " + bound + Percent(covered) +
         " of the recorded GPU time. Going by those timings, that saves " + bound + Percent(saved) +
         " of it.";
}

std::string TuningSentence(const ProgramReport& report) {
  const std::size_t all = report.KernelsWithJobs().size();
  switch (report.Answer()) {
    case ProgramAnswer::kFaster:
      return WinnersSentence(report) + " The program itself was not timed.";
    case ProgramAnswer::kUnfinished:
      if (report.CountUnfinished() == 0)
        return "Unfinished: no winner so far, in a recording that lacks some of the program's "
               "work.";
      return "Unfinished: no winner so far, and " + std::to_string(report.CountUnfinished()) +
             " of " + Kernels(report, all) +
             (report.CanGoOn() ? " have not been" : " could not be") + " searched in full.";
    case ProgramAnswer::kTooNoisy:
      return "Too noisy to tell: for " + std::to_string(report.CountNoisy()) + " of " +
             Kernels(report, all) + ", the timings neither show a gain nor rule one out.";
    default:
      if (all == 0 && std::ranges::any_of(report.coverage, [](const auto& entry) {
            return !entry.second.space.empty();
          }))
        return "No gain: there is nothing to search. No kernel has cooperative matrices, and no "
               "space can be used on a launch that matters.";
      if (all == 0)
        return "No gain: the program dispatched no kernel with cooperative matrices, and none that "
               "a space covers.";
      if (!report.launches.empty())
        return "No gain: the search is complete, and no variant that it tried beat the program's "
               "own kernels.";
      return "No gain: the search is complete, and no variant beat the program's own kernels.";
  }
}

std::string ComparingSentence(const ProgramReport& report) {
  if (const std::size_t wrong = report.Count(KernelStatus::kDifferent)) {
    return "Outputs DIFFER after optimizing in " + Kernels(report, wrong) + ".";
  }
  const auto with = [&](Verdict verdict) {
    return std::to_string(std::ranges::count(
        report.results, verdict, [](const auto& entry) { return entry.second.verdict; }));
  };
  const std::size_t equal =
      report.Count(KernelStatus::kEqual) + report.Count(KernelStatus::kUnchanged);
  std::uint64_t written = 0, nans = 0;
  for (const auto& [name, result] : report.results) {
    if (result.status != KernelStatus::kEqual && result.status != KernelStatus::kUnchanged)
      continue;
    written += result.written;
    nans += result.nans;
  }
  const std::size_t all = report.KernelsWithJobs().size();
  if (equal == 0) return "Nothing was compared, in any of " + Kernels(report, all) + ".";
  const std::string outputs =
      std::string(equal < all || report.CountIncomplete() != 0 ? "Not everything was compared. "
                                                               : "") +
      "Outputs are equal in " + std::to_string(equal) + " of " + Kernels(report, all) +
      ", which changed " + Elements(written) + ", " + (nans == 0 ? "none" : std::to_string(nans)) +
      " to NaN";
  const auto is_timed = [](const auto& entry) { return entry.second.seconds > 0; };
  if (std::ranges::none_of(report.results, is_timed)) return outputs + "; none was timed.";
  return outputs + "; timings show a gain in " + with(Verdict::kFaster) + " and a loss in " +
         with(Verdict::kSlower) + ".";
}

void AddTimingCaveats(const ProgramReport& report, const ProgramTiming& timing,
                      std::vector<std::string>& caveats) {
  caveats.push_back(
      timing.gpu ? QuantitySentence("Its wall time", timing.wall, Duration(timing.wall.before))
                 : "No GPU time was measured, so this is the wall time.");
  for (const Quantity& metric : timing.metrics) {
    std::ostringstream before;
    before << metric.before;
    caveats.push_back(QuantitySentence("The metric '" + metric.name + "'", metric, before.str()));
  }
  if (timing.is_per_dispatch)
    caveats.emplace_back("With the layer, the program makes another number of dispatches.");
  if (timing.has_own_variables) {
    caveats.emplace_back(
        "The variables of --env are a part of the change. What they do to the program's results "
        "was not checked.");
  }
  if (timing.changed_pipelines == 0)
    caveats.emplace_back("The layer changed no pipeline in these runs.");
  if (report.Count(KernelStatus::kWinner) != 0) caveats.push_back(WinnersSentence(report));
  if (timing.changed_pipelines != 0 && timing.changed_share)
    caveats.push_back("With the layer, " + Percent(*timing.changed_share) +
                      " of the GPU time is in the pipelines that it made.");
}

// What is left to do, and how.
void AddOpenWork(const ProgramReport& report, std::vector<std::string>& caveats) {
  const auto is_left = [&](const Job& job) {
    return report.ResultOf(job).status == KernelStatus::kPending ||
           report.ResultOf(job).has_more_to_try;
  };
  const std::size_t left =
      std::ranges::count_if(report.KernelsWithJobs(), [&](const RecordedKernel* kernel) {
        return std::ranges::any_of(report.JobsOf(*kernel), is_left);
      });
  if (left != 0 && report.task != Task::kRecord)
    caveats.push_back("The budget ran out with " + Kernels(report, left) +
                      " to go. Raise --budget to get further in one run.");
  if (const std::size_t noisy = report.CountNoisy())
    caveats.push_back("The timings of " + Kernels(report, noisy) +
                      " were too noisy. A quieter machine helps.");
  if (!report.kept_in.empty()) {
    caveats.push_back("Run the same command again to go on. Until then, " + report.kept_in +
                      " holds the program's data.");
  }
}

}  // namespace

std::string Percent(double share) { return Fixed(100 * share, 1) + "%"; }

std::string Change(const CodeFigure& figure, const char* arrow) {
  const auto show = [](double value) { return Fixed(value, value == std::floor(value) ? 0 : 2); };
  return show(figure.before) + " " + arrow + " " + show(figure.after);
}

std::string StatusPhrase(const KernelResult& result) {
  constexpr const char* kPhrases[] = {"not reached",
                                      "cannot be replayed",
                                      "failed",
                                      "replay differs",
                                      "nothing to rewrite",
                                      "compiled",
                                      "equal",
                                      "outputs DIFFER",
                                      "nothing compared",
                                      "unfinished",
                                      "too noisy",
                                      "no gain",
                                      "no matrices",
                                      "faster"};
  const std::string phrase = kPhrases[static_cast<int>(result.status)];
  return result.status == KernelStatus::kEqual && result.seconds > 0
             ? phrase + ", " + Name(result.verdict)
             : phrase;
}

std::vector<std::string> ObstaclesOf(const RecordedKernel& kernel, const KernelResult& result) {
  std::map<std::string, std::uint64_t> counts;
  for (const auto& [name, launch] : kernel.launches) {
    if (!launch.has_workload) counts[launch.obstacle] += launch.usage.dispatches;
  }
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [obstacle, count] : counts) {
    lines.push_back(Counted(count, "dispatch", "dispatches") + " cannot be replayed: " + obstacle);
  }
  for (const std::string& cause : result.unfit) lines.push_back("a launch was left out: " + cause);
  for (const std::string& variant : result.left_out)
    lines.push_back("left out, since it failed on the device: " + variant);
  for (const std::string& variant : result.too_slow)
    lines.push_back("left out until --budget is raised, since it takes over half of that: " +
                    variant);
  return lines;
}

std::string ShortTitle(const RecordedKernel& kernel) {
  constexpr std::size_t kLongestLabel = 40;
  if (kernel.label.empty()) return kernel.name;
  return kernel.name + " " + kernel.label.substr(0, kLongestLabel) +
         (kernel.label.size() > kLongestLabel ? "..." : "");
}

std::string ShortTitle(const Job& job) {
  return job.name() + ShortTitle(*job.kernel).substr(job.kernel->name.size());
}

std::vector<std::string> LaunchLines(const ProgramReport& report, const RecordedKernel& kernel) {
  if (!report.coverage.contains(kernel.name)) return {};
  const auto& [space, index, obstacle, usages, lacks_launches] = report.coverage.at(kernel.name);
  if (!obstacle.empty())
    return {(space.empty() ? "no space" : space) + " is not used: " + obstacle};
  if (space.empty()) return {};
  if (!report.launches.contains(kernel.name))
    return {space + " is not used: no one launch takes enough of the time"};
  std::vector<std::string> lines = {"searched with " + space + ", launch by launch:"};
  const Usage total = report.recording.Total();
  for (const std::string& launch : report.launches.at(kernel.name)) {
    const Job job = {&kernel, launch, usages.at(launch)};
    const KernelResult& result = report.ResultOf(job);
    std::string line = launch.substr(std::min(launch.size(), kernel.name.size() + 1)) + " (" +
                       Percent(ShareOf(job.usage, total)) + "): " + StatusPhrase(result);
    if (result.status == KernelStatus::kWinner)
      line += ", " + Interval(result.ratio) + " with " + result.variant;
    if (result.tried != 0)
      line += "; " + std::to_string(result.tried) + " tried" +
              (result.has_more_to_try ? " so far" : "");
    if (result.rejected != 0) line += ", " + std::to_string(result.rejected) + " rejected as wrong";
    lines.push_back(line + (result.note.empty() ? "" : "; " + result.note));
  }
  return lines;
}

std::string ScopeSentence(const ProgramReport& report) {
  using enum KernelStatus;
  const auto is_open = [&](const Job& job) {
    const KernelStatus status = report.ResultOf(job).status;
    return status != kUnchanged && status != kUnfaithful && status != kNothingCompared &&
           status != kNotReplayable;
  };
  Usage matrices, open;
  for (const RecordedKernel* kernel : report.KernelsWithJobs()) {
    if (kernel->has_matrices) matrices += kernel->Total();
    for (const Job& job : report.JobsOf(*kernel)) {
      if (!is_open(job)) continue;
      open += job.launch.empty() ? kernel->Replayable() : job.usage;
      if (job.launch.empty()) break;
    }
  }
  const Usage total = report.recording.Total();
  const std::string share = Percent(ShareOf(open, total)),
                    bound = report.Count(kPending) != 0 && open.dispatches != 0 ? "up to " : "";
  return "We can act on " + bound + share +
         " of the program's GPU time. Kernels with matrices take " +
         Percent(ShareOf(matrices, total)) + " of it.";
}

std::string Headline(const ProgramReport& report) {
  const Recording& recording = report.recording;
  if (report.timing) return TimingSentence(report, *report.timing);
  if (recording.devices == 0)
    return "Nothing was recorded: the program created no Vulkan device, or did not load the layer.";
  if (report.task == Task::kTune) return TuningSentence(report);
  const std::size_t all = recording.MatrixKernels().size();
  if (report.task == Task::kRecord) {
    Usage matrices;
    for (const RecordedKernel* kernel : recording.MatrixKernels()) matrices += kernel->Total();
    return "Recorded " + Kernels(report, all) + ", with " +
           Percent(ShareOf(matrices, recording.Total())) + " of the program's GPU time, and " +
           Counted(recording.kernels.size() - all, "other kernel", "other kernels") + ".";
  }
  if (all == 0) return "The program dispatched no kernel with cooperative matrices.";
  if (report.task == Task::kCompare) return ComparingSentence(report);
  return "The compiler's figures, not timings, for " + Kernels(report, all) + ".";
}

std::vector<std::string> Caveats(const ProgramReport& report) {
  const Recording& recording = report.recording;
  std::vector<std::string> caveats;
  if (report.timing) AddTimingCaveats(report, *report.timing, caveats);
  if (report.task == Task::kTune && !recording.kernels.empty())
    caveats.push_back(ScopeSentence(report));
  AddOpenWork(report, caveats);
  if (recording.is_cut_short) caveats.emplace_back(formats::kCutShort);
  if (report.reuses_recording && report.kept_in.empty())
    caveats.emplace_back(
        "This is about the kernels that an earlier run recorded. If the program's settings have "
        "changed since, it may have others.");
  if (recording.was_ended_by_user)
    caveats.emplace_back("Ctrl-C ended the recording, so it has what the program did until then.");
  if (recording.lacks_children)
    caveats.emplace_back(
        "The program left processes running. What they dispatch from then on is not recorded.");
  if (const std::size_t incomplete = report.CountIncomplete(); incomplete != 0)
    caveats.push_back("Some dispatches of " + Kernels(report, incomplete) +
                      " cannot be replayed, for the reasons below.");

  std::set<std::string> devices, advice;
  std::size_t faithful = 0;
  bool has_cpu_timings = false;
  for (const auto& [name, kernel] : recording.kernels) {
    const KernelResult& result = report.ResultOf(kernel);
    if (!result.device.empty()) devices.insert(result.device);
    for (std::string& each : AdviceOn(kernel, result)) advice.insert(std::move(each));
    faithful += result.matches_program ? 1 : 0;
    has_cpu_timings |= result.is_cpu && result.seconds > 0;
    for (const Job& job : report.JobsOf(kernel)) {
      for (const std::string& variant : report.ResultOf(job).wrong_variants)
        caveats.push_back("The variant '" + variant + "' of " + job.name() +
                          " gave other outputs, and was rejected.");
    }
  }
  caveats.insert(caveats.end(), advice.begin(), advice.end());
  if (faithful != 0)
    caveats.push_back("Replayed, " + Kernels(report, faithful) +
                      " wrote just what the program's did.");
  if (recording.Total().seconds == 0 && recording.Total().dispatches != 0)
    caveats.emplace_back("The device kept no time, so shares are of dispatches.");
  for (const std::string& device : devices) caveats.push_back("Device: " + device);
  if (has_cpu_timings) caveats.emplace_back("These are CPU timings: they do not predict a GPU's.");
  return caveats;
}

}  // namespace coopt::runner
