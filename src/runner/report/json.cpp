// Everything that is written as JSON: the reports and workloads.
#include <nlohmann/json.hpp>

#include "coopt/coopt.hpp"
#include "src/runner/literal.hpp"
#include "src/runner/report/format.hpp"
#include "src/runner/report/report.hpp"

namespace coopt::runner {
namespace {

using Json = nlohmann::ordered_json;

// Escaping all but ASCII keeps control characters away from terminals.
std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string Report(const char* kind, const Json& body) {
  Json report = {{"version", kReportVersion}, {"kind", kind}, {"coopt_version", Version()}};
  report.update(body);
  return Dump(report, 2) + "\n";
}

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

Json ToJson(const std::optional<MadeFor>& made_for) {
  if (!made_for) return nullptr;
  return {{"target", made_for->target}, {"subgroup_size", made_for->subgroup_size}};
}

Json ToJson(const SubjectTiming& timing) {
  return {{"seconds", timing.seconds},
          {"ratio", timing.ratio.estimate},
          {"ratio_low", timing.ratio.low},
          {"ratio_high", timing.ratio.high},
          {"verdict", Name(timing.verdict)}};
}

Json ToJson(const VariantResult& variant) {
  Json differences = Json::array();
  for (const Difference& difference : variant.differences.first) {
    differences.push_back({{"buffer", difference.buffer},
                           {"offset", difference.offset},
                           {"element", difference.element},
                           {"expected", difference.expected},
                           {"actual", difference.actual}});
  }
  return {{"name", variant.name},
          {"unchanged", variant.identical},
          {"ran", variant.ran},
          {"made_for", ToJson(variant.made_for)},
          {"counts", ToJson(variant.counts)},
          {"pipeline_creation_seconds", variant.creation_seconds},
          {"first_dispatch_seconds", variant.first_run_seconds},
          {"repeatable", variant.repeatable},
          {"different_elements", variant.differences.count},
          {"tolerated_elements", variant.differences.tolerated},
          {"first_differences", differences}};
}

Json ToJson(const Comparison& comparison) {
  Json json = {{"outcome", Name(comparison.outcome)},
               {"summary", OutcomeSentence(comparison)},
               {"written_elements", comparison.written},
               {"nan_elements", comparison.nans},
               {"reference_error", comparison.reference_error},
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

Json FiguresOf(const Estimate& estimate) {
  Json json = Json::object();
  for (std::size_t i = 0; i < kFigures.size(); ++i) {
    const std::optional<double>& figure = estimate.figures[i];
    json[std::string(kFigures[i])] = figure ? Json(*figure) : Json();
  }
  return json;
}

// "inf" and "0x10" are no JSON numbers, and stay strings.
Json Literal(const std::string& text) {
  const Json number = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return number.is_number() || number.is_boolean() ? number : Json(text);
}

Json ToJson(const std::vector<Value>& values) {
  Json list = Json::array();
  for (const Value& value : values) {
    Json& item = list.emplace_back(Json::object());
    if (!value.name.empty()) item["name"] = value.name;
    if (value.offset) item["offset"] = *value.offset;
    if (value.address.empty()) {
      item["type"] = Name(value.type);
      item["value"] = Literal(FormatLiteral(value.type, value.bits));
    } else {
      item["address"] = value.address;
    }
  }
  return list;
}

Json ToJson(const BufferDescription& buffer) {
  Json json = Json::object();
  if (!buffer.name.empty()) json["name"] = buffer.name;
  for (const vulkan::Slot& slot : buffer.slots) {
    if (slot.set != 0) json["set"] = slot.set;
    json["binding"].push_back(slot.binding);
    if (slot.element != 0) json["element"] = slot.element;
  }
  if (buffer.slots.size() == 1) json["binding"] = buffer.slots[0].binding;
  if (buffer.type) json["type"] = Name(*buffer.type);
  if (buffer.count) json["count"] = *buffer.count;
  if (buffer.bytes) json["bytes"] = *buffer.bytes;
  if (buffer.extent) json["extent"] = *buffer.extent;
  if (const auto* random = std::get_if<RandomContents>(&buffer.contents)) {
    const auto& range = random->range;
    json["random"] = range ? Json{{"min", (*range)[0]}, {"max", (*range)[1]}} : Json(true);
  } else if (const auto* constant = std::get_if<ConstantContents>(&buffer.contents)) {
    json["constant"] = constant->value;
  } else if (const auto* file = std::get_if<FileContents>(&buffer.contents)) {
    json["file"] = file->path.string();
  } else {
    json["values"] = ToJson(std::get<ListedContents>(buffer.contents));
  }
  return json;
}

// For editing by hand: what holds no object stands on one line.
std::string Outline(const Json& json, const std::string& indent) {
  const auto is_nested = [](const Json& item) {
    return item.is_object() || (item.is_array() && !item.empty() && item[0].is_object());
  };
  if (!json.is_structured()) return Dump(json, -1);
  const bool spread = indent.empty() || std::any_of(json.begin(), json.end(), is_nested);
  const std::string inner = indent + "  ";
  std::string text;
  for (const auto& item : json.items()) {
    if (!text.empty()) text += spread ? "," : ", ";
    if (spread) text += "\n" + inner;
    if (json.is_object()) text += Dump(item.key(), -1) + ": ";
    text += Outline(item.value(), inner);
  }
  if (spread) text += "\n" + indent;
  return json.is_object() ? "{" + text + "}" : "[" + text + "]";
}

}  // namespace

std::string FormatWorkload(const Workload& workload) {
  Json json = {{"version", 1}};
  if (!workload.entry_point.empty()) json["entry_point"] = workload.entry_point;
  json["groups"] = workload.groups;
  json["subgroup_size"] = workload.subgroup_size;
  json["spec"] = Json::object();
  for (const auto& [id, setting] : workload.spec) {
    const Json value = Literal(setting.text);
    json["spec"][std::to_string(id)] =
        setting.name.empty() ? value : Json{{"name", setting.name}, {"value", value}};
  }
  json["push"] = ToJson(workload.push);
  json["buffers"] = Json::array();
  for (const BufferDescription& buffer : workload.buffers)
    json["buffers"].push_back(ToJson(buffer));
  json["seed"] = workload.seed;
  json["operations"] = workload.operations;
  if (const auto& tolerance = workload.tolerance) {
    json["tolerance"] = {{"absolute", tolerance->absolute}, {"relative", tolerance->relative}};
  }
  return Outline(json, "") + "\n";
}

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
    for (const vulkan::MatrixShape& shape : device.shapes) {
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
  return Report("devices", {{"devices", list}});
}

std::string ComparisonJson(const vulkan::DeviceInfo& device, const Comparison& comparison) {
  Json json = {{"device", ToJson(LabelOf(device))}};
  json.update(ToJson(comparison));
  return Report("compare", json);
}

std::string EstimatesJson(const vulkan::DeviceInfo& device,
                          const std::vector<Estimate>& estimates) {
  Json variants = Json::array();
  for (const Estimate& estimate : estimates) {
    Json& json = variants.emplace_back(Json{{"name", estimate.name},
                                            {"unchanged", estimate.identical},
                                            {"made_for", ToJson(estimate.made_for)},
                                            {"counts", ToJson(estimate.counts)}});
    json.update(FiguresOf(estimate));
    json["driver"] = Json::object();
    for (const vulkan::Statistic& statistic : estimate.statistics) {
      json["driver"][statistic.name] = statistic.value;
    }
  }
  return Report("stats", {{"device", ToJson(LabelOf(device))}, {"variants", variants}});
}

std::string TuningJson(const vulkan::DeviceInfo& device, const std::vector<std::string>& targets,
                       const Tuning& tuning) {
  Json candidates = Json::array();
  for (const Trial& trial : tuning.trials) {
    Json& json = candidates.emplace_back(Json{{"name", trial.candidate.variant.name},
                                              {"standing", Name(trial.standing)},
                                              {"flags", trial.candidate.flags},
                                              {"same_bytes", trial.candidate.twins}});
    if (trial.timing) json.update(ToJson(*trial.timing));
    if (trial.estimate) json.update(FiguresOf(*trial.estimate));
  }
  if (tuning.original_seconds > 0) candidates[0]["seconds"] = tuning.original_seconds;
  return Report("tune",
                {{"device", ToJson(LabelOf(device))},
                 {"targets", targets},
                 {"method", tuning.estimated ? "estimates" : "timing"},
                 {"chosen", tuning.choice().variant.name},
                 {"flags", tuning.choice().flags},
                 {"confirmation", tuning.confirmation ? ToJson(*tuning.confirmation) : Json()},
                 {"doubt", tuning.doubt},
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
  return Report("suite", {{"device", ToJson(suite.device)},
                          {"target", suite.target},
                          {"settings", suite.settings},
                          {"pending", suite.pending},
                          {"workloads", workloads}});
}

}  // namespace coopt::runner
