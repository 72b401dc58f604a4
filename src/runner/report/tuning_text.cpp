#include <algorithm>
#include <cmath>

#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"

namespace coopt::runner {
namespace {

std::string TrialTable(const Tuning& tuning) {
  std::vector<std::vector<std::string>> rows = {{"candidate", "standing"}};
  if (tuning.estimated) {
    rows[0].insert(rows[0].end(), kFigures.begin(), kFigures.end());
  } else {
    rows[0].insert(rows[0].end(), {"time", "ratio [99% interval]", "verdict"});
  }
  for (const Trial& trial : tuning.trials) {
    std::vector<std::string>& row = rows.emplace_back();
    row = {trial.candidate.variant.name, Name(trial.standing)};
    if (const auto& timing = trial.timing) {
      row.insert(row.end(),
                 {Duration(timing->seconds), Interval(timing->ratio), Name(timing->verdict)});
    }
    if (!trial.estimate) continue;
    for (const auto& figure : trial.estimate->figures) {
      row.push_back(figure ? Fixed(*figure, 0) : "-");
    }
  }
  if (tuning.original_seconds > 0) rows[1].push_back(Duration(tuning.original_seconds));
  return Table(rows);
}

std::string AnswerOf(const Tuning& tuning) {
  if (tuning.chosen != 0)
    return "Winner: " + tuning.choice().variant.name +
           (tuning.trials[tuning.chosen].needs_tolerance ? ". It needs the tolerance." : "");
  const std::string answer =
      tuning.is_out_of_budget ? "Unfinished, with no winner so far"
      : tuning.is_too_noisy() ? "Too noisy to tell"
      : std::ranges::count(tuning.trials, Standing::kNotSimulated, &Trial::standing) != 0
          ? "What was faster could not be simulated"
      : tuning.left_out.empty() ? "No significant win"
                                : "No win among those that ran";
  return answer + ": the output is the original.";
}

// For each value of each setting: a bar to its best time, and dots for the others.
std::string Plot(const Tuning& tuning) {
  constexpr double kLongest = 2, kWidth = 48;
  const auto column = [&](double ratio) {
    return static_cast<std::size_t>(std::lround(std::min(ratio, kLongest) / kLongest * kWidth));
  };
  const Point& own = tuning.own_point.value();
  std::vector<std::vector<std::string>> rows;
  for (std::size_t i = 0; i < own.settings.size(); ++i) {
    std::map<std::int64_t, std::vector<double>> ratios = {{own.settings[i].value, {1}}};
    for (const Trial& trial : tuning.trials) {
      if (trial.timing && !trial.is_rejected())
        ratios[trial.candidate.point.value_or(own).settings[i].value].push_back(
            trial.timing->ratio.estimate);
    }
    for (const auto& [value, all] : ratios) {
      std::string line(column(kLongest) + 1, ' ');
      for (const double ratio : all) line[column(ratio)] = '.';
      std::fill_n(line.begin(), column(std::ranges::min(all)) + 1, '#');
      line[column(1)] = '|';
      if (ratios.size() > 1)
        rows.push_back({value == ratios.begin()->first ? own.settings[i].name : "",
                        std::to_string(value), Fixed(std::ranges::min(all), 2),
                        line.substr(0, line.find_last_not_of(' ') + 1)});
    }
  }
  return rows.empty()
             ? ""
             : "Each value's best time (#) and its others (.), beside the original's (|):\n" +
                   Table(rows) + "\n";
}

std::string ValuesToPaste(const Point& point) {
  std::string text =
                  "\nThe best values. They were checked on this launch alone, and another size may "
                  "need others:\n",
              flags;
  for (const auto& [name, id, value, is_changed] : point.settings) {
    const std::string number = std::to_string(value);
    text += Line("  " + name + " = " + number + ";" +
                 (id ? "  // constant_id " + std::to_string(*id) : ""));
    flags += id ? "--spec " + std::to_string(*id) + "=" + number + " "
                : "--subgroup-size " + number + " ";
  }
  const auto [x, y, z] = point.groups;
  const auto grid = [&, x = x, y = y, z = z](const char* comma) {
    return std::to_string(x) + comma + std::to_string(y) + comma + std::to_string(z);
  };
  return text + Line("  vkCmdDispatch(commands, " + grid(", ") + ");") +
         Line("As flags of compare and check: " + flags + "--groups " + grid(","));
}

std::string NotesOnSpace(const Tuning& tuning) {
  constexpr std::size_t kShown = 5;
  std::string text = Plot(tuning);
  for (const Trial& trial : tuning.trials) {
    if (!trial.objection.empty())
      text += Line("Rejected by the simulator: " + trial.candidate.variant.name + ": " +
                   trial.objection);
  }
  for (std::size_t shown = 0; const auto& [name, why] : tuning.unbuilt) {
    if (++shown <= kShown) text += Line("Not run: " + name + ": " + why);
  }
  if (tuning.unbuilt.size() > kShown)
    text += Line("Not run: " + std::to_string(tuning.unbuilt.size() - kShown) +
                 " more, which --json lists.");
  if (tuning.unbuilt.empty() &&
      std::ranges::none_of(tuning.trials,
                           [](const Trial& trial) { return trial.candidate.point.has_value(); }) &&
      !tuning.is_out_of_budget)
    text += "The space allows no other values on this device.\n";
  return text;
}

}  // namespace

std::string TuningText(const vulkan::DeviceInfo& device, const Tuning& tuning) {
  const char* heading = tuning.estimated ? "Compiler's estimates, not timings, for " : "Device: ";
  std::string text = Line(heading + DeviceLine(LabelOf(device))) + "\n" + TrialTable(tuning) + "\n";
  if (tuning.own_point) text += NotesOnSpace(tuning);
  for (const Trial& trial : tuning.trials) {
    std::string twins;
    for (const std::string& twin : trial.candidate.twins)
      twins += (twins.empty() ? "" : ", ") + twin;
    if (twins.empty()) continue;
    text += Line("The same bytes as " + trial.candidate.variant.name + ": " + twins + ".");
  }
  for (const std::string& name : tuning.left_out)
    text += Line("Left out, since it failed on the device: " + name + ".");
  for (const Remark& refusal : tuning.refusals)
    text += Line("Not tried: " + refusal.pass + ", since " + refusal.message + " (" + refusal.pass +
                 "." + refusal.reason + ").");
  if (!tuning.refusals.empty() && tuning.has_open_constants)
    text += "Some constants are open, which may be the cause. --final-spec fixes them.\n";
  if (tuning.estimated) {
    text += "Nothing ran, so no outputs were checked.\n";
  } else if (device.is_cpu()) {
    text += "These are CPU timings: they do not predict a GPU's.\n";
  }
  if (!tuning.doubt.empty()) text += "No verdict: " + tuning.doubt + ".\n";
  if (tuning.is_out_of_budget) text += std::string("Note: ") + kOutOfBudget + ".\n";
  if (const auto& again = tuning.confirmation) {
    text +=
        "The leader, timed afresh: " + Interval(again->ratio) + ", " + Name(again->verdict) + ".\n";
  }
  if (tuning.is_too_noisy()) text += std::string("Note: ") + kTooNoisyToTell + ".\n";
  if (tuning.choice().point) text += ValuesToPaste(*tuning.choice().point);
  return text + "\n" + Line(AnswerOf(tuning)) +
         Line("Flags for spirv-coopt: " + CommandLine(tuning.choice().Flags()));
}

}  // namespace coopt::runner
