#include "src/io/text.hpp"

#include <algorithm>
#include <cmath>

#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"

namespace coopt::runner {
namespace {

using Row = std::vector<std::string>;
using std::to_string;

std::string Label(const std::string& name, bool identical) {
  return identical ? name + " (unchanged)" : name;
}

// Of VariantResults or Estimates.
std::string TargetLine(const auto& variants) {
  std::string targets;
  std::uint32_t subgroup_size = 0;
  for (const auto& variant : variants) {
    if (!variant.made_for) continue;
    targets += (targets.empty() ? "" : ", ") + variant.made_for->target;
    subgroup_size = variant.made_for->subgroup_size;
  }
  if (targets.empty()) return "";
  return Line("Target: " + targets + ", with subgroups of " + to_string(subgroup_size));
}

std::string ModuleTable(const Comparison& comparison) {
  std::vector<Row> rows = {{"", "matrix loads", "multiply-adds", "matrix variables",
                            "pipeline creation", "first dispatch"}};
  for (const VariantResult& variant : comparison.variants) {
    const auto& counts = variant.counts;
    rows.push_back({Label(variant.name, variant.identical),
                    counts ? to_string(counts->matrix_loads) : "-",
                    counts ? to_string(counts->multiply_adds) : "-",
                    counts ? to_string(counts->matrix_variables) : "-",
                    Duration(variant.creation_seconds), Duration(variant.first_run_seconds)});
  }
  return Table(rows);
}

std::string DifferenceTables(const Comparison& comparison) {
  std::string text;
  for (const VariantResult& variant : comparison.variants) {
    if (variant.differences.first.empty()) continue;
    const VariantResult& first = comparison.variants[0];
    text += "\n" + DifferencesTable(variant.differences, first.name,
                                    &variant == &first ? "a later run" : variant.name);
    if (comparison.outcome == Outcome::kUnrepeatable) break;
  }
  return text;
}

std::string TimingText(const Comparison& comparison) {
  const Timing& timing = *comparison.timing;
  std::vector<Row> rows = {{"", "time", "ratio [99% interval]", "verdict"}};
  if (comparison.operations > 0) rows[0].emplace_back("Gop/s");
  const auto add = [&](Row row, double seconds) {
    row.insert(row.begin() + 1, Duration(seconds));
    if (comparison.operations > 0) row.push_back(Fixed(comparison.operations / seconds / 1e9, 2));
    rows.push_back(std::move(row));
  };
  add({comparison.variants[0].name, "", ""}, timing.baseline_seconds);
  for (std::size_t i = 1; i < comparison.variants.size(); ++i) {
    const VariantResult& variant = comparison.variants[i];
    if (const SubjectTiming* own = comparison.TimingOf(i)) {
      add({variant.name, Interval(own->ratio), Name(own->verdict)}, own->seconds);
    } else {
      rows.push_back({variant.name, "-", "-", WhyUntimed(variant)});
    }
  }
  add({"A/A control", Interval(timing.control.ratio), Name(timing.control.verdict)},
      timing.control.seconds);
  std::string text = Table(rows) + "\n" + to_string(timing.rounds) + " rounds of " +
                     to_string(timing.dispatches) + " dispatches in random order. Twice the " +
                     "dispatches took " + Fixed(timing.doubling, 2) + " times as long.\n";
  if (!timing.steady) text += "The warm-up did not settle.\n";
  if (comparison.restored_inputs) {
    text += "The kernel reads what it writes, so its inputs were restored before each sample.\n";
  }
  if (!timing.doubt.empty()) return text + "No verdict: " + timing.doubt + ".\n";
  if (std::ranges::count(timing.candidates, Verdict::kInconclusive, &SubjectTiming::verdict) != 0) {
    text += "For a verdict, give more --seconds or quieten the machine.\n";
  }
  return text;
}

// A figure of each variant, with its ratio to the first.
Row FigureRow(const std::string& name, const std::vector<std::optional<double>>& values) {
  Row row = {name};
  for (const auto& value : values) {
    std::string cell = value ? Fixed(*value, *value == std::floor(*value) ? 0 : 2) : "-";
    if (row.size() > 1 && value && values[0].value_or(0) != 0) {
      cell += " (" + Fixed(*value / *values[0], 3) + ")";
    }
    row.push_back(cell);
  }
  return row;
}

}  // namespace

std::string DevicesText(const std::vector<vulkan::DeviceInfo>& devices) {
  std::string text;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const vulkan::DeviceInfo& device = devices[i];
    text += Line(to_string(i) + ": " + DeviceLine(LabelOf(device)));
    if (!device.features) {
      text += "   unusable: it lacks Vulkan 1.3\n";
      continue;
    }
    text += "   subgroups of " + to_string(device.subgroup_size) + " (" +
            to_string(device.min_subgroup_size) + " to " + to_string(device.max_subgroup_size) +
            "), " + to_string(device.properties.limits.maxComputeSharedMemorySize) +
            " bytes of shared memory\n";
    if (device.shapes.empty()) text += "   no cooperative matrices\n";
    for (const reflect::MatrixShape& shape : device.shapes) text += "   " + Describe(shape) + "\n";
  }
  return text;
}

