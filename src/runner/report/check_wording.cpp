#include "src/runner/report/check_wording.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "src/runner/report/format.hpp"

namespace coopt::runner {
namespace {

std::string CountOf(std::uint64_t count, const std::string& thing) {
  return std::to_string(count) + " " + thing + (count == 1 ? "" : "s");
}

template <typename Range, typename Spell>
std::string Listed(const Range& items, const char* between, Spell spell) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : between) + spell(item);
  return text;
}

std::string SizesOf(const Simulation& simulation) {
  std::set sizes(simulation.other_sizes.begin(), simulation.other_sizes.end());
  sizes.insert(simulation.subgroup_size);
  return Listed(sizes, ", ", [](std::uint32_t size) { return std::to_string(size); });
}

std::vector<std::string> FindingsOf(const CheckedLaunch& launch) {
  if (!launch.simulation) return {launch.error};
  std::vector<std::string> findings;
  if (launch.simulation->differs()) findings.emplace_back("differs");
  if (launch.simulation->has_gap()) findings.push_back(launch.simulation->gap);
  for (const CheckedVariant& variant : launch.simulation->variants) {
    for (const CheckedFault& fault : variant.faults) findings.push_back(Heading(fault));
  }
  return findings;
}

std::string ComparisonSentence(const Simulation& simulation) {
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

}  // namespace

CheckOutcome OutcomeOf(std::span<const CheckedLaunch> launches, bool only_added) {
  using enum CheckOutcome;
  const auto outcome_of = [&](const std::optional<Simulation>& simulation) {
    if (!simulation) return kFailed;
    if (simulation->differs()) return kDifferent;
    if (simulation->is_unexpected()) return kUnexpected;
    if (simulation->adds_faults()) return kAddsFault;
    if (simulation->has_own_faults() && !only_added) return kOwnFault;
    return simulation->has_gap() ? kNothingCompared : kEqual;
  };
  CheckOutcome worst = kEqual;
  for (const CheckedLaunch& launch : launches)
    worst = std::max(worst, outcome_of(launch.simulation));
  return worst;
}

std::string Name(CheckOutcome outcome) {
  constexpr const char* kNames[] = {"equal",      "nothing-compared", "failed",   "own-fault",
                                    "adds-fault", "unexpected",       "different"};
  return kNames[static_cast<int>(outcome)];
}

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

std::string VerdictSentence(const Simulation& simulation, bool only_added) {
  const CheckedVariant& first = simulation.variants[0];
  std::vector<std::string> parts;
  if (const auto own = std::ranges::count_if(first.faults, &CheckedFault::is_shown);
      own != 0 && !only_added) {
    parts.push_back(first.name + " has " + CountOf(own, "fault") + " of its own.");
  } else if (!simulation.has_own_faults() && !simulation.has_gap()) {
    parts.push_back("No fault was found in " + first.name + ".");
  }
  for (const CheckedVariant& variant : simulation.variants) {
    if (variant.unexpected.count != 0)
      parts.push_back(variant.name + " differs from what is expected in " +
                      Elements(variant.unexpected.count) + ".");
  }
  if (simulation.variants.size() > 1 || simulation.has_gap()) {
    const bool leads = simulation.differs() || simulation.adds_faults();
    parts.insert(leads ? parts.begin() : parts.end(), ComparisonSentence(simulation));
  }
  return Listed(parts, " ", std::identity());
}

std::vector<std::string> Remarks(const Simulation& simulation) {
  const std::string& first = simulation.variants[0].name;
  std::vector<std::string> remarks;
  if (simulation.expected > 0U && !simulation.is_unexpected())
    remarks.push_back("All " + Elements(*simulation.expected) +
                      " that were held against --expect match.");
  if (!simulation.equal_mappings.empty()) {
    remarks.push_back(
        "The difference comes of the mapping of elements to invocations. With --mapping " +
        Listed(simulation.equal_mappings, " or ",
               [](simulator::Mapping each) { return Name(each); }) +
        " the outputs are equal.");
  }
  if (simulation.depends_on_mapping)
    remarks.push_back(
        "The outputs of " + first +
        " depend on the mapping of elements to invocations, which is each device's own.");
  if (simulation.depends_on_order)
    remarks.push_back("The outputs of " + first + " depend on the order in which subgroups run.");
  if (!simulation.unchecked.empty())
    remarks.push_back("Not checked: " + Listed(simulation.unchecked, "; ", std::identity()) + ".");
  return remarks;
}

std::string ScopeSentence(const CheckedLaunch& launch) {
  const Simulation& simulation = launch.simulation.value();
  return "Counted on " + std::to_string(simulation.workgroups) + " of " +
         std::to_string(simulation.launched) + " workgroups, with subgroups of " +
         std::to_string(simulation.subgroup_size) + " and the banks of " + launch.banks +
         ". Each subgroup counts once. These are counts, not timings." +
         (simulation.other_sizes.empty()
              ? ""
              : " Faults were looked for with subgroups of " + SizesOf(simulation) + ".");
}

