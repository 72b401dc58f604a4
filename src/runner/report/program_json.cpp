#include "coopt/coopt.hpp"
#include "src/runner/report/json_parts.hpp"
#include "src/runner/report/program.hpp"
#include "src/runner/report/report.hpp"

namespace coopt {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuIdentity, name, vendor_id, device_id, driver_version)
}

namespace coopt::runner {

NLOHMANN_JSON_SERIALIZE_ENUM(Task, {{Task::kRecord, "record"},
                                    {Task::kCompare, "compare"},
                                    {Task::kStats, "stats"},
                                    {Task::kTune, "tune"}})

template <typename Enum>
Enum EnumNamed(const nlohmann::json& name, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (name == Name(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  throw Error(name.dump() + " is no known status or verdict");
}

void to_json(nlohmann::json& json, KernelStatus status) { json = Name(status); }
void to_json(nlohmann::json& json, Verdict verdict) { json = Name(verdict); }
void from_json(const nlohmann::json& json, KernelStatus& status) {
  status = EnumNamed(json, KernelStatus::kWinner);
}
void from_json(const nlohmann::json& json, Verdict& verdict) {
  verdict = EnumNamed(json, Verdict::kInconclusive);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ratio, estimate, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CauseSummary, code, message, count, places)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeFigure, name, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelResult, status, note, device, is_cpu, matches_program,
                                   written, nans, fingerprint, variant, flags, seconds, ratio,
                                   verdict, figures, rewrites, obstacles, wrong_variants, profile,
                                   gpu, module_hash, unfit, addresses_tensors, tried,
                                   has_more_to_try, findings, pipeline_seconds, left_out, too_slow,
                                   too_slow_for, seeds, rejected)

namespace {

Json QuantityJson(const Quantity& quantity) {
  constexpr const char* kChanges[] = {"lower", "higher", "same", "inconclusive"};
  return {{"name", quantity.name},
          {"before", quantity.before},
          {"ratio", Json(nlohmann::json(quantity.ratio))},
          {"change", kChanges[static_cast<int>(quantity.verdict)]}};
}

Json ProgramTimingJson(const ProgramTiming& timing) {
  Json json = {{"pairs", timing.pairs},
               {"verdict", Name(timing.verdict())},
               {"changed_pipelines", timing.changed_pipelines},
               {"changed_share", timing.changed_share ? Json(*timing.changed_share) : Json()},
               {"seconds", timing.wall.before},
               {"ratio", Json(nlohmann::json(timing.wall.ratio))},
               {"gpu", timing.gpu ? QuantityJson(*timing.gpu) : Json()},
               {"wall", QuantityJson(timing.wall)},
               {"metrics", Json::array()}};
  for (const Quantity& metric : timing.metrics) json["metrics"].push_back(QuantityJson(metric));
  return json;
}

}  // namespace

std::string ProgramJson(const ProgramReport& report) {
  using Plain = nlohmann::json;
  Json kernels = Json::array();
  const Usage total = report.recording.Total();
  Usage others = report.recording.others;
  for (const RecordedKernel* kernel : report.recording.HottestFirst()) {
    Json& json = kernels.emplace_back(Json{{"name", kernel->name},
                                           {"label", kernel->label},
                                           {"dispatches", kernel->Total().dispatches},
                                           {"share", ShareOf(kernel->Total(), total)},
                                           {"has_matrices", kernel->has_matrices},
                                           {"not_replayable", ObstaclesOf(*kernel, {})}});
    if (!kernel->has_matrices) others += kernel->Total();
    json.update(Json(Plain(report.ResultOf(*kernel))));
    if (const auto covered = report.coverage.find(kernel->name); covered != report.coverage.end())
      json.update({{"space", covered->second.space}, {"space_obstacle", covered->second.obstacle}});
    for (const Job& job :
         report.launches.contains(kernel->name) ? report.JobsOf(*kernel) : std::vector<Job>()) {
      json["searches"]
          .emplace_back(Json{{"name", job.name()}, {"share", ShareOf(job.usage, total)}})
          .update(Json(Plain(report.ResultOf(job))));
    }
  }
  const Json json = {
      {"version", kReportVersion},
      {"kind", "program"},
      {"coopt_version", Version()},
      {"task", Json(Plain(report.task))},
      {"summary", Headline(report)},
      {"answer",
       report.task == Task::kTune || report.timing ? Json(Name(report.Answer())) : Json()},
      {"can_go_on", report.task != Task::kRecord && report.CanGoOn()},
      {"how_to_use", report.how_to_use},
      {"command", Json::array({report.recording.ProgramName()})},
      {"settings", report.settings},
      {"timing", report.timing ? ProgramTimingJson(*report.timing) : Json()},
      {"covered_share", report.CoveredAndSavedShares().first},
      {"other_kernels_share", ShareOf(others, total)},
      {"kernels", kernels}};
  return Dump(json, 2) + "\n";
}

std::string ResultJson(const KernelResult& result) {
  return Dump(Json(nlohmann::json(result)), -1);
}

KernelResult ParseResultJson(const std::string& text) { return nlohmann::json::parse(text); }

ProgramReport ParseProgramJson(const std::string& text) {
  try {
    const auto json = nlohmann::json::parse(text);
    ProgramReport report = {.settings = json.at("settings")};
    for (const auto& kernel : json.at("kernels")) {
      for (const auto& job : kernel.value("searches", nlohmann::json::array({kernel})))
        report.results[job.at("name")] = job;
    }
    return report;
  } catch (const nlohmann::json::exception& error) {
    throw Error(error.what());
  }
}

}  // namespace coopt::runner
