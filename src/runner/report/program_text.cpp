#include <algorithm>
#include <set>

#include "src/runner/report/format.hpp"
#include "src/runner/report/program.hpp"

namespace coopt::runner {
namespace {

// The page and the JSON list them all.
constexpr std::size_t kMostWithoutMatrices = 30;

std::vector<const RecordedKernel*> KernelsToList(const ProgramReport& report) {
  std::vector<const RecordedKernel*> listed;
  std::size_t others = 0;
  for (const RecordedKernel* kernel : report.recording.HottestFirst()) {
    if (!report.JobsOf(*kernel).empty() || ++others <= kMostWithoutMatrices)
      listed.push_back(kernel);
  }
  return listed;
}

std::string KernelTable(const ProgramReport& report) {
  const Recording& recording = report.recording;
  const Usage total = recording.Total();
  const auto start = [&](const std::string& title, const Usage& usage) -> std::vector<std::string> {
    return {title, Percent(ShareOf(usage, total)), std::to_string(usage.dispatches)};
  };
  std::vector<std::vector<std::string>> rows = {{"kernel", "GPU time", "dispatches"}};
  if (report.task == Task::kCompare || report.task == Task::kTune)
    rows[0].insert(rows[0].end(), {"result", "before", "after", "ratio [99% interval]"});
  const std::vector<const RecordedKernel*> listed = KernelsToList(report);
  for (const RecordedKernel* kernel : listed) {
    std::vector<std::string>& row = rows.emplace_back(start(ShortTitle(*kernel), kernel->Total()));
    const KernelResult& result = report.ResultOf(*kernel);
    if (report.task != Task::kRecord || !kernel->has_matrices) row.push_back(StatusPhrase(result));
    if (report.task == Task::kTune && result.status == KernelStatus::kNoMatrices)
      row.back() += ", no search";
    if (result.seconds == 0) continue;
    row.insert(row.end(),
               {Duration(result.seconds), Duration(result.seconds * result.ratio.estimate),
                Interval(result.ratio)});
  }
  const std::set<const RecordedKernel*> shown(listed.begin(), listed.end());
  Usage rest;
  for (const auto& [name, kernel] : recording.kernels) {
    if (!shown.contains(&kernel)) rest += kernel.Total();
  }
  if (rest.dispatches != 0)
    rows.push_back(start(
        std::to_string(recording.kernels.size() - listed.size()) + " more without matrices", rest));
  if (recording.others.dispatches != 0)
    rows.push_back(start("code that the layer did not get", recording.others));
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
  using enum KernelStatus;
  const KernelResult& result = report.ResultOf(Job{&kernel});
  std::vector<std::string> lines;
  if (!report.JobsOf(kernel).empty() || report.IsMissed(kernel) || report.task == Task::kRecord)
    lines = ObstaclesOf(kernel, report.ResultOf(kernel));
  if (!result.note.empty()) lines.push_back(result.note);
  if (result.tried != 0)
    lines.push_back("candidates tried: " + std::to_string(result.tried) +
                    (result.has_more_to_try ? " so far" : ""));
  if (report.task == Task::kStats) {
    for (const CodeFigure& figure : result.figures)
      lines.push_back(figure.name + ": " + Change(figure, "->"));
  } else if (result.status == kWinner || result.status == kEqual) {
    lines.push_back("rewritten: " + Codes(result.rewrites));
    if (!result.obstacles.empty())
      lines.push_back("in the way of more: " + Codes(result.obstacles));
  } else if ((result.status == kUnchanged || result.status == kNoGain) &&
             !result.obstacles.empty()) {
    lines.push_back("in the way: " + Codes(result.obstacles));
  }
  std::ranges::copy(LaunchLines(report, kernel), std::back_inserter(lines));
  std::string text = lines.empty() ? "" : "\n" + Line(ShortTitle(kernel));
  for (const std::string& line : lines) text += "  " + Line(line);
  return text;
}

}  // namespace

std::string ProgramText(const ProgramReport& report) {
  std::string text = Line(Headline(report));
  for (const std::string& caveat : Caveats(report)) text += Line(caveat);
  if (!report.recording.kernels.empty()) text += "\n" + KernelTable(report);
  for (const RecordedKernel* kernel : KernelsToList(report)) text += Details(report, *kernel);
  return report.how_to_use.empty() ? text
                                   : text + "\nTo use it:\n" + Line("  " + report.how_to_use);
}

}  // namespace coopt::runner
