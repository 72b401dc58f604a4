#include "src/runner/report/json_parts.hpp"

#include "coopt/coopt.hpp"
#include "src/runner/report/report.hpp"

namespace coopt::runner {

std::string JsonReport(const char* kind, const Json& body) {
  Json report = {{"version", kReportVersion}, {"kind", kind}, {"coopt_version", Version()}};
  report.update(body);
  return Dump(report, 2) + "\n";
}

Json MadeForJson(const std::optional<MadeFor>& made_for) {
  if (!made_for) return nullptr;
  return {{"target", made_for->target}, {"subgroup_size", made_for->subgroup_size}};
}

Json DifferencesJson(const Differences& differences) {
  Json first = Json::array();
  for (const Difference& difference : differences.first) {
    first.push_back({{"buffer", difference.buffer},
                     {"offset", difference.offset},
                     {"element", difference.element},
                     {"expected", difference.expected},
                     {"actual", difference.actual}});
  }
  return {{"different_elements", differences.count},
          {"tolerated_elements", differences.tolerated},
          {"first_differences", first}};
}

}  // namespace coopt::runner
