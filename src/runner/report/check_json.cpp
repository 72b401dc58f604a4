#include "src/runner/report/check_wording.hpp"
#include "src/runner/report/json_parts.hpp"

namespace coopt::runner {
namespace {

Json SiteJson(const Site& site) {
  return {{"opcode", site.opcode},
          {"id", site.id},
          {"name", site.name},
          {"file", site.file},
          {"line", site.line}};
}

Json CheckedJson(const CheckedVariant& variant) {
  Json json = {{"name", variant.name},
               {"unchanged", variant.identical},
               {"made_for", MadeForJson(variant.made_for)},
               {"counts", Json::object()},
               {"faults", Json::array()}};
  json.update(DifferencesJson(variant.differences));
  if (variant.unexpected.count != 0) json["unexpected"] = DifferencesJson(variant.unexpected);
  for (const auto& [key, count] : ListCounts(variant.counts)) json["counts"][key] = count;
  for (const CheckedFault& each : variant.faults) {
    if (!each.is_shown()) continue;
    const simulator::Fault& fault = each.fault;
    json["faults"].push_back(
        {{"kind", Name(fault.kind)},
         {"added", each.is_added},
         {"message", fault.message},
         {"places", fault.places.size()},
         {"site", SiteJson(fault.site)},
         {"other", fault.other ? SiteJson(*fault.other) : Json()},
         {"subgroup_size", each.subgroup_size != 0 ? Json(each.subgroup_size) : Json()}});
  }
  return json;
}

Json AccessJson(const simulator::AccessProfile& access) {
  constexpr const char* kMeasures[] = {"runs", "sectors", "bank_conflicts"};
  Json remedies = Json::array();
  for (const simulator::Remedy& remedy : access.remedies) {
    remedies.push_back({{"change", remedy.change},
                        {"count", kMeasures[remedy.measure]},
                        {"before", remedy.before},
                        {"after", remedy.after}});
  }
  return {{"site", SiteJson(access.site)},
          {"kind", access.kind},
          {"array", access.array},
          {"shared", access.is_shared},
          {"runs", access.runs},
          {"width", access.width},
          {"sectors", access.sectors},
          {"fewest_sectors", access.fewest_sectors},
          {"bank_conflicts", access.conflicts},
          {"waste", access.waste()},
          {"remedies", remedies}};
}

Json LaunchJson(const CheckedLaunch& launch, bool only_added) {
  Json json = {{"name", launch.name},
               {"label", launch.label},
               {"outcome", Name(OutcomeOf({&launch, 1}, only_added))}};
  if (!launch.simulation) {
    json["error"] = launch.error;
    return json;
  }
  const Simulation& simulation = *launch.simulation;
  json.update(
      {{"summary", VerdictSentence(simulation, only_added)},
       {"subgroup_size", simulation.subgroup_size},
       {"other_subgroup_sizes", simulation.other_sizes},
       {"banks", launch.banks},
       {"workgroups", simulation.workgroups},
       {"launched_workgroups", simulation.launched},
       {"written_elements", simulation.written},
       {"nan_elements", simulation.nans},
       {"undefined_elements", simulation.undefined},
       {"expected_elements", simulation.expected.value_or(0)},
       {"depends_on_schedule", simulation.depends_on_mapping || simulation.depends_on_order},
       {"depends_on_mapping", simulation.depends_on_mapping},
       {"unchecked", simulation.unchecked},
       {"accesses", Json::array()},
       {"never_ran", Json::array()}});
  for (const CheckedVariant& variant : simulation.variants)
    json["variants"].push_back(CheckedJson(variant));
  for (const simulator::AccessProfile& access : simulation.profile.accesses)
    json["accesses"].push_back(AccessJson(access));
  for (const simulator::LineProfile& line : simulation.profile.lines) {
    if (line.runs == 0) json["never_ran"].push_back({{"file", line.file}, {"line", line.line}});
  }
  return json;
}

}  // namespace

std::string CheckJson(const CheckReport& report) {
  Json json = {{"outcome", Name(OutcomeOf(report.launches, report.only_added))}};
  for (const auto [mapping, order] : report.schedules)
    json["schedules"].push_back({{"mapping", Name(mapping)}, {"order", Name(order)}});
  for (const CheckedLaunch& launch : report.launches)
    json["launches"].push_back(LaunchJson(launch, report.only_added));
  return JsonReport("check", json);
}

}  // namespace coopt::runner
