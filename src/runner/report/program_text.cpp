#include <algorithm>
#include <cmath>

#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"

namespace coopt::runner {
namespace {

constexpr std::size_t kLongestTitle = 40;

std::string Counted(std::uint64_t count, const std::string& one, const std::string& many) {
  return std::to_string(count) + " " + (count == 1 ? one : many);
}

std::string Kernels(std::size_t count) { return Counted(count, "matrix kernel", "matrix kernels"); }

// Those whose search neither found a winner nor came to its end, noise apart.
std::size_t CountUnfinished(const ProgramReport& report) {
  using enum KernelStatus;
  if (report.task != Task::kTune) return 0;
  return std::ranges::count_if(report.recording.kernels, [&](const auto& entry) {
    const KernelStatus status = report.ResultOf(entry.second).status;
    if (status == kNoGain) return !entry.second.IsWhollyReplayable();
    return status != kWinner && status != kUnchanged && status != kTooNoisy;
  });
}

std::string TimingSentence(const ProgramReport& report, const ProgramTiming& timing) {
  const std::string evidence = ": it takes " + Interval(timing.ratio) + " of its " +
                               Duration(timing.seconds) + " (99% interval, " +
                               std::to_string(timing.pairs) + " pairs of runs).";
  if (timing.verdict == Verdict::kFaster)
    return "The program is " + Fixed(1 / timing.ratio.estimate, 2) + " times faster" + evidence;
  if (timing.verdict == Verdict::kSlower)
    return "The program is SLOWER, so run it without the layer" + evidence;
  if (timing.changed_pipelines == 0) return "Nothing was changed in the program" + evidence;
  if (timing.verdict == Verdict::kInconclusive && timing.ratio.low < 1 - kNegligible) {
    return "Too noisy to tell whether the program is faster" + evidence +
           " Quieten the machine, or give more --runs.";
  }
  const bool is_open = CountUnfinished(report) + report.Count(KernelStatus::kTooNoisy) != 0;
  return (is_open ? "Unfinished: the winners so far do not show in the whole program"
                  : "No gain could be measured in the whole program") +
         evidence;
}

std::string TuningSentence(const ProgramReport& report) {
  const std::size_t winners = report.Count(KernelStatus::kWinner),
                    all = report.recording.kernels.size();
  if (winners == 0) {
    if (const std::size_t left = CountUnfinished(report)) {
      return "Unfinished: no winner so far, and " + std::to_string(left) + " of " + Kernels(all) +
             " could not be searched in full.";
    }
    if (const std::size_t noisy = report.Count(KernelStatus::kTooNoisy)) {
      return "Too noisy to tell: for " + std::to_string(noisy) + " of " + Kernels(all) +
             ", the timings neither show a gain nor rule one out.";
    }
    return "No gain: no variant beat the program's own kernels, so nothing is changed.";
  }
  double saved = 0;
  for (const auto& [name, kernel] : report.recording.kernels) {
    const KernelResult& result = report.ResultOf(kernel);
    if (result.status == KernelStatus::kWinner)
      saved += report.recording.ShareOf(kernel.Replayable()) * (1 - result.ratio.estimate);
  }
  return std::to_string(winners) + " of " + Kernels(all) +
         " got faster. Going by their timings, that saves " + Percent(saved) +
         " of the program's GPU time.";
}

std::string ComparingSentence(const ProgramReport& report) {
  if (const std::size_t wrong = report.Count(KernelStatus::kDifferent)) {
    return "Outputs DIFFER after optimizing in " + Kernels(wrong) + ".";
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
  const std::size_t all = report.recording.kernels.size();
  if (equal == 0) return "Nothing was compared, in any of " + Kernels(all) + ".";
  const std::string outputs =
      std::string(equal < all || report.CountIncomplete() != 0 ? "Not everything was compared. "
                                                               : "") +
      "Outputs are equal in " + std::to_string(equal) + " of " + Kernels(all) + ", which changed " +
      Elements(written) + ", " + (nans == 0 ? "none" : std::to_string(nans)) + " to NaN";
  const auto is_timed = [](const auto& entry) { return entry.second.seconds > 0; };
  if (std::ranges::none_of(report.results, is_timed)) return outputs + "; none was timed.";
  return outputs + "; timings show a gain in " + with(Verdict::kFaster) + " and a loss in " +
         with(Verdict::kSlower) + ".";
}

std::string ShortTitle(const RecordedKernel& kernel) {
  if (kernel.label.empty()) return kernel.name;
  const bool is_long = kernel.label.size() > kLongestTitle;
  return kernel.name + " " + kernel.label.substr(0, kLongestTitle) + (is_long ? "..." : "");
}

std::string KernelTable(const ProgramReport& report) {
  const Recording& recording = report.recording;
  const auto start = [&](const std::string& title, const Usage& usage) -> std::vector<std::string> {
    return {title, Percent(recording.ShareOf(usage)), std::to_string(usage.dispatches)};
  };
  std::vector<std::vector<std::string>> rows = {{"kernel", "GPU time", "dispatches"}};
  if (report.task == Task::kCompare || report.task == Task::kTune) {
    rows[0].insert(rows[0].end(), {"result", "before", "after", "ratio [99% interval]"});
  }
  for (const RecordedKernel* kernel : recording.HottestFirst()) {
    std::vector<std::string>& row = rows.emplace_back(start(ShortTitle(*kernel), kernel->Total()));
    const KernelResult& result = report.ResultOf(*kernel);
    if (report.task != Task::kRecord) row.push_back(StatusPhrase(result));
    if (result.seconds == 0) continue;
    row.insert(row.end(),
               {Duration(result.seconds), Duration(result.seconds * result.ratio.estimate),
                Interval(result.ratio)});
  }
  rows.push_back(start("without matrices", recording.others));
  return Table(rows);
}

std::string Codes(const std::vector<CauseSummary>& causes) {
  constexpr std::size_t kShown = 3;
  std::string text;
  for (const CauseSummary& cause : std::span(causes).first(std::min(kShown, causes.size()))) {
    text += (text.empty() ? "" : ", ") + std::to_string(cause.count) + " " + cause.code;
    if (!cause.places.empty()) text += " (" + cause.places[0] + ")";
  }
  return causes.size() > kShown ? text + ", ..." : text;
}

std::string Details(const ProgramReport& report, const RecordedKernel& kernel) {
  const KernelResult& result = report.ResultOf(kernel);
  std::vector<std::string> lines = ObstaclesOf(kernel);
  if (!result.note.empty()) lines.push_back(result.note);
  if (report.task == Task::kStats) {
    for (const CodeFigure& figure : result.figures)
      lines.push_back(figure.name + ": " + Change(figure, "->"));
  } else if (result.status == KernelStatus::kWinner || result.status == KernelStatus::kEqual) {
    lines.push_back("rewritten: " + Codes(result.rewrites));
    if (!result.obstacles.empty())
      lines.push_back("in the way of more: " + Codes(result.obstacles));
  }
  std::string text = lines.empty() ? "" : "\n" + Line(ShortTitle(kernel));
  for (const std::string& line : lines) text += "  " + Line(line);
  return text;
}

}  // namespace

std::string Percent(double share) { return Fixed(100 * share, 1) + "%"; }

std::string Change(const CodeFigure& figure, const char* arrow) {
  const auto show = [](double value) { return Fixed(value, value == std::floor(value) ? 0 : 2); };
  return show(figure.before) + " " + arrow + " " + show(figure.after);
}

std::string StatusPhrase(const KernelResult& result) {
  constexpr const char* kPhrases[] = {"not reached",    "cannot be replayed", "failed",
                                      "replay differs", "nothing to rewrite", "compiled",
                                      "equal",          "outputs DIFFER",     "nothing compared",
                                      "unfinished",     "too noisy",          "no gain",
                                      "faster"};
  const std::string phrase = kPhrases[static_cast<int>(result.status)];
  return result.status == KernelStatus::kEqual && result.seconds > 0
             ? phrase + ", " + Name(result.verdict)
             : phrase;
}

std::vector<std::string> ObstaclesOf(const RecordedKernel& kernel) {
  std::map<std::string, std::uint64_t> counts;
  for (const auto& [name, launch] : kernel.launches) {
    if (!launch.has_workload) counts[launch.obstacle] += launch.usage.dispatches;
  }
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [obstacle, count] : counts) {
    lines.push_back(Counted(count, "dispatch", "dispatches") + " cannot be replayed: " + obstacle);
  }
  return lines;
}

std::string Headline(const ProgramReport& report) {
  const Recording& recording = report.recording;
  if (report.timing) return TimingSentence(report, *report.timing);
  if (recording.devices == 0) {
    return "Nothing was recorded: the program created no Vulkan device, or did not load the layer.";
  }
  if (recording.is_cut_short && report.task == Task::kTune &&
      report.Count(KernelStatus::kWinner) == 0) {
    return "Unfinished: no winner so far, in a recording that was cut short.";
  }
  if (recording.kernels.empty()) {
    return std::string(report.task == Task::kTune ? "No gain: the" : "The") +
           " program dispatched no kernel with cooperative matrices.";
  }
  if (report.task == Task::kTune) return TuningSentence(report);
  if (report.task == Task::kCompare) return ComparingSentence(report);
  if (report.task == Task::kStats)
    return "The compiler's figures, not timings, for " + Kernels(recording.kernels.size()) + ".";
  return "Recorded " + Kernels(recording.kernels.size()) + ", with " +
         Percent(1 - recording.ShareOf(recording.others)) + " of the program's GPU time.";
}

std::vector<std::string> Caveats(const ProgramReport& report) {
  std::vector<std::string> caveats;
  const bool is_tuned = report.task == Task::kTune && report.Count(KernelStatus::kWinner) != 0;
  if (report.timing && is_tuned) caveats.push_back(TuningSentence(report));
  if (report.timing && report.timing->changed_pipelines == 0) {
    caveats.emplace_back("The layer changed no pipeline in these runs.");
  }
  if (!report.profile.empty() &&
      (report.timing ? report.timing->verdict == Verdict::kFaster : is_tuned)) {
    caveats.push_back(
        "To use it, run with the layer and COOPT_PROFILE=" + report.profile +
        (report.allowed.fast_math ? " COOPT_FAST_MATH=1" : "") +
        (report.allowed.distinct_bindings ? " COOPT_ASSUME_BINDINGS_DISTINCT=1" : ""));
  }
  if (report.recording.is_cut_short) caveats.emplace_back(formats::kCutShort);
  if (const std::size_t incomplete = report.CountIncomplete(); incomplete != 0) {
    caveats.push_back("Some dispatches of " + Kernels(incomplete) +
                      " cannot be replayed, for the reasons below.");
  }
  std::set<std::string> devices;
  std::size_t faithful = 0;
  bool has_cpu_timings = false;
  for (const auto& [name, result] : report.results) {
    if (!result.device.empty()) devices.insert(result.device);
    faithful += result.matches_program ? 1 : 0;
    has_cpu_timings |= result.is_cpu && result.seconds > 0;
    for (const std::string& variant : result.wrong_variants) {
      caveats.push_back("The variant '" + variant + "' of " + name +
                        " gave other outputs, and was rejected.");
    }
  }
  if (faithful != 0)
    caveats.push_back("Replayed, " + Kernels(faithful) + " wrote just what the program's did.");
  const std::size_t left =
      report.Count(KernelStatus::kPending) + report.Count(KernelStatus::kUnfinished);
  if (left != 0 && report.task != Task::kRecord) {
    caveats.push_back(
        "The budget ran out with " + Kernels(left) +
        " to go. Raise --budget, or run this again on the same recording, which `run` "
        "keeps with --recording FOLDER.");
  }
  if (const std::size_t noisy = report.Count(KernelStatus::kTooNoisy)) {
    caveats.push_back("The timings of " + Kernels(noisy) +
                      " were too noisy. Quieten the machine, or give more --seconds and --budget.");
  }
  if (report.recording.Total().seconds == 0 && report.recording.Total().dispatches != 0) {
    caveats.emplace_back("The device kept no time, so shares are of dispatches.");
  }
  for (const std::string& device : devices) caveats.push_back("Device: " + device);
  if (has_cpu_timings) caveats.emplace_back("These are CPU timings: they do not predict a GPU's.");
  return caveats;
}

std::string ProgramText(const ProgramReport& report) {
  std::string text = Line(Headline(report));
  for (const std::string& caveat : Caveats(report)) text += Line(caveat);
  if (report.recording.kernels.empty()) return text;
  text += "\n" + KernelTable(report);
  for (const RecordedKernel* kernel : report.recording.HottestFirst())
    text += Details(report, *kernel);
  return text;
}

}  // namespace coopt::runner
