#include "src/runner/report/check.hpp"

#include <algorithm>

#include "src/runner/report/format.hpp"
#include "src/runner/report/json_parts.hpp"

namespace coopt::runner {
namespace {

constexpr std::size_t kShownFaults = 10;

// By their keys in the JSON.
std::vector<std::pair<std::string, std::uint64_t>> ListCounts(const simulator::Counts& counts) {
  std::vector<std::pair<std::string, std::uint64_t>> list;
  for (const auto& [memory, all] :
       {std::pair{"global_", counts.global}, {"shared_", counts.shared}}) {
    for (const auto& [kind, traffic] :
         {std::pair{"load", all.loads}, {"store", all.stores}, {"atomic", all.atomics}}) {
      list.emplace_back(std::string(memory) + kind + "s", traffic.accesses);
      list.emplace_back(std::string(memory) + kind + "_bytes", traffic.bytes);
    }
  }
  list.insert(list.end(), {{"bank_conflicts", counts.bank_conflicts},
                           {"workgroup_barriers", counts.workgroup_barriers},
                           {"subgroup_barriers", counts.subgroup_barriers},
                           {"matrix_loads", counts.matrix_loads},
                           {"matrix_stores", counts.matrix_stores},
                           {"multiply_adds", counts.multiply_adds}});
  return list;
}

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
  for (const auto& [fault, is_added] : variant.faults) {
    if (is_added != added || ++count > kShownFaults) continue;
    text += Line("  " + Name(fault.kind) + ": " + simulator::Describe(fault.site)) +
            Line("    " + fault.message);
    if (fault.other && simulator::Describe(*fault.other) != simulator::Describe(fault.site))
      text += Line("    see also " + simulator::Describe(*fault.other));
  }
  if (count > kShownFaults)
    text += Line("  and " + std::to_string(count - kShownFaults) + " more, which --json lists");
  return count == 0 ? "" : "\n" + Line(heading) + text;
}

std::string VerdictSentence(const Simulation& simulation) {
  const CheckedVariant& first = simulation.variants[0];
  if (!simulation.gap.empty() && !simulation.differs() && !simulation.adds_faults())
    return simulation.gap;
  std::string text;
  for (const CheckedVariant& variant : std::span(simulation.variants).subspan(1)) {
    const Differences& differences = variant.differences;
    text += (text.empty() ? "" : " ") + variant.name;
    if (variant.identical) {
      text += " is the same module as " + first.name + ".";
      continue;
    }
    if (differences.count != 0) {
      text += " differs from " + first.name + " in " + Elements(differences.count);
    } else if (!simulation.gap.empty()) {
      text += " could not be told from " + first.name;
    } else {
      text += " gives equal outputs" + std::string(differences.tolerated != 0
                                                       ? ", " + Elements(differences.tolerated) +
                                                             " within the tolerance only"
                                                       : ", bit for bit");
    }
    text += variant.adds_faults() ? ", and adds a fault." : ", and adds no fault.";
  }
  text += " In all, " + WrittenPhrase(simulation.written, simulation.nans) + ", and " +
          (simulation.undefined == 0 ? "none" : std::to_string(simulation.undefined)) +
          " to undefined values, which are excused.";
  return text;
}

std::string OutcomeOf(const std::span<const CheckedLaunch> launches) {
  const auto any = [&](bool (Simulation::*has)() const) {
    return std::ranges::any_of(launches, [&](const CheckedLaunch& each) {
      return each.simulation && (*each.simulation.*has)();
    });
  };
  if (any(&Simulation::differs)) return "different";
  if (any(&Simulation::adds_faults)) return "adds-fault";
  if (std::ranges::any_of(launches, [](const CheckedLaunch& each) { return !each.simulation; }))
    return "failed";
  return any(&Simulation::has_gap) ? "nothing-compared" : "equal";
}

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
  for (const auto& [key, count] : ListCounts(variant.counts)) json["counts"][key] = count;
  for (const auto& [fault, is_added] : variant.faults) {
    json["faults"].push_back({{"kind", Name(fault.kind)},
                              {"added", is_added},
                              {"message", fault.message},
                              {"places", fault.places.size()},
                              {"site", SiteJson(fault.site)},
                              {"other", fault.other ? SiteJson(*fault.other) : Json()}});
  }
  return json;
}

Json LaunchJson(const CheckedLaunch& launch) {
  Json json = {{"name", launch.name}, {"outcome", OutcomeOf({&launch, 1})}};
  if (!launch.simulation) {
    json["error"] = launch.error;
    return json;
  }
  const Simulation& simulation = *launch.simulation;
  json.update({{"summary", VerdictSentence(simulation)},
               {"subgroup_size", simulation.subgroup_size},
               {"banks", launch.banks},
               {"workgroups", simulation.workgroups},
               {"launched_workgroups", simulation.launched},
               {"written_elements", simulation.written},
               {"nan_elements", simulation.nans},
               {"undefined_elements", simulation.undefined},
               {"depends_on_schedule", simulation.depends_on_schedule}});
  for (const CheckedVariant& variant : simulation.variants)
    json["variants"].push_back(CheckedJson(variant));
  return json;
}

}  // namespace

std::string CheckText(const CheckedLaunch& launch) {
  std::string text = launch.name.empty() ? "" : Line("== " + launch.name);
  if (!launch.simulation) return text + Line("Not simulated: " + launch.error);
  const Simulation& simulation = *launch.simulation;
  const CheckedVariant& first = simulation.variants[0];
  text += Line(VerdictSentence(simulation));
  if (simulation.depends_on_schedule) {
    text += Line("The outputs of " + first.name +
                 " depend on which invocation holds which element, or on the order of subgroups.");
  }
  for (const CheckedVariant& variant : simulation.variants) {
    if (variant.differences.count != 0)
      text += "\n" + DifferencesTable(variant.differences, first.name, variant.name);
    text += FaultsText("Faults that " + variant.name + " adds:", variant, true);
  }
  text += FaultsText("Faults that " + first.name + " has already:", first, false);
  return text + "\n" +
         Line("Counted on " + std::to_string(simulation.workgroups) + " of " +
              std::to_string(simulation.launched) + " workgroups, with subgroups of " +
              std::to_string(simulation.subgroup_size) + " and the banks of " + launch.banks +
              ". Each subgroup counts once:") +
         CountsTable(simulation);
}

std::string CheckSummary(const std::vector<CheckedLaunch>& launches) {
  std::map<std::string, std::size_t> counts;
  for (const CheckedLaunch& launch : launches) ++counts[OutcomeOf({&launch, 1})];
  return Line("Of " + std::to_string(launches.size()) + " launches: " +
              std::to_string(counts["equal"]) + " equal, " + std::to_string(counts["different"]) +
              " different, " + std::to_string(counts["adds-fault"]) + " with an added fault, " +
              std::to_string(counts["failed"]) + " not simulated, " +
              std::to_string(counts["nothing-compared"]) + " with nothing compared.");
}

std::string CheckJson(const std::vector<CheckedLaunch>& launches,
                      const std::vector<Schedule>& schedules) {
  Json json = {{"outcome", OutcomeOf(launches)}};
  for (const auto [mapping, order] : schedules) {
    json["schedules"].push_back({{"mapping", Name(mapping)}, {"order", Name(order)}});
  }
  for (const CheckedLaunch& launch : launches) json["launches"].push_back(LaunchJson(launch));
  return JsonReport("check", json);
}

}  // namespace coopt::runner
