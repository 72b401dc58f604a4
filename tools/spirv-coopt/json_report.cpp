#include <nlohmann/json.hpp>

#include "coopt/coopt.hpp"
#include "tools/spirv-coopt/report.hpp"

namespace coopt::cli {
namespace {

using Json = nlohmann::ordered_json;

// Raised when a key is removed or changes its meaning.
constexpr int kFormatVersion = 1;

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const Site& site) {
  if (site.opcode.empty()) return nullptr;
  return {{"opcode", site.opcode},
          {"id", site.id != 0 ? Json(site.id) : Json()},
          {"name", OrNull(site.name)},
          {"file", OrNull(site.file)},
          {"line", site.line != 0 ? Json(site.line) : Json()}};
}

Json ToJson(const Remark& remark) {
  return {{"kind", remark.kind == Remark::Kind::kApplied ? "applied" : "missed"},
          {"pass", remark.pass},
          {"reason", remark.reason},
          {"message", remark.message},
          {"site", ToJson(remark.site)},
          {"blocker", remark.blocker ? ToJson(*remark.blocker) : Json()},
          {"related", remark.related ? ToJson(*remark.related) : Json()}};
}

Json ToJson(const Counts& counts) {
  Json object;
  for (const CountField& field : kCountFields) object[field.key] = counts.*field.member;
  const std::optional<double> ratio = LoadsPerMultiplyAdd(counts);
  object["loads_per_multiply_add"] = ratio ? Json(*ratio) : Json();
  return object;
}

Json ToJson(const Arguments& arguments, const Job& job) {
  Json object = {{"input", job.input},
                 {"output", OrNull(job.output)},
                 {"error", OrNull(job.error)},
                 {"warnings", job.warnings}};
  if (!job.ok()) return object;
  object["changed"] = job.result.changed;
  if (arguments.remarks == ReportFormat::kJson) {
    Json& remarks = object["remarks"] = Json::array();
    for (const Remark& remark : job.result.remarks) remarks.push_back(ToJson(remark));
  }
  if (arguments.stats == ReportFormat::kJson) {
    const Statistics& statistics = job.result.statistics;
    object["statistics"] = {{"before", ToJson(statistics.before)},
                            {"after", ToJson(statistics.after)},
                            {"rewrites", statistics.rewrites}};
  }
  return object;
}

}  // namespace

std::string JsonReport(const Arguments& arguments, std::span<const Job> jobs) {
  Json modules = Json::array();
  for (const Job& job : jobs) modules.push_back(ToJson(arguments, job));
  const Json report = {{"version", kFormatVersion},
                       {"optimizer", Version()},
                       {"target", arguments.options.target.name},
                       {"modules", std::move(modules)}};
  // Pure ASCII, so that no name from a module can command a terminal.
  return report.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace coopt::cli
