#include <algorithm>

#include "src/runner/report/format.hpp"
#include "src/runner/report/json_parts.hpp"
#include "src/runner/report/report.hpp"

namespace coopt::runner {
namespace {

Json ToJson(const DeviceLabel& device) {
  return {{"name", device.name}, {"driver", device.driver}, {"kind", device.kind}};
}

Json ToJson(const std::optional<Counts>& counts) {
  if (!counts) return nullptr;
  return {{"instructions", counts->instructions},
          {"matrix_variables", counts->matrix_variables},
          {"matrix_loads", counts->matrix_loads},
          {"matrix_stores", counts->matrix_stores},
          {"multiply_adds", counts->multiply_adds}};
}

Json ToJson(const SubjectTiming& timing) {
  return {{"seconds", timing.seconds},
          {"ratio", timing.ratio.estimate},
          {"ratio_low", timing.ratio.low},
          {"ratio_high", timing.ratio.high},
          {"verdict", Name(timing.verdict)}};
}

Json ToJson(const VariantResult& variant) {
  Json json = {{"name", variant.name},
               {"unchanged", variant.identical},
               {"ran", variant.ran},
               {"made_for", MadeForJson(variant.made_for)},
               {"counts", ToJson(variant.counts)},
               {"pipeline_creation_seconds", variant.creation_seconds},
               {"first_dispatch_seconds", variant.first_run_seconds},
               {"repeatable", variant.repeatable}};
  json.update(DifferencesJson(variant.differences));
  return json;
}

Json ToJson(const Comparison& comparison) {
  Json json = {
      {"outcome", Name(comparison.outcome)},
      {"summary", OutcomeSentence(comparison)},
      {"written_elements", comparison.written},
      {"nan_elements", comparison.nans},
      {"gap", comparison.gap},
      {"reference_error", comparison.reference_error},
      {"matches_program", comparison.matches_program ? Json(*comparison.matches_program) : Json()},
      {"operations", comparison.operations},
      {"timing", nullptr},
      {"variants", Json::array()}};
  for (const VariantResult& variant : comparison.variants)
    json["variants"].push_back(ToJson(variant));
  if (!comparison.timing) return json;
  const Timing& timing = *comparison.timing;
  json["timing"] = {{"confidence", kConfidence},
                    {"rounds", timing.rounds},
                    {"dispatches_per_sample", timing.dispatches},
                    {"steady", timing.steady},
                    {"doubling", timing.doubling},
                    {"restored_inputs", comparison.restored_inputs},
                    {"doubt", timing.doubt},
                    {"control", ToJson(timing.control)}};
  json["variants"][0]["seconds"] = timing.baseline_seconds;
  for (std::size_t i = 1; i < comparison.variants.size(); ++i) {
    if (const SubjectTiming* own = comparison.TimingOf(i)) json["variants"][i].update(ToJson(*own));
  }
  return json;
}

Json ToJson(const MachineCounts& counts) {
  Json json = {{"multiply_adds", counts.multiply_adds},
               {"instructions", counts.instructions},
               {"shared_memory", counts.shared_memory},
               {"global_memory", counts.global_memory},
               {"barriers", counts.barriers}};
  for (auto [name, value] : counts.PerMultiplyAdd()) {
    std::ranges::replace(name, ' ', '_');
    json["per_multiply_add"][name] = value;
  }
  return json;
}

Json ToJson(const std::optional<MainLoop>& main_loop) {
  if (!main_loop) return nullptr;
  Json json = ToJson(main_loop->total);
  json["loops"] = Json::array();
  for (const MachineCounts& loop : main_loop->loops) json["loops"].push_back(ToJson(loop));
  return json;
}

Json FiguresOf(const Estimate& estimate) {
  Json json = Json::object();
  for (std::size_t i = 0; i < kFigures.size(); ++i) {
    const std::optional<double>& figure = estimate.figures[i];
    json[std::string(kFigures[i])] = figure ? Json(*figure) : Json();
  }
  return json;
}

Json PointJson(const Point& point) {
  Json values = Json::object();
  for (const Point::Setting& each : point.settings) values[each.name] = each.value;
  return {{"values", values}, {"groups", point.groups}};
}

}  // namespace

std::string DevicesJson(const std::vector<vulkan::DeviceInfo>& devices) {
  Json list = Json::array();
  for (const vulkan::DeviceInfo& device : devices) {
    Json& json = list.emplace_back(ToJson(LabelOf(device)));
    json["usable"] = device.features.has_value();
    json["subgroup_size"] = device.subgroup_size;
    json["min_subgroup_size"] = device.min_subgroup_size;
    json["max_subgroup_size"] = device.max_subgroup_size;
    json["shared_memory_bytes"] = device.properties.limits.maxComputeSharedMemorySize;
    json["shapes"] = Json::array();
    for (const reflect::MatrixShape& shape : device.shapes) {
      json["shapes"].push_back({{"m", shape.m},
                                {"n", shape.n},
                                {"k", shape.k},
                                {"a", Name(shape.a)},
                                {"b", Name(shape.b)},
                                {"c", Name(shape.c)},
                                {"result", Name(shape.result)},
                                {"saturating", shape.saturating},
                                {"scope", shape.workgroup_scope ? "workgroup" : "subgroup"},
                                {"invocations", shape.invocations},
                                {"flexible", shape.flexible}});
    }
  }
  return JsonReport("devices", {{"devices", list}});
}

std::string ComparisonJson(const vulkan::DeviceInfo& device, const Comparison& comparison) {
  Json json = {{"device", ToJson(LabelOf(device))}};
  json.update(ToJson(comparison));
  return JsonReport("compare", json);
}

std::string EstimatesJson(const vulkan::DeviceInfo& device,
                          const std::vector<Estimate>& estimates) {
  Json variants = Json::array();
  for (const Estimate& estimate : estimates) {
    Json& json = variants.emplace_back(Json{{"name", estimate.name},
                                            {"unchanged", estimate.identical},
                                            {"made_for", MadeForJson(estimate.made_for)},
                                            {"counts", ToJson(estimate.counts)}});
    json.update(FiguresOf(estimate));
    json["main_loop"] = ToJson(estimate.main_loop);
    json["driver"] = Json::object();
    for (const vulkan::Statistic& statistic : estimate.statistics) {
      json["driver"][statistic.name] = statistic.value;
    }
  }
  return JsonReport("stats", {{"device", ToJson(LabelOf(device))}, {"variants", variants}});
}

std::string TuningJson(const vulkan::DeviceInfo& device, const std::vector<std::string>& targets,
                       const Tuning& tuning) {
  Json candidates = Json::array();
  for (const Trial& trial : tuning.trials) {
    Json& json = candidates.emplace_back(Json{{"name", trial.candidate.variant.name},
                                              {"standing", Name(trial.standing)},
                                              {"flags", trial.candidate.Flags()},
                                              {"same_bytes", trial.candidate.twins}});
    if (trial.timing) json.update(ToJson(*trial.timing));
    if (trial.estimate) json.update(FiguresOf(*trial.estimate));
    if (tuning.own_point) json.update(PointJson(trial.candidate.point.value_or(*tuning.own_point)));
    if (!trial.objection.empty()) json["objection"] = trial.objection;
  }
  if (tuning.original_seconds > 0) candidates[0]["seconds"] = tuning.original_seconds;
  return JsonReport(
      "tune",
      {{"device", ToJson(LabelOf(device))},
       {"targets", targets},
       {"method", tuning.estimated ? "estimates" : "timing"},
       {"chosen", tuning.choice().variant.name},
       {"flags", tuning.choice().Flags()},
       {"confirmation", tuning.confirmation ? ToJson(*tuning.confirmation) : Json()},
       {"doubt", tuning.doubt},
       {"too_noisy", tuning.is_too_noisy()},
       {"out_of_budget", tuning.is_out_of_budget},
       {"left_out", tuning.left_out},
       {"best",
        tuning.own_point ? PointJson(tuning.choice().point.value_or(*tuning.own_point)) : Json()},
       {"not_run", tuning.unbuilt},
       {"candidates", candidates}});
}

std::string SuiteJson(const SuiteResult& suite) {
  Json workloads = Json::array();
  for (const WorkloadResult& result : suite.workloads) {
    Json& json = workloads.emplace_back(Json{{"name", result.name},
                                             {"description", result.description},
                                             {"size", result.size},
                                             {"outcome", result.Status()},
                                             {"summary", NoteOn(result)},
                                             {"error", result.error}});
    if (!result.comparison) continue;
    json.update(ToJson(*result.comparison));
    if (result.error.empty()) continue;
    json.update({{"outcome", result.Status()}, {"summary", NoteOn(result)}});
  }
  return JsonReport("suite", {{"device", ToJson(suite.device)},
                              {"target", suite.target},
                              {"settings", suite.settings},
                              {"pending", suite.pending},
                              {"workloads", workloads}});
}

}  // namespace coopt::runner
