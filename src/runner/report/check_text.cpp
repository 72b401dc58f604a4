#include <algorithm>

#include "src/runner/report/check_wording.hpp"
#include "src/runner/report/format.hpp"

namespace coopt::runner {
namespace {

constexpr std::size_t kShownFaults = 10, kShownAccesses = 5, kShownKernels = 3;

std::string CountsTable(const Simulation& simulation) {
  std::vector<std::vector<std::string>> rows = {{""}};
  for (auto [key, count] : ListCounts({})) {
    std::ranges::replace(key, '_', ' ');
    rows.push_back({key == "multiply adds" ? "multiply-adds" : key});
  }
  for (const CheckedVariant& variant : simulation.variants) {
    rows[0].push_back(variant.name);
    for (std::size_t row = 1; const auto& [key, count] : ListCounts(variant.counts)) {
      rows[row++].push_back(std::to_string(count));
    }
  }
  const auto is_all_zero = [](const auto& row) {
    return std::ranges::count(row, "0") + 1 == std::ssize(row);
  };
  rows.erase(std::remove_if(rows.begin() + 1, rows.end(), is_all_zero), rows.end());
  return Table(rows);
}

std::string FaultsText(const std::string& heading, const CheckedVariant& variant, bool added) {
  std::string text;
  std::size_t count = 0;
  for (const CheckedFault& each : variant.faults) {
    if (each.is_added != added || !each.is_shown() || ++count > kShownFaults) continue;
    const simulator::Fault& fault = each.fault;
    text += Line("  " + Heading(each)) + Line("    " + fault.message);
    if (fault.other && simulator::Describe(*fault.other) != simulator::Describe(fault.site))
      text += Line("    see also " + simulator::Describe(*fault.other));
  }
  if (count > kShownFaults)
    text += Line("  and " + std::to_string(count - kShownFaults) + " more, which --json lists");
  return count == 0 ? "" : "\n" + Line(heading) + text;
}

std::string ProfileText(const Simulation& simulation) {
  std::string text;
  for (const simulator::AccessProfile* access : WorstAccesses(simulation, kShownAccesses)) {
    if (text.empty())
      text = "\n" + Line("The accesses of " + simulation.variants[0].name + " that waste most" +
                         (access->site.line == 0 ? " (compile with -g for their lines):" : ":"));
    text += Line("  " + SourceLineOf(access->site) + ": " + CostOf(*access));
    for (const simulator::Remedy& remedy : access->remedies)
      text += Line("    " + Describe(remedy));
  }
  const std::vector<std::string> files = LinesThatNeverRan(simulation);
  if (!files.empty()) text += "\n" + Line("Lines that never ran:");
  for (const std::string& lines : files) text += Line("  " + lines);
  return text;
}

std::string LaunchText(const CheckedLaunch& launch, bool only_added) {
  std::string text = launch.name.empty() ? "" : Line("== " + Heading(launch));
  if (!launch.simulation) return text + Line("Not simulated: " + launch.error);
  const Simulation& simulation = *launch.simulation;
  const CheckedVariant& first = simulation.variants[0];
  text += Line(VerdictSentence(simulation, only_added));
  if (!only_added) text += FaultsText("Faults of " + first.name + ":", first, false);
  for (const CheckedVariant& variant : simulation.variants) {
    if (variant.unexpected.count != 0)
      text += "\n" + DifferencesTable(variant.unexpected, "expected", variant.name);
    if (variant.differences.count != 0)
      text += "\n" + DifferencesTable(variant.differences, first.name, variant.name);
    text += FaultsText("Faults that " + variant.name + " adds:", variant, true);
  }
  if (only_added) text += FaultsText("Faults that " + first.name + " has already:", first, false);
  const std::vector<std::string> remarks = Remarks(simulation);
  if (!remarks.empty()) text += "\n";
  for (const std::string& remark : remarks) text += Line(remark);
  // Of a program's many kernels, only the hottest are worth the room.
  if (!launch.name.empty() && simulation.profile.accesses.empty()) return text;
  return text + ProfileText(simulation) + "\n" + Line(ScopeSentence(launch)) +
         CountsTable(simulation);
}

}  // namespace

std::string CheckText(const CheckReport& report) {
  if (report.launches.at(0).name.empty()) return LaunchText(report.launches[0], report.only_added);
  std::string text = Line(SummarySentence(report));
  for (const CheckedLaunch* launch : NotableLaunches(report, kShownKernels))
    text += "\n" + LaunchText(*launch, report.only_added);
  return text + "\n" + Table(KernelRows(report)) + "\n" + Line(SummarySentence(report));
}

}  // namespace coopt::runner
