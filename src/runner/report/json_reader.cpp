// The inverse of SuiteJson, for a run that is resumed and for results that cross a pipe.
#include <nlohmann/json.hpp>

#include "src/runner/report/report.hpp"

namespace coopt::runner {
namespace {

using StoredJson = nlohmann::ordered_json;

template <typename Enum>
Enum Named(const std::string& name, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (Name(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  throw Error("'" + name + "' is no known outcome or verdict");
}

// JSON has no infinity, and holds null in its place.
double Real(const StoredJson& json) {
  return json.is_null() ? std::numeric_limits<double>::infinity() : json.get<double>();
}

SubjectTiming ReadSubject(const StoredJson& json) {
  return {Real(json.at("seconds")),
          {Real(json.at("ratio")), Real(json.at("ratio_low")), Real(json.at("ratio_high"))},
          Named(json.at("verdict"), Verdict::kInconclusive)};
}

VariantResult ReadVariantResult(const StoredJson& json) {
  VariantResult variant = {
      .name = json.at("name"),
      .identical = json.at("unchanged"),
      .ran = json.at("ran"),
      .creation_seconds = json.at("pipeline_creation_seconds"),
      .first_run_seconds = json.at("first_dispatch_seconds"),
      .differences = {json.at("different_elements"), json.at("tolerated_elements")},
      .repeatable = json.at("repeatable")};
  if (const StoredJson& made_for = json.at("made_for"); !made_for.is_null()) {
    variant.made_for = MadeFor{made_for.at("target"), made_for.at("subgroup_size")};
  }
  if (const StoredJson& counts = json.at("counts"); !counts.is_null()) {
    variant.counts = Counts{.instructions = counts.at("instructions"),
                            .matrix_variables = counts.at("matrix_variables"),
                            .matrix_loads = counts.at("matrix_loads"),
                            .matrix_stores = counts.at("matrix_stores"),
                            .multiply_adds = counts.at("multiply_adds")};
  }
  for (const StoredJson& each : json.at("first_differences")) {
    variant.differences.first.push_back({each.at("buffer"), each.at("offset"), each.at("element"),
                                         each.at("expected"), each.at("actual")});
  }
  return variant;
}

Comparison ReadComparison(const StoredJson& json) {
  // "error" stands for equal outputs of those variants that did run.
  const std::string outcome = json.at("outcome");
  Comparison comparison = {
      .outcome = outcome == "error" ? Outcome::kEqual : Named(outcome, Outcome::kNothingCompared),
      .written = json.at("written_elements"),
      .nans = json.at("nan_elements"),
      .gap = json.value("gap", outcome == "wrote-nothing" ? json.at("summary") : StoredJson("")),
      .reference_error = json.at("reference_error"),
      .operations = json.at("operations")};
  const StoredJson& variants = json.at("variants");
  if (variants.empty()) throw Error("a workload has no variants");
  for (const StoredJson& each : variants) comparison.variants.push_back(ReadVariantResult(each));
  const StoredJson& timing = json.at("timing");
  if (timing.is_null()) return comparison;
  comparison.restored_inputs = timing.at("restored_inputs");
  comparison.timing = Timing{.baseline_seconds = Real(variants.at(0).at("seconds")),
                             .control = ReadSubject(timing.at("control")),
                             .rounds = timing.at("rounds"),
                             .dispatches = timing.at("dispatches_per_sample"),
                             .steady = timing.at("steady"),
                             .doubling = Real(timing.at("doubling")),
                             .doubt = timing.at("doubt")};
  for (std::size_t i = 1; i < variants.size(); ++i) {
    if (!comparison.variants[i].agrees()) continue;
    comparison.timing->candidates.push_back(ReadSubject(variants.at(i)));
  }
  return comparison;
}

}  // namespace

SuiteResult ParseSuiteJson(const std::string& text) try {
  const StoredJson json = StoredJson::parse(text);
  if (json.at("kind") != "suite" || json.at("version") != kReportVersion) {
    throw Error("it is no suite report of version " + std::to_string(kReportVersion));
  }
  if (!json.contains("settings")) return {};
  const StoredJson& device = json.at("device");
  SuiteResult suite = {.device = {device.at("name"), device.at("driver"), device.at("kind")},
                       .target = json.at("target"),
                       .pending = json.at("pending").get<std::vector<std::string>>(),
                       .settings = json.at("settings")};
  for (const StoredJson& each : json.at("workloads")) {
    WorkloadResult result = {.name = each.at("name"),
                             .description = each.at("description"),
                             .size = each.at("size"),
                             .error = each.at("error")};
    if (each.at("outcome") == "skipped") result.skipped = each.at("summary");
    if (each.contains("variants")) result.comparison = ReadComparison(each);
    suite.workloads.push_back(std::move(result));
  }
  return suite;
} catch (const StoredJson::exception& error) {
  throw Error(error.what());
}

}  // namespace coopt::runner