std::string ComparisonText(const vulkan::DeviceInfo& device, const Comparison& comparison) {
  std::string text = Line("Device: " + DeviceLine(LabelOf(device))) +
                     TargetLine(comparison.variants) + "\n" + ModuleTable(comparison) + "\n" +
                     Line(OutcomeSentence(comparison)) + DifferenceTables(comparison);
  if (!comparison.timing) return text;
  text += "\n" + TimingText(comparison);
  return device.is_cpu() ? text + "These are CPU timings: they do not predict a GPU's.\n" : text;
}

std::string EstimatesText(const vulkan::DeviceInfo& device, const std::vector<Estimate>& estimates,
                          bool all) {
  std::vector<Row> rows = {{""}};
  for (const Estimate& estimate : estimates)
    rows[0].push_back(Label(estimate.name, estimate.identical));
  const auto add = [&](const std::string& name, const auto& get) {
    std::vector<std::optional<double>> values;
    values.reserve(estimates.size());
    for (const Estimate& estimate : estimates) values.push_back(get(estimate));
    rows.push_back(FigureRow(name, values));
  };
  for (std::size_t i = 0; i < kFigures.size(); ++i) {
    add(std::string(kFigures[i]), [&](const Estimate& estimate) { return estimate.figures[i]; });
  }
  if (std::ranges::all_of(estimates,
                          [](const Estimate& each) { return each.main_loop.has_value(); })) {
    rows.insert(rows.end(), {{}, {"main loop"}});
    add("  multiply-adds",
        [](const Estimate& estimate) { return estimate.main_loop->total.multiply_adds; });
    const auto names = estimates[0].main_loop->total.PerMultiplyAdd();
    for (std::size_t i = 0; i < names.size(); ++i) {
      add("  " + names[i].first + " for each", [&](const Estimate& estimate) {
        return estimate.main_loop->total.PerMultiplyAdd()[i].second;
      });
    }
  }
  // A driver whose names we do not all know still has its say.
  if (all || std::ranges::count(estimates[0].figures, std::optional<double>()) != 0) {
    rows.emplace_back();
    for (const vulkan::Statistic& statistic : estimates[0].statistics) {
      add(statistic.name, [&](const Estimate& estimate) {
        const auto found =
            std::ranges::find(estimate.statistics, statistic.name, &vulkan::Statistic::name);
        return found == estimate.statistics.end() ? std::nullopt : std::optional(found->value);
      });
    }
  }
  return Line("Compiler's counts and estimates, not timings, for " + DeviceLine(LabelOf(device))) +
         TargetLine(estimates) + "\n" + Table(rows);
}

std::string SuiteText(const SuiteResult& suite) {
  std::vector<Row> rows = {{"workload", "outputs", "original", "spirv-opt -O", "", "coopt", ""}};
  std::string remarks;
  for (const WorkloadResult& result : suite.workloads) {
    Row& row = rows.emplace_back(Row{result.name, result.Status()});
    if (!NoteOn(result).empty()) remarks += Line(result.name + ": " + NoteOn(result));
    if (!result.comparison) continue;
    remarks += DifferenceTables(*result.comparison);
    if (!result.comparison->timing) continue;
    row.push_back(Duration(result.comparison->timing->baseline_seconds));
    for (std::size_t i = 1; i < result.comparison->variants.size(); ++i) {
      const SubjectTiming* own = result.comparison->TimingOf(i);
      row.push_back(own ? Interval(own->ratio) : "-");
      row.push_back(own ? Name(own->verdict) : WhyUntimed(result.comparison->variants[i]));
    }
  }
  if (!suite.pending.empty()) remarks += Line(PendingSentence(suite));
  return Line("Device: " + DeviceLine(suite.device)) + Line("Target: " + suite.target) +
         "Ratios are times divided by the original's, with 99% intervals.\n" +
         (suite.device.is_cpu() ? "These are CPU timings: they do not predict a GPU's.\n" : "") +
         "\n" + Table(rows) + (remarks.empty() ? "" : "\n" + remarks);
}

}  // namespace coopt::runner