std::string SummarySentence(const CheckReport& report) {
  using enum CheckOutcome;
  std::map<CheckOutcome, std::size_t> counts;
  for (const CheckedLaunch& launch : report.launches)
    ++counts[OutcomeOf({&launch, 1}, report.only_added)];
  const auto of = [&](CheckOutcome outcome) { return std::to_string(counts[outcome]); };
  return "Of " + std::to_string(report.launches.size()) + " launches: " + of(kEqual) +
         " with no finding, " +
         (report.only_added ? "" : of(kOwnFault) + " with a fault of their own, ") +
         of(kDifferent) + " different, " + of(kAddsFault) + " with an added fault, " + of(kFailed) +
         " not simulated, " + of(kNothingCompared) + " with nothing compared.";
}

std::string Heading(const CheckedLaunch& launch) {
  return launch.name + (launch.label.empty() ? "" : " (" + launch.label + ")");
}

std::string Heading(const CheckedFault& fault) {
  return Name(fault.fault.kind) +
         (fault.subgroup_size == 0 ? ""
                                   : ", with subgroups of " + std::to_string(fault.subgroup_size)) +
         (fault.fault.site.opcode.empty() ? "" : ": " + simulator::Describe(fault.fault.site));
}

std::string SourceLineOf(const Site& site) {
  return site.line == 0 ? site.opcode + " %" + std::to_string(site.id)
                        : site.file + ":" + std::to_string(site.line);
}

std::string CostOf(const simulator::AccessProfile& access) {
  const std::string cost =
      access.is_shared
          ? (access.has_known_banks ? CountOf(access.conflicts, "bank conflict")
                                    : "bank conflicts not counted")
          : CountOf(access.sectors, "sector") +
                (access.sectors == access.fewest_sectors
                     ? ", the fewest possible"
                     : " where " + std::to_string(access.fewest_sectors) + " would do");
  return access.kind + " of " + access.array + ", " + CountOf(access.width, "byte") +
         " wide: " + CountOf(access.runs, "run") + ", " + cost;
}

std::string Describe(const simulator::Remedy& remedy) {
  constexpr const char* kMeasures[] = {" runs", " sectors", " conflicts"};
  return remedy.change + ": " + std::to_string(remedy.before) + " -> " +
         std::to_string(remedy.after) + kMeasures[remedy.measure];
}

std::vector<const simulator::AccessProfile*> WorstAccesses(const Simulation& simulation,
                                                           std::size_t most) {
  std::vector<const simulator::AccessProfile*> worst;
  std::set<std::string> seen;  // An unrolled line has many that are alike.
  for (const simulator::AccessProfile& access : simulation.profile.accesses) {
    if (worst.size() == most || (access.waste() == 0 && access.remedies.empty())) continue;
    if (seen.insert((access.site.line == 0 ? "" : SourceLineOf(access.site)) + CostOf(access))
            .second)
      worst.push_back(&access);
  }
  return worst;
}

std::vector<std::string> LinesThatNeverRan(const Simulation& simulation) {
  const auto& lines = simulation.profile.lines;
  std::map<std::string, std::string> files;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].runs != 0) continue;
    const simulator::LineProfile& first = lines[i];
    while (i + 1 < lines.size() && lines[i + 1].runs == 0 && lines[i + 1].file == first.file) ++i;
    std::string& text = files[first.file];
    text += (text.empty() ? first.file + ":" : ", ") + std::to_string(first.line) +
            (&lines[i] == &first ? "" : "-" + std::to_string(lines[i].line));
  }
  std::vector<std::string> texts;
  texts.reserve(files.size());
  for (const auto& [file, text] : files) texts.push_back(text);
  return texts;
}

std::vector<const CheckedLaunch*> NotableLaunches(const CheckReport& report, std::size_t hottest) {
  std::vector<const CheckedLaunch*> notable;
  std::map<std::string, std::set<std::string>> findings;  // By kernel.
  for (const CheckedLaunch& launch : report.launches) {
    bool is_notable = findings.try_emplace(launch.kernel).second && findings.size() <= hottest;
    for (const std::string& finding : FindingsOf(launch))
      is_notable |= findings[launch.kernel].insert(finding).second;
    if (is_notable) notable.push_back(&launch);
  }
  return notable;
}

std::vector<std::vector<std::string>> KernelRows(const CheckReport& report) {
  std::vector<std::vector<std::string>> rows = {{"Kernel", "Launches", "Subgroups", "Outcome"}};
  for (std::span rest = report.launches; !rest.empty();) {
    const CheckedLaunch& first = rest[0];
    const std::span own(rest.begin(), std::ranges::find_if(rest, [&](const CheckedLaunch& each) {
                          return each.kernel != first.kernel;
                        }));
    const CheckOutcome outcome = OutcomeOf(own, report.only_added);
    rows.push_back({first.kernel + (first.label.empty() ? "" : " " + first.label),
                    std::to_string(own.size()), first.simulation ? SizesOf(*first.simulation) : "-",
                    outcome != CheckOutcome::kEqual ? Name(outcome)
                    : report.only_added             ? "adds no fault"
                                                    : "no fault found"});
    rest = rest.subspan(own.size());
  }
  return rows;
}

}  // namespace coopt::runner
